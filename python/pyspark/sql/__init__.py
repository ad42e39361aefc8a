"""SparkSession, as the way to a SparkContext. There are no DataFrames."""

from .._dagling.unsupported import reject_module_attributes
from .session import SparkSession

__all__ = ["SparkSession"]

__getattr__ = reject_module_attributes(__name__)
