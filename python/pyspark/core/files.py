from ..files import SparkFiles

__all__ = ["SparkFiles"]
