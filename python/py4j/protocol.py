class Py4JError(Exception):
    pass


class Py4JJavaError(Py4JError):
    """A job failed. As in PySpark, a task's error reaches the driver as text in one of these."""
