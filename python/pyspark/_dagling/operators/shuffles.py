"""Operators that shuffle one RDD, with PySpark's partition counts and partitioners."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from copy import deepcopy
from functools import reduce
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from .. import narrow_steps, shuffle_steps, state
from ..diagnostics import StepContext
from ..folding import create_combine_step, create_fold_step
from ..host import decode_uint32_array
from ..lineage import Node
from ..partitioning import Partitioner, portable_hash
from ..pipeline import Function, Pipeline, Records, Step, create_step
from .narrow import combine_rdds, concatenate_inputs
from .plan import (
    append_steps,
    count_partitions,
    fuse_steps,
    get_jvm_input,
    run_action,
    validate_partition_count,
)

if TYPE_CHECKING:
    from ...rdd import RDD

# A sort samples about this many keys for each output partition.
_SAMPLED_KEYS_PER_PARTITION = 20


def _add_shuffle(
    rdd: RDD, partition_count: int, map_steps: Sequence[Step], reduce_steps: Sequence[Step]
) -> RDD:
    """`map_steps` end in partitioned batches, and `reduce_steps` start from those batches."""
    parent, map_side = fuse_steps(rdd, *map_steps)
    reduce_side = Pipeline(reduce_steps)
    node = Node(
        state.get_call_site(),
        [parent],
        lambda host, ids: host.addShuffle(partition_count, *ids),
        lambda inputs, partition: reduce_side(inputs[0], partition),
        depth=reduce_side.length,
        map_side=map_side,
    )
    first_step = reduce_steps[0].run
    is_by_key = first_step is not shuffle_steps.flatten_buckets
    jvm_rdd = rdd.ctx._jvm_lineage.add_shuffle(node, get_jvm_input(rdd), is_by_key)
    # Unpacking a shuffle's batches is not a step in PySpark.
    is_pipelined = is_by_key and first_step is not shuffle_steps.columns_to_pairs
    return rdd.ctx._create_rdd(node, jvm_rdd, is_pipelined=is_pipelined)


def shuffle_columns(
    rdd: RDD, partitioner: Partitioner, map_steps: Sequence[Step], reduce_steps: Sequence[Step]
) -> RDD:
    """`map_steps` end in columns, and `reduce_steps` start from them. There is no shuffle between
    them if `rdd` has `partitioner` already."""
    if rdd.partitioner == partitioner:
        return append_steps(rdd, *map_steps, *reduce_steps, keeps_partitioner=True)
    partition_count, function = partitioner.numPartitions, partitioner.partitionFunc
    partition_step = create_step(shuffle_steps.partition_columns, partition_count, function)
    shuffled = _add_shuffle(rdd, partition_count, [*map_steps, partition_step], reduce_steps)
    shuffled.partitioner = partitioner
    return shuffled


def _shuffle_pairs(
    rdd: RDD, partitioner: Partitioner, map_steps: Sequence[Step], reduce_steps: Sequence[Step]
) -> RDD:
    """As in PySpark, `reduce_steps` are pickled later, with the steps that follow them."""
    pairs = shuffle_columns(
        rdd,
        partitioner,
        [*map_steps, create_step(shuffle_steps.pairs_to_columns)],
        [create_step(shuffle_steps.columns_to_pairs)],
    )
    return append_steps(pairs, *reduce_steps, keeps_partitioner=True) if reduce_steps else pairs


def _resolve_partition_count(rdd: RDD, requested_count: int | None) -> int:
    if requested_count is not None:
        return validate_partition_count(requested_count)
    configured_count = rdd.ctx._configured_parallelism
    return configured_count or state.get_host().getBaselinePartitionCount(rdd._base_node.id)


def create_partitioner(rdd: RDD, requested_count: int | None, function: Function) -> Partitioner:
    return Partitioner(_resolve_partition_count(rdd, requested_count), function)


def partition_by(
    rdd: RDD, numPartitions: int | None, partitionFunc: Function = portable_hash
) -> RDD:
    partitioner = create_partitioner(rdd, numPartitions, partitionFunc)
    return rdd if rdd.partitioner == partitioner else _shuffle_pairs(rdd, partitioner, [], [])


def combine_by_key(
    rdd: RDD,
    createCombiner: Function | None,
    mergeValue: Function,
    mergeCombiners: Function,
    numPartitions: int | None = None,
    partitionFunc: Function = portable_hash,
) -> RDD:
    return _shuffle_pairs(
        rdd,
        create_partitioner(rdd, numPartitions, partitionFunc),
        [create_combine_step(createCombiner, mergeValue)],
        [create_step(shuffle_steps.combine_values, None, mergeCombiners)],
    )


def reduce_by_key(
    rdd: RDD,
    func: Function,
    numPartitions: int | None = None,
    partitionFunc: Function = portable_hash,
) -> RDD:
    return rdd.combineByKey(None, func, func, numPartitions, partitionFunc)


def aggregate_by_key(
    rdd: RDD,
    zeroValue: Any,
    seqFunc: Function,
    combFunc: Function,
    numPartitions: int | None = None,
    partitionFunc: Function = portable_hash,
) -> RDD:
    def create_combiner(value: Any) -> Any:
        return seqFunc(deepcopy(zeroValue), value)

    return rdd.combineByKey(create_combiner, seqFunc, combFunc, numPartitions, partitionFunc)


def fold_by_key(
    rdd: RDD,
    zeroValue: Any,
    func: Function,
    numPartitions: int | None = None,
    partitionFunc: Function = portable_hash,
) -> RDD:
    return rdd.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)


def group_by_key(
    rdd: RDD, numPartitions: int | None = None, partitionFunc: Function = portable_hash
) -> RDD:
    return shuffle_columns(
        rdd,
        create_partitioner(rdd, numPartitions, partitionFunc),
        [create_step(shuffle_steps.pairs_to_columns)],
        [create_step(shuffle_steps.group_values)],
    )


def group_records(
    rdd: RDD, f: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
) -> RDD:
    return rdd.keyBy(f).groupByKey(numPartitions, partitionFunc)


def remove_duplicates(rdd: RDD, numPartitions: int | None = None) -> RDD:
    partition_count = _resolve_partition_count(rdd, numPartitions)
    deduplicate = create_step(shuffle_steps.remove_duplicates)
    map_steps = [
        deduplicate,
        create_step(shuffle_steps.keys_to_columns),
        create_step(shuffle_steps.partition_columns, partition_count, portable_hash),
    ]
    reduce_steps = [create_step(shuffle_steps.columns_to_keys), deduplicate]
    return _add_shuffle(rdd, partition_count, map_steps, reduce_steps)


def repartition_records(rdd: RDD, numPartitions: int) -> RDD:
    return rdd.coalesce(numPartitions, shuffle=True)


def coalesce_partitions(rdd: RDD, numPartitions: int, shuffle: bool = False) -> RDD:
    count = validate_partition_count(numPartitions)
    if shuffle:
        map_step = create_step(shuffle_steps.partition_round_robin, count)
        return _add_shuffle(rdd, count, [map_step], [create_step(shuffle_steps.flatten_buckets)])
    return combine_rdds(
        rdd, [], lambda host, ids: host.addCoalesce(count, *ids), concatenate_inputs, "CoalescedRDD"
    )


def repartition_and_sort(
    rdd: RDD,
    numPartitions: int | None = None,
    partitionFunc: Function = portable_hash,
    ascending: bool = True,
    keyfunc: Function | None = None,
) -> RDD:
    partitioner = create_partitioner(rdd, numPartitions, partitionFunc)
    sort_step = create_step(shuffle_steps.sort_pairs, keyfunc, ascending)
    return _shuffle_pairs(rdd, partitioner, [], [sort_step])


def sort_by_key(
    rdd: RDD,
    ascending: bool = True,
    numPartitions: int | None = None,
    keyfunc: Function | None = None,
) -> RDD:
    return _sort_pairs(rdd, _resolve_partition_count(rdd, numPartitions), keyfunc, ascending)


def sort_records(
    rdd: RDD, keyfunc: Function, ascending: bool = True, numPartitions: int | None = None
) -> RDD:
    partition_count = _resolve_partition_count(rdd, numPartitions)
    project_values = create_step(narrow_steps.map_records, itemgetter(1))
    result = _sort_pairs(rdd.keyBy(keyfunc), partition_count, None, ascending, project_values)
    result.partitioner = None
    return result


def _sort_pairs(
    rdd: RDD, partition_count: int, key: Function | None, ascending: bool, *later_steps: Step
) -> RDD:
    steps = [create_step(shuffle_steps.sort_pairs, key, ascending), *later_steps]
    if partition_count == 1:
        coalesced = rdd.coalesce(1) if count_partitions(rdd) > 1 else rdd
        return append_steps(coalesced, *steps, keeps_partitioner=True)
    record_count = rdd.count()
    if record_count == 0:
        return rdd
    fraction = min(1, _SAMPLED_KEYS_PER_PARTITION * partition_count / record_count)
    sample = run_action(rdd.sample(False, fraction, 1).keys(), create_step(_pass_records))
    keys = sorted(sample, key=key)
    bounds = [keys[len(keys) * index // partition_count] for index in range(1, partition_count)]

    def find_partition(record_key: Any) -> int:
        index = bisect_left(bounds, record_key if key is None else key(record_key))
        return index if ascending else partition_count - 1 - index

    return _shuffle_pairs(rdd, Partitioner(partition_count, find_partition), [], steps)


def _pass_records(_context: StepContext, records: Records) -> Records:
    return records


def aggregate_as_tree(
    rdd: RDD, zeroValue: Any, seqOp: Function, combOp: Function, depth: int = 2
) -> Any:
    totals = _merge_as_tree(rdd, create_fold_step(seqOp, zeroValue), combOp, depth)
    return reduce(combOp, totals) if totals else zeroValue


def reduce_as_tree(rdd: RDD, f: Function, depth: int = 2) -> Any:
    totals = _merge_as_tree(rdd, create_fold_step(f), f, depth)
    if not totals:
        raise ValueError("Cannot reduce empty RDD.")
    return reduce(f, totals)


def _merge_as_tree(rdd: RDD, fold_step: Step, merge: Function, depth: int) -> list[Any]:
    if depth < 1:
        raise ValueError(f"Depth cannot be smaller than 1 but got {depth}.")
    totals = append_steps(rdd, fold_step)
    for count in decode_uint32_array(state.get_host().getTreeLevels(count_partitions(rdd), depth)):
        totals = append_steps(totals, create_step(_key_by_partition, count))
        totals = totals.reduceByKey(merge, count).values()
    return run_action(totals, create_step(narrow_steps.fold_records, merge))


def _key_by_partition(context: StepContext, records: Records, partition_count: int) -> Records:
    return ((context.partition % partition_count, record) for record in records)
