from __future__ import annotations

import copy
import math
from collections.abc import Iterable


class StatCounter:
    """Count, mean and variance in one pass, by Welford's method."""

    def __init__(self, values: Iterable[float] | None = None) -> None:
        self.n = 0
        self.mu = 0.0
        self.m2 = 0.0
        self.maxValue = -math.inf
        self.minValue = math.inf
        for value in values or ():
            self.merge(value)

    def merge(self, value: float) -> StatCounter:
        delta = value - self.mu
        self.n += 1
        self.mu += delta / self.n
        self.m2 += delta * (value - self.mu)
        self._update_extremes(value, value)
        return self

    def mergeStats(self, other: StatCounter) -> StatCounter:
        if self.n == 0:
            vars(self).update(vars(other))
        elif other.n > 0:
            delta, total = other.mu - self.mu, self.n + other.n
            self.m2 += other.m2 + delta * delta * self.n * other.n / total
            # Starting from the mean of a much larger counter minimizes rounding error.
            if other.n * 10 < self.n:
                self.mu += delta * other.n / total
            elif self.n * 10 < other.n:
                self.mu = other.mu - delta * self.n / total
            else:
                self.mu = (self.mu * self.n + other.mu * other.n) / total
            self.n = total
            self._update_extremes(other.minValue, other.maxValue)
        return self

    def _update_extremes(self, low: float, high: float) -> None:
        self.minValue = min(self.minValue, low)
        self.maxValue = max(self.maxValue, high)

    def copy(self) -> StatCounter:
        return copy.copy(self)

    def count(self) -> int:
        return self.n

    def mean(self) -> float:
        return self.mu

    def sum(self) -> float:
        return self.n * self.mu

    def min(self) -> float:
        return self.minValue

    def max(self) -> float:
        return self.maxValue

    def variance(self) -> float:
        return self.m2 / self.n if self.n > 0 else math.nan

    def sampleVariance(self) -> float:
        return self.m2 / (self.n - 1) if self.n > 1 else math.nan

    def stdev(self) -> float:
        return math.sqrt(self.variance())

    def sampleStdev(self) -> float:
        return math.sqrt(self.sampleVariance())

    def asDict(self, sample: bool = False) -> dict[str, float]:
        # In PySpark, `sample=False` gives the sample figures.
        return {
            "count": self.count(),
            "mean": self.mean(),
            "sum": self.sum(),
            "min": self.min(),
            "max": self.max(),
            "stdev": self.stdev() if sample else self.sampleStdev(),
            "variance": self.variance() if sample else self.sampleVariance(),
        }

    def __repr__(self) -> str:
        return (
            f"(count: {self.n}, mean: {self.mu}, stdev: {self.stdev()}, "
            f"max: {self.maxValue}, min: {self.minValue})"
        )
