from ..context import SparkContext

__all__ = ["SparkContext"]
