"""PySpark's RDD API on dagling's engine.

This package holds user functions and calls them. Stages, shuffle storage, retries, counters and
faults are the engine's.
"""

from . import sql as sql
from ._dagling.unsupported import reject_module_attributes
from .accumulators import Accumulator, AccumulatorParam
from .broadcast import Broadcast
from .conf import SparkConf
from .context import SparkContext
from .files import SparkFiles
from .rdd import RDD
from .status import SparkJobInfo, SparkStageInfo, StatusTracker
from .storagelevel import StorageLevel
from .taskcontext import TaskContext

__version__ = SparkContext.version

__all__ = [
    "RDD",
    "Accumulator",
    "AccumulatorParam",
    "Broadcast",
    "SparkConf",
    "SparkContext",
    "SparkFiles",
    "SparkJobInfo",
    "SparkStageInfo",
    "StatusTracker",
    "StorageLevel",
    "TaskContext",
]

__getattr__ = reject_module_attributes(__name__)
