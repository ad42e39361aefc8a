"""Consecutive narrow steps, which are pickled together and run as one function."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

from . import state
from .diagnostics import StepContext
from .serialization import deserialize, serialize

Function = Callable[..., Any]
Records = Iterator[Any]

# Each generator calls the one before it, so a longer chain is materialized to bound the stack.
MAX_GENERATOR_DEPTH = 64


class CollectionIterator(chain[Any]):
    """An iterator whose records `mapPartitions` can also get as the original collection.

    PySpark passes a range or a list unchanged, so a function may call `len` or iterate twice.
    """

    get_collection: Callable[[], Iterable[Any]]

    @classmethod
    def from_blocks(
        cls, blocks: Iterable[Iterable[Any]], get_collection: Callable[[], Iterable[Any]]
    ) -> Records:
        records = cast(CollectionIterator, cls.from_iterable(blocks))
        records.get_collection = get_collection
        return records


class Step(NamedTuple):
    """Runs as `run(context, records, *args)`. The user's functions are among `args`."""

    call_site: state.CallSite
    run: Callable[..., Iterable[Any]]
    args: tuple[Any, ...]


def create_step(run: Callable[..., Iterable[Any]], *args: Any) -> Step:
    """Returns a step of the operator call that is in progress."""
    return Step(state.get_call_site(), run, args)


class Pipeline:
    """Steps that are pickled on construction. Each call runs a new copy of them."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.length = len(steps)
        self._broadcasts: list[object] = []
        as_tuples = [(tuple(call_site), run, args) for call_site, run, args in steps]
        self._pickled = serialize(as_tuples, self._broadcasts)

    def __call__(self, records: Records, partition: int) -> Records:
        for depth, (call_site, run, args) in enumerate(deserialize(self._pickled), 1):
            context = StepContext(state.CallSite(*call_site), partition)
            records = iter(run(context, records, *args))
            if depth % MAX_GENERATOR_DEPTH == 0:
                records = iter(list(records))
        return records
