"""Operators that group several RDDs by key. As in PySpark, each is a union and one shuffle."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain
from operator import itemgetter
from typing import TYPE_CHECKING

from .. import narrow_steps, shuffle_steps, state
from ..lineage import Node, create_union_node, register_one_to_one
from ..partitioning import portable_hash
from ..pipeline import Records, Step, create_step
from .narrow import is_copartitioned, wrap_union_node
from .plan import append_steps, fuse_steps, get_jvm_input, validate_rdds
from .shuffles import create_partitioner, shuffle_columns

if TYPE_CHECKING:
    from ...rdd import RDD


def _create_tagged_union(rdd: RDD, others: Sequence[RDD]) -> RDD:
    """Returns a union whose records are columns, each tagged with the index of its input."""
    inputs, call_site = [rdd, *others], state.get_call_site()
    fused = [
        fuse_steps(each, create_step(shuffle_steps.join_input_to_columns, index))
        for index, each in enumerate(inputs)
    ]
    parents, pipelines = [node for node, _ in fused], [pipeline for _, pipeline in fused]
    depth = max(pipeline.length for pipeline in pipelines)
    jvm_parents = [
        rdd.ctx._jvm_lineage.add_rdd(
            "PythonRDD", parent, [get_jvm_input(each)], call_site=call_site
        )
        for each, parent in zip(inputs, parents, strict=True)
    ]

    def read_all_inputs(streams: list[Records], partition: int) -> Records:
        pairs = zip(pipelines, streams, strict=True)
        return chain.from_iterable(pipeline(records, partition) for pipeline, records in pairs)

    if is_copartitioned(rdd, others):
        node = Node(call_site, parents, register_one_to_one, read_all_inputs, depth=depth)
        return wrap_union_node(rdd, node, jvm_parents, keeps_partitioner=True)

    @cache
    def get_partition_offsets() -> list[int]:
        return [0, *accumulate(parent.partition_count for parent in parents)]

    def read_one_input(streams: list[Records], partition: int) -> Records:
        offsets = get_partition_offsets()
        index = bisect_right(offsets, partition) - 1
        return pipelines[index](streams[0], partition - offsets[index])

    node = create_union_node(parents, read_one_input, depth)
    return wrap_union_node(rdd, node, jvm_parents, keeps_partitioner=False)


def _cogroup_pairs(
    rdd: RDD, others: Sequence[RDD], partition_count: int | None, *reduce_steps: Step
) -> RDD:
    validate_rdds(others)
    union = _create_tagged_union(rdd, others)
    partitioner = create_partitioner(union, partition_count, portable_hash)
    return shuffle_columns(union, partitioner, [], reduce_steps)


def _cogroup_records(rdd: RDD, other: RDD, partition_count: int | None, *reduce_steps: Step) -> RDD:
    """Uses each record as a key."""
    validate_rdds([other])
    step = create_step(narrow_steps.map_records, _pair_with_none)
    left, right = append_steps(rdd, step), append_steps(other, step)
    result = _cogroup_pairs(left, [right], partition_count, *reduce_steps)
    result.partitioner = None
    return result


def _pair_with_none(record: object) -> tuple[object, None]:
    return record, None


def cogroup_pair(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    return _cogroup_pairs(rdd, [other], numPartitions, create_step(shuffle_steps.cogroup_values, 2))


def cogroup_rdds(rdd: RDD, other: RDD, *others: RDD) -> RDD:
    step = create_step(shuffle_steps.cogroup_values, 2 + len(others))
    return _cogroup_pairs(rdd, [other, *others], None, step)


def _join_rdds(
    rdd: RDD, other: RDD, partition_count: int | None, is_left_outer: bool, is_right_outer: bool
) -> RDD:
    step = create_step(shuffle_steps.join_values, is_left_outer, is_right_outer)
    return _cogroup_pairs(rdd, [other], partition_count, step)


def join_inner(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    return _join_rdds(rdd, other, numPartitions, is_left_outer=False, is_right_outer=False)


def join_left_outer(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    return _join_rdds(rdd, other, numPartitions, is_left_outer=True, is_right_outer=False)


def join_right_outer(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    return _join_rdds(rdd, other, numPartitions, is_left_outer=False, is_right_outer=True)


def join_full_outer(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    return _join_rdds(rdd, other, numPartitions, is_left_outer=True, is_right_outer=True)


def subtract_by_key(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    return _cogroup_pairs(rdd, [other], numPartitions, create_step(shuffle_steps.subtract_keys))


def subtract_records(rdd: RDD, other: RDD, numPartitions: int | None = None) -> RDD:
    subtract = create_step(shuffle_steps.subtract_keys)
    project_keys = create_step(narrow_steps.map_records, itemgetter(0))
    return _cogroup_records(rdd, other, numPartitions, subtract, project_keys)


def intersect_records(rdd: RDD, other: RDD) -> RDD:
    return _cogroup_records(rdd, other, None, create_step(shuffle_steps.intersect_keys))
