"""An RDD's identity, name, caching and checkpoint."""

from __future__ import annotations

from typing import TYPE_CHECKING

from py4j.protocol import Py4JJavaError

from ...storagelevel import StorageLevel
from .. import state
from .plan import count_partitions, get_jvm_rdd, get_node

if TYPE_CHECKING:
    from ...rdd import RDD


def get_id(rdd: RDD) -> int:
    return get_jvm_rdd(rdd).id


def get_partition_count(rdd: RDD) -> int:
    state.get_host().pinPartitionCount(rdd._base_node.id)
    return count_partitions(rdd)


def get_name(rdd: RDD) -> str | None:
    return rdd._jvm_rdd.name if rdd._jvm_rdd else None


def set_name(rdd: RDD, name: str) -> RDD:
    node = get_node(rdd)
    node.name = get_jvm_rdd(rdd).name = name
    node.sync_options()
    return rdd


def format_lineage(rdd: RDD) -> bytes:
    return get_jvm_rdd(rdd).format_lineage().encode()


def cache_rdd(rdd: RDD) -> RDD:
    return rdd.persist()


def persist_rdd(rdd: RDD, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> RDD:
    if not isinstance(storageLevel, StorageLevel):
        raise TypeError("storageLevel must be of type pyspark.StorageLevel")
    if rdd.is_cached and storageLevel != rdd._storage_level:
        raise Py4JJavaError(
            "Cannot change storage level of an RDD after it was already assigned a level"
        )
    return _set_storage_level(rdd, storageLevel)


def unpersist_rdd(rdd: RDD, blocking: bool = False) -> RDD:
    return _set_storage_level(rdd, StorageLevel.NONE)


def _set_storage_level(rdd: RDD, level: StorageLevel) -> RDD:
    node = get_node(rdd)
    rdd._storage_level = get_jvm_rdd(rdd).storage_level = level
    node.is_cached = rdd.is_cached
    node.sync_options()
    return rdd


def get_storage_level(rdd: RDD) -> StorageLevel:
    return rdd._storage_level


def checkpoint_rdd(rdd: RDD) -> None:
    directory = rdd.ctx.getCheckpointDir()
    if directory is None:
        raise Py4JJavaError("Checkpoint directory has not been set in the SparkContext")
    _request_checkpoint(rdd, "ReliableCheckpointRDD")
    rdd.is_checkpointed, rdd._checkpoint_directory = True, directory
    rdd._base_node, rdd._steps = get_node(rdd), ()


def checkpoint_locally(rdd: RDD) -> None:
    get_node(rdd).is_cached = True
    get_jvm_rdd(rdd).storage_level = StorageLevel.MEMORY_AND_DISK_DESER
    _request_checkpoint(rdd, "LocalCheckpointRDD")
    rdd._is_locally_checkpointed = True


def _request_checkpoint(rdd: RDD, jvm_class_name: str) -> None:
    rdd.ctx._jvm_lineage.request_checkpoint(get_jvm_rdd(rdd), jvm_class_name)
    node = get_node(rdd)
    node.is_checkpoint_requested = True
    node.sync_options()


def is_checkpoint_written(rdd: RDD) -> bool:
    return rdd._node is not None and rdd._node.is_checkpointed


def is_locally_checkpointed(rdd: RDD) -> bool:
    return rdd._is_locally_checkpointed


def get_checkpoint_file(rdd: RDD) -> str | None:
    if rdd._checkpoint_directory is None or not is_checkpoint_written(rdd):
        return None
    return f"{rdd._checkpoint_directory}/rdd-{get_id(rdd)}"
