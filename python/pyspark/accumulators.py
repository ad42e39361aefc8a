from __future__ import annotations

from typing import Any, Generic, TypeVar

from ._dagling import state

T = TypeVar("T")


class AccumulatorParam(Generic[T]):
    """Defines an accumulator's zero value and its addition."""

    def zero(self, value: T) -> T:
        raise NotImplementedError

    def addInPlace(self, value1: T, value2: T) -> T:
        raise NotImplementedError


class AddingAccumulatorParam(AccumulatorParam[Any]):
    def __init__(self, zero_value: Any) -> None:
        self.zero_value = zero_value

    def zero(self, value: Any) -> Any:
        return self.zero_value

    def addInPlace(self, value1: Any, value2: Any) -> Any:
        value1 += value2
        return value1


class Accumulator(Generic[T]):
    """A total that tasks add to. An attempt's updates count once the master accepts it."""

    def __init__(self, aid: int, value: T, accum_param: AccumulatorParam[T]) -> None:
        self.aid = aid
        self.accum_param = accum_param
        self._value = value

    @property
    def value(self) -> T:
        _require_driver()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        _require_driver()
        self._value = value

    def add(self, term: T) -> None:
        self._value = self.accum_param.addInPlace(self._value, term)

    def __iadd__(self, term: T) -> Accumulator[T]:
        self.add(term)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _deserialize, (self.aid, self.accum_param.zero(self._value), self.accum_param)

    def __str__(self) -> str:
        return str(self._value)

    def __repr__(self) -> str:
        return f"Accumulator<id={self.aid}, value={self}>"


def _require_driver() -> None:
    if state.task is not None:
        raise RuntimeError("Accumulator.value cannot be accessed inside tasks")


def _deserialize(aid: int, zero: Any, accum_param: AccumulatorParam[Any]) -> Accumulator[Any]:
    """Returns the running task's own copy, which starts at `zero`, or else the driver's."""
    accumulators = (
        state.get_application().accumulators if state.task is None else state.task.accumulators
    )
    return accumulators.setdefault(aid, Accumulator(aid, zero, accum_param))
