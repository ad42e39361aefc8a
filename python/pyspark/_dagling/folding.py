"""The steps that fold a partition into partial results.

Under a sweep's "split" partitioning, the first record, or the first value of each key, is folded
into a separate partial result. An associative reducer with a neutral zero gives the same answer.
"""

from __future__ import annotations

from copy import deepcopy
from itertools import islice
from typing import Any

from . import state
from .diagnostics import StepContext
from .narrow_steps import fold_records
from .pipeline import Function, Records, Step, create_step
from .shuffle_steps import combine_values


def create_fold_step(function: Function, *zero: Any) -> Step:
    return create_step(_fold_split if _is_input_split() else fold_records, function, *zero)


def create_combine_step(create: Function | None, add: Function) -> Step:
    return create_step(_combine_split if _is_input_split() else combine_values, create, add)


def _is_input_split() -> bool:
    return state.get_application().get_host_at(state.get_call_site()).splitsReducerInput()


def _fold_split(context: StepContext, records: Records, function: Function, *zero: Any) -> Records:
    yield from fold_records(context, islice(records, 1), function, *deepcopy(zero))
    yield from fold_records(context, records, function, *zero)


def _combine_split(
    context: StepContext, records: Records, create: Function | None, add: Function
) -> Records:
    first_values: dict[Any, Any] = {}
    other_pairs = []
    for key, value in records:
        if key in first_values:
            other_pairs.append((key, value))
        else:
            first_values[key] = value
    yield from combine_values(context, iter(first_values.items()), create, add)
    yield from combine_values(context, iter(other_pairs), create, add)
