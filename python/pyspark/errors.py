"""The exception classes that scripts catch."""

from ._dagling.unsupported import reject_module_attributes

__all__ = ["PySparkException", "PythonException"]


class PySparkException(Exception):
    """The base class of PySpark's own exceptions."""


class PythonException(PySparkException):
    """A task's Python function raised an exception, in a script that has a SparkSession."""


__getattr__ = reject_module_attributes(__name__)
