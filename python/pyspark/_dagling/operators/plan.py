"""Builds lineage from an RDD's pending steps, and runs jobs on it.

An RDD is a node of the lineage, followed by narrow steps that have not been pickled yet.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import state
from ..job import run_job
from ..lineage import Node, add_display_nodes, create_pipeline_node
from ..pipeline import Pipeline, Step

if TYPE_CHECKING:
    from ...rdd import RDD
    from ..host import JobOutput
    from ..jvm_lineage import JvmRdd


def validate_partition_count(count: int) -> int:
    host = state.get_application().get_host_at(state.get_call_site())
    return host.validatePartitionCount(float(count))


def validate_rdds(others: Sequence[object]) -> None:
    for other in others:
        if not hasattr(type(other), "_is_pipelined"):
            raise TypeError(
                f"{state.get_call_site().name} needs an RDD, not {type(other).__name__}"
            )


def get_node(rdd: RDD) -> Node:
    """Returns the node with the RDD's records. The first call pickles the pending steps."""
    if rdd._node is None:
        rdd._node = create_pipeline_node(rdd._base_node, rdd._steps)
    return rdd._node


def get_jvm_rdd(rdd: RDD) -> JvmRdd:
    """Returns the JVM RDD with the RDD's records. The first call assigns its id."""
    if rdd._jvm_rdd is None:
        rdd._jvm_rdd = rdd.ctx._jvm_lineage.add_rdd("PythonRDD", get_node(rdd), [rdd._jvm_base])
    return rdd._jvm_rdd


def get_jvm_input(rdd: RDD) -> JvmRdd:
    """Returns the JVM RDD that a further Python step reads."""
    return get_jvm_rdd(rdd) if rdd.is_cached or rdd.is_checkpointed else rdd._jvm_base


def _get_fusion_base(rdd: RDD) -> tuple[Node, tuple[Step, ...]]:
    """Returns the node and the steps that a further step is fused with."""
    return (get_node(rdd), ()) if rdd.is_cached else (rdd._base_node, rdd._steps)


def append_steps(rdd: RDD, *steps: Step, keeps_partitioner: bool = False) -> RDD:
    base, pending = _get_fusion_base(rdd)
    result = rdd.ctx._create_rdd(base, get_jvm_input(rdd), (*pending, *steps), is_pipelined=True)
    result.partitioner = rdd.partitioner if keeps_partitioner else None
    return result


def fuse_steps(rdd: RDD, *steps: Step) -> tuple[Node, Pipeline]:
    """Returns a node, and a pipeline that applies the RDD's pending steps and `steps` to it."""
    base, pending = _get_fusion_base(rdd)
    node = add_display_nodes(base, pending, excluded=state.get_call_site())
    return node, Pipeline([*pending, *steps])


def run_action(
    rdd: RDD, *steps: Step, partitions: Sequence[int] | None = None, output: JobOutput | None = None
) -> list[Any]:
    """Runs a job that applies `steps` to each of `partitions`, and concatenates the results."""
    context = rdd.ctx
    context._check_running()
    if steps:
        node, pipeline = fuse_steps(rdd, *steps)
        # A save adds two more RDDs, which convert the records for Hadoop.
        context._jvm_lineage.skip_ids(1 if output is None else 3)
    else:
        node, pipeline = get_jvm_rdd(rdd).node, None
    if partitions is None:
        partitions = range(node.partition_count)
    results = run_job(context, node, pipeline, partitions, output)
    context._jvm_lineage.truncate_checkpointed()
    records = results[0] if results else []
    for result in results[1:]:
        records += result
    return records


def count_partitions(rdd: RDD) -> int:
    """Returns the partition count, which a sweep may change."""
    return rdd._base_node.partition_count
