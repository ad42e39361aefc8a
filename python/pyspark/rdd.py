"""The RDD class. It holds an RDD's state, and delegates its methods to `_dagling.operators`."""

from __future__ import annotations

import pickle
from types import FunctionType, GenericAlias
from typing import TYPE_CHECKING, Any, NoReturn

from ._dagling import state
from ._dagling.call_sites import operator
from ._dagling.operators import actions, joins, narrow, numeric, sampling, saving, shuffles, storage
from ._dagling.operators.plan import get_jvm_rdd
from ._dagling.partitioning import Partitioner, portable_hash
from ._dagling.unsupported import reject_attributes
from .storagelevel import StorageLevel

if TYPE_CHECKING:
    from ._dagling.jvm_lineage import JvmRdd
    from ._dagling.lineage import Node
    from ._dagling.pipeline import Step
    from .context import SparkContext

__all__ = ["RDD", "Partitioner", "PipelinedRDD", "portable_hash"]


def _wrap_operators(cls: type[RDD]) -> type[RDD]:
    """Wraps each public method with `operator`, and gives it the name that the class uses."""
    for name, member in list(vars(cls).items()):
        if isinstance(member, FunctionType) and not name.startswith("_"):
            # Python's errors about arguments use the qualified name.
            member.__name__, member.__qualname__ = name, f"RDD.{name}"
            setattr(cls, name, operator(member))
    return cls


@_wrap_operators
class RDD:
    """A partitioned collection, which is computed only when an action needs it."""

    __module__ = "pyspark.core.rdd"
    _is_pipelined = False

    def __init__(
        self, ctx: SparkContext, base_node: Node, jvm_base: JvmRdd, steps: tuple[Step, ...]
    ) -> None:
        """The records are those of `base_node` after `steps`. `jvm_base` has the same records,
        or for a `PipelinedRDD`, the input of its Python steps."""
        self.ctx = ctx
        self.partitioner: Partitioner | None = None
        self.is_checkpointed = False
        self._base_node = base_node
        self._steps = steps
        self._node = None if steps else base_node
        self._jvm_base = jvm_base
        self._jvm_rdd = None if self._is_pipelined else jvm_base
        self._storage_level = StorageLevel.NONE
        self._checkpoint_directory: str | None = None
        self._is_locally_checkpointed = False

    @property
    def context(self) -> SparkContext:
        return self.ctx

    @property
    def is_cached(self) -> bool:
        return self._storage_level != StorageLevel.NONE

    id = storage.get_id
    getNumPartitions = storage.get_partition_count
    name = storage.get_name
    setName = storage.set_name
    toDebugString = storage.format_lineage
    cache = storage.cache_rdd
    persist = storage.persist_rdd
    unpersist = storage.unpersist_rdd
    getStorageLevel = storage.get_storage_level
    checkpoint = storage.checkpoint_rdd
    localCheckpoint = storage.checkpoint_locally
    isCheckpointed = storage.is_checkpoint_written
    isLocallyCheckpointed = storage.is_locally_checkpointed
    getCheckpointFile = storage.get_checkpoint_file

    map = narrow.map_records
    flatMap = narrow.flat_map_records
    filter = narrow.filter_records
    mapValues = narrow.map_values
    flatMapValues = narrow.flat_map_values
    keyBy = narrow.add_keys
    keys = narrow.project_keys
    values = narrow.project_values
    glom = narrow.glom_partitions
    mapPartitions = narrow.map_partitions
    mapPartitionsWithIndex = narrow.map_partitions_with_index
    mapPartitionsWithSplit = narrow.map_partitions_with_split
    zipWithIndex = narrow.zip_with_index
    zipWithUniqueId = narrow.zip_with_unique_id
    union = narrow.union_pair
    cartesian = narrow.create_cartesian
    zip = narrow.zip_rdds

    sample = sampling.sample_records
    sampleByKey = sampling.sample_by_key
    randomSplit = sampling.split_randomly
    takeSample = sampling.take_sample

    partitionBy = shuffles.partition_by
    combineByKey = shuffles.combine_by_key
    reduceByKey = shuffles.reduce_by_key
    aggregateByKey = shuffles.aggregate_by_key
    foldByKey = shuffles.fold_by_key
    groupByKey = shuffles.group_by_key
    groupBy = shuffles.group_records
    distinct = shuffles.remove_duplicates
    repartition = shuffles.repartition_records
    coalesce = shuffles.coalesce_partitions
    repartitionAndSortWithinPartitions = shuffles.repartition_and_sort
    sortByKey = shuffles.sort_by_key
    sortBy = shuffles.sort_records
    treeAggregate = shuffles.aggregate_as_tree
    treeReduce = shuffles.reduce_as_tree

    cogroup = joins.cogroup_pair
    groupWith = joins.cogroup_rdds
    join = joins.join_inner
    leftOuterJoin = joins.join_left_outer
    rightOuterJoin = joins.join_right_outer
    fullOuterJoin = joins.join_full_outer
    subtractByKey = joins.subtract_by_key
    subtract = joins.subtract_records
    intersection = joins.intersect_records

    collect = actions.collect_records
    collectAsMap = actions.collect_as_map
    toLocalIterator = actions.iterate_locally
    count = actions.count_records
    take = actions.take_records
    first = actions.get_first
    isEmpty = actions.is_empty
    foreach = actions.visit_records
    foreachPartition = actions.visit_partitions
    reduce = actions.reduce_records
    fold = actions.fold_records
    aggregate = actions.aggregate_records
    sum = actions.sum_records
    max = actions.find_max
    min = actions.find_min
    top = actions.take_largest
    takeOrdered = actions.take_smallest
    countByValue = actions.count_by_value
    countByKey = actions.count_by_key
    reduceByKeyLocally = actions.reduce_by_key_locally
    lookup = actions.look_up_key

    stats = numeric.compute_stats
    mean = numeric.compute_mean
    variance = numeric.compute_variance
    stdev = numeric.compute_stdev
    sampleVariance = numeric.compute_sample_variance
    sampleStdev = numeric.compute_sample_stdev
    countApprox = numeric.estimate_count
    sumApprox = numeric.estimate_sum
    meanApprox = numeric.estimate_mean
    countApproxDistinct = numeric.estimate_distinct_count
    histogram = numeric.compute_histogram

    saveAsTextFile = saving.save_as_text_file
    saveAsPickleFile = saving.save_as_pickle_file

    __add__ = operator(narrow.union_pair, "union")

    def __repr__(self) -> str:
        return str(get_jvm_rdd(self))

    def __reduce__(self) -> NoReturn:
        raise pickle.PicklingError(state.DRIVER_ONLY_MESSAGE)

    __class_getitem__: Any = classmethod(GenericAlias)

    __getattr__ = reject_attributes(
        "RDD",
        "_jrdd barrier cleanShuffleDependencies collectWithJobGroup getResourceProfile pipe "
        "saveAsHadoopDataset saveAsHadoopFile saveAsNewAPIHadoopDataset saveAsNewAPIHadoopFile "
        "saveAsSequenceFile toDF withResources",
    )


class PipelinedRDD(RDD):
    """An RDD that ends in Python steps, which PySpark fuses with the steps that follow."""

    __module__ = "pyspark.core.rdd"
    _is_pipelined = True
