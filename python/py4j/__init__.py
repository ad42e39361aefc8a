"""Only the error class that PySpark scripts catch. There is no JVM behind it."""
