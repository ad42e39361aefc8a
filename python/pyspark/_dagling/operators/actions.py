"""Actions that need no shuffle. Each merges its tasks' results in partition order."""

from __future__ import annotations

import heapq
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial, reduce
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from .. import narrow_steps, state
from ..diagnostics import StepContext
from ..folding import create_combine_step, create_fold_step
from ..pipeline import Function, Records, create_step
from .narrow import count_partition_records
from .plan import count_partitions, get_node, run_action

if TYPE_CHECKING:
    from ...rdd import RDD

# Each job of `take` scans at most this many times the partitions scanned before it.
_TAKE_SCALE_FACTOR = 4


def reduce_partitions(rdd: RDD, function: Function) -> list[Any]:
    """Returns `function(records)` for each partition. An error names the last record read."""
    step = create_step(narrow_steps.map_partition, partial(_apply_to_partition, function), False)
    return run_action(rdd, step)


def _apply_to_partition(function: Function, _partition: int, records: Records) -> list[Any]:
    return [function(records)]


def require_results(results: list[Any]) -> list[Any]:
    """Raises the error of PySpark's `reduce`, which many of its actions end with."""
    if not results:
        raise ValueError("Can not reduce() empty RDD")
    return results


def collect_records(rdd: RDD) -> list[Any]:
    return run_action(rdd)


def collect_as_map(rdd: RDD) -> dict[Any, Any]:
    return dict(rdd.collect())


def iterate_locally(rdd: RDD, prefetchPartitions: bool = False) -> Iterator[Any]:
    application, call_site = state.get_application(), state.get_call_site()

    def fetch_partition(partition: int) -> list[Any]:
        outer_call_site, application.call_site = application.call_site, call_site
        try:
            return run_action(rdd, partitions=[partition])
        finally:
            application.call_site = outer_call_site

    return chain.from_iterable(map(fetch_partition, range(get_node(rdd).partition_count)))


def count_records(rdd: RDD) -> int:
    return sum(count_partition_records(rdd))


def take_records(rdd: RDD, num: int) -> list[Any]:
    records: list[Any] = []
    scanned_count, partition_count = 0, count_partitions(rdd)
    while len(records) < num and scanned_count < partition_count:
        next_count = _TAKE_SCALE_FACTOR * scanned_count
        if records:
            estimate = int(1.5 * num * scanned_count / len(records))
            next_count = min(next_count, estimate - scanned_count)
        partitions = range(scanned_count, min(scanned_count + max(next_count, 1), partition_count))
        step = create_step(_limit_records, num - len(records))
        records += run_action(rdd, step, partitions=partitions)
        scanned_count = partitions.stop
    return records[:num]


def _limit_records(_context: StepContext, records: Records, limit: int) -> Records:
    return islice(records, min(limit, sys.maxsize))


def get_first(rdd: RDD) -> Any:
    for record in rdd.take(1):
        return record
    raise ValueError("RDD is empty")


def is_empty(rdd: RDD) -> bool:
    return not rdd.take(1)


def visit_records(rdd: RDD, f: Function) -> None:
    run_action(rdd, create_step(narrow_steps.map_records, f), create_step(_discard_records))


def visit_partitions(rdd: RDD, f: Function) -> None:
    step = create_step(narrow_steps.map_partition, partial(_call_for_side_effects, f))
    run_action(rdd, step, create_step(_discard_records))


def _discard_records(_context: StepContext, records: Records) -> Records:
    for _ in records:
        pass
    yield from ()


def _call_for_side_effects(function: Function, _partition: int, records: Records) -> Records:
    """Returns the result of a generator function, which runs only when it is iterated."""
    result = function(records)
    return result if isinstance(result, Iterator) else iter(())


def reduce_records(rdd: RDD, f: Function) -> Any:
    return reduce(f, require_results(run_action(rdd, create_fold_step(f))))


def fold_records(rdd: RDD, zeroValue: Any, op: Function) -> Any:
    return rdd.aggregate(zeroValue, op, op)


def aggregate_records(rdd: RDD, zeroValue: Any, seqOp: Function, combOp: Function) -> Any:
    return reduce(combOp, run_action(rdd, create_fold_step(seqOp, zeroValue)), zeroValue)


def sum_records(rdd: RDD) -> Any:
    return reduce(lambda left, right: left + right, reduce_partitions(rdd, sum), 0)


def find_max(rdd: RDD, key: Function | None = None) -> Any:
    return rdd.reduce(partial(max, key=key))


def find_min(rdd: RDD, key: Function | None = None) -> Any:
    return rdd.reduce(partial(min, key=key))


def take_largest(rdd: RDD, num: int, key: Function | None = None) -> list[Any]:
    return _select_records(rdd, partial(heapq.nlargest, num, key=key))


def take_smallest(rdd: RDD, num: int, key: Function | None = None) -> list[Any]:
    if num < 0:
        raise ValueError("top N cannot be negative.")
    if num == 0 or count_partitions(rdd) == 0:
        return []
    return _select_records(rdd, partial(heapq.nsmallest, num, key=key))


def _select_records(rdd: RDD, select: Function) -> list[Any]:
    return list(select(chain.from_iterable(require_results(reduce_partitions(rdd, select)))))


def count_by_value(rdd: RDD) -> dict[Any, int]:
    totals: dict[Any, int] = defaultdict(int)
    for counts in require_results(reduce_partitions(rdd, _count_values)):
        for value, count in counts.items():
            totals[value] += count
    return totals


def _count_values(records: Records) -> dict[Any, int]:
    return dict(Counter(records))


def count_by_key(rdd: RDD) -> dict[Any, int]:
    return rdd.keys().countByValue()


def reduce_by_key_locally(rdd: RDD, func: Function) -> dict[Any, Any]:
    totals: dict[Any, Any] = {}
    for key, value in run_action(rdd, create_combine_step(None, func)):
        totals[key] = func(totals[key], value) if key in totals else value
    return totals


def look_up_key(rdd: RDD, key: Any) -> list[Any]:
    partitions = [rdd.partitioner(key)] if rdd.partitioner else None
    step = create_step(
        narrow_steps.flat_map_records, lambda pair: [pair[1]] if pair[0] == key else ()
    )
    return run_action(rdd, step, partitions=partitions)
