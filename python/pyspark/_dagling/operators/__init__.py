"""The implementations of the methods of `RDD`, as functions whose first parameter is the RDD."""
