"""The map-side and reduce-side steps of shuffles. Pairs are pickled as columns, which is faster."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from ..resultiterable import ResultIterable
from . import state
from .batches import encode_batches, split_into_chunks
from .diagnostics import StepContext
from .partitioning import partition_keys
from .pipeline import Function, Records

# The index of a cogroup's input, some keys, and their values.
Columns = tuple[int, list[Any], list[Any]]
Groups = dict[Any, list[Any]]
# The indices of some partitions, and the concatenation of a batch for each.
PartitionedBatches = tuple[list[int], bytes]

# PySpark's `repartition` sends this many consecutive records to each partition in turn.
_ROUND_ROBIN_RECORDS = 10


def pairs_to_columns(context: StepContext, records: Records) -> Iterator[Columns]:
    for chunk in split_into_chunks(records):
        keys, values = [], []
        try:
            for record in chunk:
                key, value = record
                keys.append(key)
                values.append(value)
        except Exception as error:
            context.add_to_error(error, record)
            raise
        yield 0, keys, values


def join_input_to_columns(
    context: StepContext, records: Records, input_index: int
) -> Iterator[Columns]:
    """As in PySpark, a join indexes its records, so it ignores fields after the second."""
    for chunk in split_into_chunks(records):
        keys, values = [], []
        try:
            for record in chunk:
                keys.append(record[0])
                values.append(record[1])
        except Exception as error:
            context.add_to_error(error, record)
            raise
        yield input_index, keys, values


def columns_to_pairs(_context: StepContext, batches: Iterator[Columns]) -> Records:
    return chain.from_iterable(zip(keys, values, strict=True) for _, keys, values in batches)


def remove_duplicates(context: StepContext, records: Records) -> Records:
    seen: dict[Any, None] = {}
    for record in records:
        try:
            seen[record] = None
        except Exception as error:
            context.add_to_error(error, record)
            raise
    yield from seen


def keys_to_columns(_context: StepContext, records: Records) -> Iterator[Columns]:
    return ((0, keys, [None] * len(keys)) for keys in split_into_chunks(records))


def columns_to_keys(_context: StepContext, batches: Iterator[Columns]) -> Records:
    return chain.from_iterable(keys for _, keys, _ in batches)


def partition_columns(
    context: StepContext, batches: Iterator[Columns], partition_count: int, function: Function
) -> Iterator[PartitionedBatches]:
    for input_index, keys, values in batches:
        state.get_running_task().sample_records(zip(keys, values, strict=True), is_output=True)
        indices = partition_keys(context, keys, partition_count, function)
        buckets: dict[int, tuple[list[Any], list[Any]]] = {each: ([], []) for each in set(indices)}
        for index, key, value in zip(indices, keys, values, strict=True):
            bucket_keys, bucket_values = buckets[index]
            bucket_keys.append(key)
            bucket_values.append(value)
        yield (
            list(buckets),
            encode_batches(((input_index, *each), each) for each in buckets.values()),
        )


def partition_round_robin(
    context: StepContext, records: Records, partition_count: int
) -> Iterator[PartitionedBatches]:
    position = state.get_host().getRoundRobinStart(context.partition, partition_count)
    for chunk in split_into_chunks(records, 4096 * _ROUND_ROBIN_RECORDS):
        state.get_running_task().sample_records(chunk, is_output=True)
        buckets: dict[int, list[Any]] = defaultdict(list)
        for start in range(0, len(chunk), _ROUND_ROBIN_RECORDS):
            position += 1
            buckets[position % partition_count] += chunk[start : start + _ROUND_ROBIN_RECORDS]
        yield list(buckets), encode_batches((bucket, [bucket]) for bucket in buckets.values())


def flatten_buckets(_context: StepContext, buckets: Iterator[list[Any]]) -> Records:
    return chain.from_iterable(buckets)


def combine_values(
    context: StepContext, records: Records, create: Function | None, merge: Function
) -> Records:
    """Folds each key's values. Without `create`, a key's first value is the initial total."""
    totals: dict[Any, Any] = {}
    missing = object()
    for record in records:
        try:
            key, value = record
            if (total := totals.get(key, missing)) is not missing:
                totals[key] = merge(total, value)
            else:
                totals[key] = value if create is None else create(value)
        except Exception as error:
            context.add_to_error(error, record)
            raise
    yield from totals.items()


def _group_inputs(
    context: StepContext, batches: Iterator[Columns], input_count: int
) -> list[Groups]:
    inputs: list[Groups] = [{} for _ in range(input_count)]
    for input_index, keys, values in batches:
        groups = inputs[input_index]
        try:
            for key, value in zip(keys, values, strict=True):
                if (group := groups.get(key)) is None:
                    groups[key] = [value]
                else:
                    group.append(value)
        except Exception as error:
            context.add_to_error(error, key, label="on key")
            raise
    return inputs


def group_values(context: StepContext, batches: Iterator[Columns]) -> Records:
    (groups,) = _group_inputs(context, batches, 1)
    yield from zip(groups, map(ResultIterable, groups.values()), strict=True)


def cogroup_values(context: StepContext, batches: Iterator[Columns], input_count: int) -> Records:
    inputs = _group_inputs(context, batches, input_count)
    for key in dict.fromkeys(chain.from_iterable(inputs)):
        yield key, tuple([ResultIterable(groups.get(key) or []) for groups in inputs])


def join_values(
    context: StepContext, batches: Iterator[Columns], is_left_outer: bool, is_right_outer: bool
) -> Records:
    left, right = _group_inputs(context, batches, 2)
    unmatched = (None,) if is_left_outer else ()
    for key, left_values in left.items():
        right_values = right.get(key, unmatched)
        for left_value in left_values:
            for right_value in right_values:
                yield key, (left_value, right_value)
    if is_right_outer:
        for key, right_values in right.items():
            if key not in left:
                for right_value in right_values:
                    yield key, (None, right_value)


def intersect_keys(context: StepContext, batches: Iterator[Columns]) -> Records:
    left, right = _group_inputs(context, batches, 2)
    yield from filter(right.__contains__, left)


def subtract_keys(context: StepContext, batches: Iterator[Columns]) -> Records:
    left, right = _group_inputs(context, batches, 2)
    for key, values in left.items():
        if key not in right:
            for value in values:
                yield key, value


def sort_pairs(
    context: StepContext, records: Records, key: Function | None, ascending: bool
) -> Records:
    pairs = list(records)
    try:
        keys = [pair[0] for pair in pairs] if key is None else [key(pair[0]) for pair in pairs]
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=not ascending)
    except Exception as error:
        context.add_to_error(error)
        raise
    yield from map(pairs.__getitem__, order)
