"""Statistics. The approximate actions are exact, as no job is ended by a timeout."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import partial, reduce
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

from ...statcounter import StatCounter
from ..pipeline import Records
from .actions import reduce_partitions, require_results

if TYPE_CHECKING:
    from ...rdd import RDD


class BoundedFloat(float):
    confidence: float
    low: float
    high: float

    @classmethod
    def from_exact(cls, value: float) -> BoundedFloat:
        bounded = cls(value)
        bounded.confidence, bounded.low, bounded.high = 1.0, float(value), float(value)
        return bounded


def compute_stats(rdd: RDD) -> StatCounter:
    counters = require_results(reduce_partitions(rdd, StatCounter))
    return reduce(StatCounter.mergeStats, counters, StatCounter())


def compute_mean(rdd: RDD) -> float:
    return rdd.stats().mean()


def compute_variance(rdd: RDD) -> float:
    return rdd.stats().variance()


def compute_stdev(rdd: RDD) -> float:
    return rdd.stats().stdev()


def compute_sample_variance(rdd: RDD) -> float:
    return rdd.stats().sampleVariance()


def compute_sample_stdev(rdd: RDD) -> float:
    return rdd.stats().sampleStdev()


def estimate_count(rdd: RDD, timeout: int, confidence: float = 0.95) -> int:
    return rdd.count()


def estimate_sum(rdd: RDD, timeout: int, confidence: float = 0.95) -> BoundedFloat:
    return BoundedFloat.from_exact(rdd.sum())


def estimate_mean(rdd: RDD, timeout: int, confidence: float = 0.95) -> BoundedFloat:
    return BoundedFloat.from_exact(rdd.mean())


def estimate_distinct_count(rdd: RDD, relativeSD: float = 0.05) -> int:
    if relativeSD < 0.000017:
        raise ValueError("relativeSD should be greater than 0.000017")
    return len(set().union(*reduce_partitions(rdd, set)))


def compute_histogram(rdd: RDD, buckets: int | Sequence[Any]) -> tuple[Sequence[Any], list[int]]:
    values = rdd.filter(_is_comparable)
    if isinstance(buckets, int):
        edges = _compute_uniform_edges(values, buckets)
    elif isinstance(buckets, list | tuple):
        edges = _validate_edges(buckets)
    else:
        raise TypeError("buckets should be a list or tuple or number(int or long)")
    counts = reduce_partitions(values, partial(_count_buckets, edges))
    return edges, [sum(each[bucket] for each in counts) for bucket in range(len(edges) - 1)]


def _compute_uniform_edges(rdd: RDD, bucket_count: int) -> Sequence[Any]:
    if bucket_count < 1:
        raise ValueError("number of buckets must be >= 1")
    extremes = require_results(list(chain.from_iterable(reduce_partitions(rdd, _find_extremes))))
    low, high = min(extremes), max(extremes)
    if low == high or bucket_count == 1:
        return [low, high]
    try:
        width = (high - low) / bucket_count
    except TypeError:
        raise TypeError("Can not generate buckets with non-number in RDD") from None
    if math.isinf(width):
        raise ValueError("Can not generate buckets with infinite value")
    if int(width) * bucket_count == high - low:
        width = int(width)
    return [*(bucket * width + low for bucket in range(bucket_count)), high]


def _find_extremes(records: Records) -> list[Any]:
    values = list(records)
    return [min(values), max(values)] if values else []


def _is_comparable(value: Any) -> bool:
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _validate_edges(edges: Sequence[Any]) -> Sequence[Any]:
    if len(edges) < 2:
        raise ValueError("buckets should have more than one value")
    if not all(map(_is_comparable, edges)):
        raise ValueError("can not have None or NaN in buckets")
    if any(low > high for low, high in pairwise(edges)):
        raise ValueError("buckets should be sorted")
    if len(set(edges)) < len(edges):
        raise ValueError("buckets should not contain duplicated values")
    return edges


def _get_uniform_width(edges: Sequence[Any]) -> Any:
    """PySpark finds a uniform bucket by division, which can round a value on an edge either way."""
    try:
        widths = [high - low for low, high in pairwise(edges)]
        is_uniform = max(widths) - min(widths) < 1e-10
    except TypeError:
        return None
    return (edges[-1] - edges[0]) / len(widths) if is_uniform else None


def _count_buckets(edges: Sequence[Any], records: Records) -> list[int]:
    counts = [0] * (len(edges) - 1)
    low, high, width = edges[0], edges[-1], _get_uniform_width(edges)
    for value in records:
        if low <= value <= high:
            bucket = int((value - low) / width) if width else bisect_right(edges, value) - 1
            counts[min(bucket, len(counts) - 1)] += 1
    return counts
