from __future__ import annotations

import gc
import pickle
from collections.abc import Collection
from typing import Any, Generic, TypeVar

from py4j.protocol import Py4JJavaError

from ._dagling import state
from ._dagling.serialization import deserialize, retain_with_pickle, serialize

T = TypeVar("T")

_SCALAR_TYPES = {str, bytes, int, float, bool, type(None)}


class Broadcast(Generic[T]):
    """A snapshot of a value. The driver and each attempt read their own copy of it."""

    __module__ = "pyspark.core.broadcast"

    def __init__(self, value: T) -> None:
        application = state.get_application()
        self._host = application.host
        self._reservation: int | None = None
        self._nested_broadcasts: list[object] = []
        # As in PySpark, this is not cloudpickle: classes and functions are pickled by name.
        self._pickled: bytes | None = serialize(value, self._nested_broadcasts, pickle.dumps)
        self._reservation = _reserve_memory(len(self._pickled))
        self._id = next(application.broadcast_ids)
        application.broadcasts[self._id] = self
        self._driver_copy: dict[int, T] = {}
        # A dict, list or set of immutable items is copied many times faster than it is unpickled.
        self._flat_value: Any = None
        self._was_read = False

    @property
    def value(self) -> T:
        copies = self._driver_copy if state.task is None else state.task.broadcasts
        if self._id not in copies:
            copies[self._id] = self._copy_value()
        return copies[self._id]

    def _copy_value(self) -> Any:
        if self._flat_value is not None:
            return self._flat_value.copy()
        value = deserialize(self._get_pickled())
        if not self._was_read and _is_flat(value):
            self._flat_value = value.copy()
        self._was_read = True
        return value

    def _get_pickled(self) -> bytes:
        if self._pickled is None:
            raise Py4JJavaError(f"Attempted to use Broadcast({self._id}) after it was destroyed")
        return self._pickled

    def unpersist(self, blocking: bool = False) -> None:
        """Does nothing, as an attempt's copy is freed when the attempt ends."""

    def destroy(self, blocking: bool = False) -> None:
        self._get_pickled()
        self._pickled = self._flat_value = None
        self._release_memory()

    def _release_memory(self) -> None:
        if self._reservation is not None:
            self._host.releaseMemory(self._reservation)
            self._reservation = None

    def __del__(self) -> None:
        self._release_memory()

    def __reduce__(self) -> tuple[Any, ...]:
        self._get_pickled()
        retain_with_pickle(self)
        return _find_broadcast, (self._id,)


def _reserve_memory(size: int) -> int:
    host = state.get_host()
    try:
        return host.reserveMemory(size)
    except Exception:
        # Broadcasts that only garbage refers to may be using the budget.
        gc.collect()
        return host.reserveMemory(size)


def _is_flat(value: Any) -> bool:
    if type(value) is dict:
        return _are_immutable(value) and _are_immutable(value.values())
    return type(value) in (list, set) and _are_immutable(value)


def _are_immutable(items: Collection[Any], depth: int = 2) -> bool:
    types = set(map(type, items))
    if tuple in types and depth > 0:
        inner = [each for item in items if type(item) is tuple for each in item]
        return types - {tuple} <= _SCALAR_TYPES and _are_immutable(inner, depth - 1)
    return types <= _SCALAR_TYPES


def _find_broadcast(broadcast_id: int) -> Any:
    return state.get_application().broadcasts[broadcast_id]
