"""Pickles closures and shared values. The driver and its tasks exchange only such bytes."""

from __future__ import annotations

import io
import marshal
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any
from weakref import WeakSet

import cloudpickle

from py4j.protocol import Py4JJavaError

from . import state

# CPython's Py_TPFLAGS_IMMUTABLETYPE.
_IMMUTABLE_TYPE_FLAG = 1 << 8

# The mutable classes that have been pickled by value.
_script_classes: WeakSet[type] = WeakSet()
# For each call of `serialize` in progress, the objects that its pickle refers to by id.
_retained_objects: list[list[object]] = []


def _reduce_code(code: CodeType) -> tuple[Any, ...]:
    """cloudpickle's reducer drops the file name, which tracebacks need."""
    return marshal.loads, (marshal.dumps(code),)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    dispatch_table = cloudpickle.Pickler.dispatch_table.new_child({CodeType: _reduce_code})

    def reducer_override(self, value: object) -> Any:
        if not callable(value):
            return NotImplemented
        reduced = super().reducer_override(value)
        is_by_value = reduced is not NotImplemented
        if is_by_value and isinstance(value, type) and not value.__flags__ & _IMMUTABLE_TYPE_FLAG:
            _script_classes.add(value)
        return reduced


@contextmanager
def preserve_script_classes() -> Iterator[None]:
    """Restores the attributes of the script's classes when the block ends.

    The driver and its tasks share one interpreter, where loading a class that was pickled by
    value overwrites the original's attributes and methods with the copies.
    """
    snapshots = [(cls, dict(vars(cls))) for cls in _script_classes]
    try:
        yield
    finally:
        for cls, original in snapshots:
            current = vars(cls)
            for name in current.keys() - original.keys():
                type.__delattr__(cls, name)
            for name, value in original.items():
                if name not in current or current[name] is not value:
                    type.__setattr__(cls, name, value)


def pickle_by_value(value: object) -> bytes:
    """Pickles `value`, including the code of the functions and classes that the script defines."""
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()


def serialize(
    value: object,
    retained: list[object] | None = None,
    dump: Callable[[Any], bytes] = pickle_by_value,
) -> bytes:
    """Pickles `value` with `dump`, or raises `PicklingError`. Appends to `retained` each object
    that must live as long as the pickle does."""
    _retained_objects.append([] if retained is None else retained)
    try:
        return dump(value)
    except (pickle.PicklingError, Py4JJavaError, MemoryError):
        raise
    except Exception as error:
        message = f"Could not serialize object: {type(error).__name__}: {error}"
        raise pickle.PicklingError(message) from None
    finally:
        _retained_objects.pop()


def retain_with_pickle(value: object) -> None:
    """Call it in the `__reduce__` of an object that is pickled as an id."""
    if _retained_objects:
        _retained_objects[-1].append(value)


def deserialize(pickled: bytes) -> Any:
    # A task already runs inside `preserve_script_classes`.
    if state.task is not None:
        return pickle.loads(pickled)
    with preserve_script_classes():
        return pickle.loads(pickled)
