"""Random samples. With a seed they select the same records as PySpark."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from .. import state
from ..diagnostics import StepContext
from ..pipeline import Records, create_step
from .plan import append_steps

if TYPE_CHECKING:
    from ...rdd import RDD

_DISCARDED_DRAWS = 10
# From this mean on, a Poisson variate is drawn from exponential arrival times.
_MIN_LARGE_MEAN = 20
# The probability that `takeSample` draws too few records, and has to sample again.
_UNDERSAMPLING_PROBABILITY = 0.00005


def sample_records(
    rdd: RDD, withReplacement: bool, fraction: float, seed: int | None = None
) -> RDD:
    if not fraction >= 0:
        raise ValueError("Fraction must be nonnegative.")
    step = create_step(_sample_partition, withReplacement, lambda _: fraction, _resolve_seed(seed))
    return append_steps(rdd, step, keeps_partitioner=True)


def sample_by_key(
    rdd: RDD, withReplacement: bool, fractions: Mapping[Any, float], seed: int | None = None
) -> RDD:
    for fraction in fractions.values():
        assert fraction >= 0.0, f"Negative fraction value: {fraction}"
    step = create_step(
        _sample_partition, withReplacement, lambda pair: fractions[pair[0]], _resolve_seed(seed)
    )
    return append_steps(rdd, step, keeps_partitioner=True)


def split_randomly(rdd: RDD, weights: Sequence[float], seed: int | None = None) -> list[RDD]:
    if not all(weight >= 0 for weight in weights):
        raise ValueError("Weights must be nonnegative")
    total = float(sum(weights))
    if not total > 0:
        raise ValueError("Sum of weights must be positive")
    seed = _resolve_seed(seed)
    bounds = accumulate((weight / total for weight in weights), initial=0.0)
    return [
        append_steps(rdd, create_step(_sample_range, low, high, seed), keeps_partitioner=True)
        for low, high in pairwise(bounds)
    ]


def take_sample(rdd: RDD, withReplacement: bool, num: int, seed: int | None = None) -> list[Any]:
    if num < 0:
        raise ValueError("Sample size cannot be negative.")
    record_count = rdd.count() if num else 0
    if record_count == 0:
        return []
    seed = _resolve_seed(seed)
    rng = random.Random(seed)
    if num >= record_count and not withReplacement:
        records = rdd.collect()
    else:
        fraction = _compute_fraction(num, record_count, withReplacement)
        while len(records := rdd.sample(withReplacement, fraction, seed).collect()) < num:
            seed = rng.randint(0, 2**63 - 1)
    rng.shuffle(records)
    return records[:num]


def _resolve_seed(seed: int | None) -> int:
    return state.get_host().generateSeed() if seed is None else seed


def _compute_fraction(sample_size: int, record_count: int, with_replacement: bool) -> float:
    """Returns a fraction that very probably yields at least `sample_size` records."""
    ratio = sample_size / record_count
    if with_replacement:
        return ratio + (9 if sample_size < 12 else 5) * math.sqrt(ratio / record_count)
    margin = -math.log(_UNDERSAMPLING_PROBABILITY) / record_count
    return min(1, ratio + margin + math.sqrt(margin * margin + 2 * margin * ratio))


def _create_rng(context: StepContext, seed: int) -> random.Random:
    rng = random.Random(seed ^ context.partition)
    for _ in range(_DISCARDED_DRAWS):
        rng.randint(0, 1)
    return rng


def _draw_poisson(rng: random.Random, mean: float) -> int:
    count = 0
    if mean < _MIN_LARGE_MEAN:
        product, threshold = rng.random(), math.exp(-mean)
        while product > threshold:
            count, product = count + 1, product * rng.random()
    else:
        arrival_time = rng.expovariate(mean)
        while arrival_time < 1:
            count, arrival_time = count + 1, arrival_time + rng.expovariate(mean)
    return count


def _sample_partition(
    context: StepContext,
    records: Records,
    with_replacement: bool,
    get_fraction: Callable[[Any], float],
    seed: int,
) -> Records:
    rng = _create_rng(context, seed)
    for record in records:
        try:
            fraction = get_fraction(record)
        except Exception as error:
            context.add_to_error(error, record)
            raise
        if with_replacement:
            yield from [record] * _draw_poisson(rng, fraction)
        elif rng.random() < fraction:
            yield record


def _sample_range(
    context: StepContext, records: Records, low: float, high: float, seed: int
) -> Records:
    draw = _create_rng(context, seed).random
    return (record for record in records if low <= draw() < high)
