"""Transformations that need no shuffle."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count, islice, product, zip_longest
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from py4j.protocol import Py4JJavaError

from .. import narrow_steps, state
from ..batches import MAX_CHUNK_RECORDS
from ..diagnostics import StepContext
from ..jvm_lineage import DEFAULT_SERIALIZER, JvmRdd
from ..lineage import Compute, Node, Register, create_union_node, register_one_to_one
from ..pipeline import Function, Records, create_step
from .plan import append_steps, count_partitions, get_jvm_rdd, run_action, validate_rdds

if TYPE_CHECKING:
    from ...rdd import RDD

# `zip` reads its inputs in chunks that start small for `take`, and grow to amortize the cost of
# swapping the state of `random`.
_FIRST_ZIP_CHUNK_RECORDS = 128


def map_records(rdd: RDD, f: Function, preservesPartitioning: bool = False) -> RDD:
    step = create_step(narrow_steps.map_records, f)
    return append_steps(rdd, step, keeps_partitioner=preservesPartitioning)


def flat_map_records(rdd: RDD, f: Function, preservesPartitioning: bool = False) -> RDD:
    step = create_step(narrow_steps.flat_map_records, f)
    return append_steps(rdd, step, keeps_partitioner=preservesPartitioning)


def filter_records(rdd: RDD, f: Function) -> RDD:
    return append_steps(rdd, create_step(narrow_steps.filter_records, f), keeps_partitioner=True)


def map_values(rdd: RDD, f: Function) -> RDD:
    return append_steps(rdd, create_step(narrow_steps.map_values, f), keeps_partitioner=True)


def flat_map_values(rdd: RDD, f: Function) -> RDD:
    return append_steps(rdd, create_step(narrow_steps.flat_map_values, f), keeps_partitioner=True)


def add_keys(rdd: RDD, f: Function) -> RDD:
    return append_steps(rdd, create_step(narrow_steps.add_keys, f))


def project_keys(rdd: RDD) -> RDD:
    return rdd.map(itemgetter(0))


def project_values(rdd: RDD) -> RDD:
    return rdd.map(itemgetter(1))


def glom_partitions(rdd: RDD) -> RDD:
    return append_steps(rdd, create_step(narrow_steps.reduce_partition, list))


def map_partitions(rdd: RDD, f: Function, preservesPartitioning: bool = False) -> RDD:
    return rdd.mapPartitionsWithIndex(lambda _, records: f(records), preservesPartitioning)


def map_partitions_with_index(rdd: RDD, f: Function, preservesPartitioning: bool = False) -> RDD:
    step = create_step(narrow_steps.map_partition, f)
    return append_steps(rdd, step, keeps_partitioner=preservesPartitioning)


def map_partitions_with_split(rdd: RDD, f: Function, preservesPartitioning: bool = False) -> RDD:
    return rdd.mapPartitionsWithIndex(f, preservesPartitioning)


def zip_with_index(rdd: RDD) -> RDD:
    sizes = count_partition_records(rdd) if count_partitions(rdd) > 1 else []
    return append_steps(rdd, create_step(_add_indices, [0, *accumulate(sizes)], 1))


def zip_with_unique_id(rdd: RDD) -> RDD:
    partition_count = count_partitions(rdd)
    return append_steps(rdd, create_step(_add_indices, range(partition_count), partition_count))


def _add_indices(
    context: StepContext, records: Records, starts: Sequence[int], stride: int
) -> Records:
    return zip(records, count(starts[context.partition], stride))


def count_partition_records(rdd: RDD) -> list[int]:
    return run_action(rdd, create_step(narrow_steps.reduce_partition, _count_records))


def _count_records(records: Records) -> int:
    record_count: Any = 0
    for record_count, _ in enumerate(records, 1):  # noqa: B007
        pass
    return int(record_count)


def combine_rdds(
    rdd: RDD, others: Sequence[RDD], register: Register, compute: Compute, jvm_class_name: str
) -> RDD:
    """Returns an RDD whose narrow parents are `rdd` and `others`."""
    validate_rdds(others)
    parents = [get_jvm_rdd(each) for each in (rdd, *others)]
    node = Node(state.get_call_site(), [parent.node for parent in parents], register, compute)
    serializer = jvm_class_name if others else parents[0].serializer
    jvm_rdd = rdd.ctx._jvm_lineage.add_rdd(jvm_class_name, node, parents, serializer)
    return rdd.ctx._create_rdd(node, jvm_rdd)


def is_copartitioned(rdd: RDD, others: Sequence[RDD]) -> bool:
    return bool(rdd.partitioner) and all(other.partitioner == rdd.partitioner for other in others)


def union_pair(rdd: RDD, other: RDD) -> RDD:
    return union_rdds(rdd, [other])


def union_rdds(rdd: RDD, others: Sequence[RDD]) -> RDD:
    validate_rdds(others)
    inputs = [rdd, *others]
    serializers = {
        DEFAULT_SERIALIZER if each._is_pipelined else each._jvm_base.serializer for each in inputs
    }
    parents = []
    for parent in map(get_jvm_rdd, inputs):
        if len(serializers) > 1 and parent.serializer != DEFAULT_SERIALIZER:
            parent = rdd.ctx._jvm_lineage.add_rdd("PythonRDD", parent.node, [parent])
        parents.append(parent)
    nodes = [parent.node for parent in parents]
    if is_copartitioned(rdd, others):
        node = Node(state.get_call_site(), nodes, register_one_to_one, concatenate_inputs)
        return wrap_union_node(rdd, node, parents, keeps_partitioner=True)
    node = create_union_node(nodes, concatenate_inputs, depth=1)
    return wrap_union_node(rdd, node, parents, keeps_partitioner=False)


def wrap_union_node(rdd: RDD, node: Node, parents: list[JvmRdd], keeps_partitioner: bool) -> RDD:
    class_name = "PartitionerAwareUnionRDD" if keeps_partitioner else "UnionRDD"
    jvm_rdd = rdd.ctx._jvm_lineage.add_rdd(class_name, node, parents, parents[0].serializer)
    union = rdd.ctx._create_rdd(node, jvm_rdd)
    union.partitioner = rdd.partitioner if keeps_partitioner else None
    return union


def concatenate_inputs(inputs: list[Records], _partition: int) -> Records:
    return chain.from_iterable(inputs)


def create_cartesian(rdd: RDD, other: RDD) -> RDD:
    return combine_rdds(
        rdd, [other], lambda host, ids: host.addCartesian(*ids), _compute_product, "CartesianRDD"
    )


def _compute_product(inputs: list[Records], _partition: int) -> Records:
    yield from product(*inputs)


def zip_rdds(rdd: RDD, other: RDD) -> RDD:
    validate_rdds([other])
    if count_partitions(rdd) != count_partitions(other):
        raise ValueError("Can only zip with RDD which has the same number of partitions")
    return combine_rdds(rdd, [other], register_one_to_one, _zip_inputs, "ZippedPartitionsRDD2")


def _zip_inputs(inputs: list[Records], _partition: int) -> Records:
    missing = object()
    isolated = [chain.from_iterable(_isolate_random_state(records)) for records in inputs]
    for pair in zip_longest(*isolated, fillvalue=missing):
        if pair[0] is missing or pair[1] is missing:
            raise Py4JJavaError("Can only zip RDDs with same number of elements in each partition")
        yield pair


def _isolate_random_state(records: Records) -> Iterator[list[Any]]:
    """On Spark each input of a zip is a process, so the two do not share the state of `random`."""
    own_state, size = random.Random(random.random()).getstate(), _FIRST_ZIP_CHUNK_RECORDS
    while True:
        outer_state = random.getstate()
        random.setstate(own_state)
        chunk = list(islice(records, size))
        own_state = random.getstate()
        random.setstate(outer_state)
        if not chunk:
            return
        yield chunk
        size = min(2 * size, MAX_CHUNK_RECORDS)
