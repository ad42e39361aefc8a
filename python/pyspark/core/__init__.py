"""The modules that PySpark 4 defines its core classes in."""
