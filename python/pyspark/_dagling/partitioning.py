"""The partition of each key, as 64-bit PySpark computes it."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from . import state
from .diagnostics import StepContext
from .hash64 import compute_hash

# The last version without references, which the engine would have to follow.
_MARSHAL_VERSION = 2


@dataclass(frozen=True)
class Partitioner:
    numPartitions: int
    partitionFunc: Callable[[Any], int]

    def __call__(self, k: Any) -> int:
        return self.partitionFunc(k) % self.numPartitions


def portable_hash(x: Any) -> int:
    """PySpark's default partition function."""
    if x is None:
        return 0
    if not isinstance(x, tuple):
        return compute_hash(x)
    result = 0x345678
    for item in x:
        result = (result ^ portable_hash(item)) * 1000003 & (2**63 - 1)
    return result ^ len(x)


def partition_keys(
    context: StepContext, keys: list[Any], partition_count: int, function: Callable[[Any], int]
) -> Sequence[int]:
    """Returns the index of each key's partition."""
    if function is portable_hash and (indices := _partition_in_engine(keys, partition_count)):
        return indices
    results, all_indices = [], range(partition_count)
    for key in keys:
        try:
            results.append(all_indices[function(key) % partition_count])
        except Exception as error:
            context.add_to_error(error, key, label="on key")
            raise
    return results


def _partition_in_engine(keys: list[Any], partition_count: int) -> Sequence[int] | None:
    """The fast path for a batch of keys. Returns `None` unless all are of built-in types."""
    try:
        marshalled = marshal.dumps(keys, _MARSHAL_VERSION)
    except ValueError:
        return None
    indices = state.get_host().partitionKeys(marshalled, partition_count)
    return None if indices is None else memoryview(indices.to_bytes()).cast("q")
