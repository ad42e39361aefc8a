"""Steps that transform the records of one partition.

They are generators, so `take` calls a function only for the records that it needs, and a
function's StopIteration is an error. Each `try` covers only the work for the current record.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from .diagnostics import StepContext
from .pipeline import CollectionIterator, Function, Records

_MISSING = object()


def map_records(context: StepContext, records: Records, function: Function) -> Records:
    for record in records:
        try:
            yield function(record)
        except Exception as error:
            context.add_to_error(error, record)
            raise


def flat_map_records(context: StepContext, records: Records, function: Function) -> Records:
    for record in records:
        try:
            for result in function(record):  # noqa: UP028 - `yield from` is slower over a list.
                yield result
        except Exception as error:
            context.add_to_error(error, record)
            raise


def filter_records(context: StepContext, records: Records, function: Function) -> Records:
    for record in records:
        try:
            if function(record):
                yield record
        except Exception as error:
            context.add_to_error(error, record)
            raise


def add_keys(context: StepContext, records: Records, function: Function) -> Records:
    for record in records:
        try:
            yield function(record), record
        except Exception as error:
            context.add_to_error(error, record)
            raise


def map_values(context: StepContext, records: Records, function: Function) -> Records:
    for record in records:
        try:
            yield record[0], function(record[1])
        except Exception as error:
            context.add_to_error(error, record)
            raise


def flat_map_values(context: StepContext, records: Records, function: Function) -> Records:
    for record in records:
        try:
            for value in function(record[1]):
                yield record[0], value
        except Exception as error:
            context.add_to_error(error, record)
            raise


def map_partition(
    context: StepContext,
    records: Records,
    function: Callable[[int, Any], Iterable[Any]],
    accepts_collection: bool = True,
) -> Records:
    """Calls `function` with the partition's index and records. If the records are an iterator,
    an error names the last one that was read."""
    last_record: Any = _MISSING

    def track_last_record(source: Iterable[Any]) -> Records:
        nonlocal last_record
        for last_record in source:  # noqa: UP028 - the loop sets `last_record`.
            yield last_record

    def add_context(error: Exception) -> None:
        record = [] if last_record is _MISSING else [last_record]
        context.add_to_error(error, *record, label="after reading record")

    def iterate_results(results: Iterable[Any]) -> Records:
        try:
            yield from results
        except Exception as error:
            add_context(error)
            raise

    def call_function() -> Iterable[Any]:
        source: Iterable[Any] = records
        if accepts_collection and isinstance(records, CollectionIterator):
            source = records.get_collection()
        try:
            argument = source if _is_collection(source) else track_last_record(source)
            results = function(context.partition, argument)
        except Exception as error:
            add_context(error)
            raise
        return results if _is_collection(results) else iterate_results(results)

    return CollectionIterator.from_blocks((call_function() for _ in range(1)), call_function)


def _is_collection(records: object) -> bool:
    return isinstance(records, list | tuple | range | set | dict)


def reduce_partition(
    context: StepContext, records: Records, function: Callable[[Records], Any]
) -> Records:
    """Yields `function(records)`. `function` is this package's, so an error names no record."""
    try:
        yield function(records)
    except Exception as error:
        context.add_to_error(error)
        raise


def fold_records(context: StepContext, records: Records, function: Function, *zero: Any) -> Records:
    """Without `zero`, starts from the first record, and yields nothing for an empty partition."""
    total = zero[0] if zero else next(records, _MISSING)
    for record in records:
        try:
            total = function(total, record)
        except Exception as error:
            context.add_to_error(error, record)
            raise
    if total is not _MISSING:
        yield total
