from ..rdd import RDD, PipelinedRDD

__all__ = ["RDD", "PipelinedRDD"]
