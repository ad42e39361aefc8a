"""Scripts see the values of a 64-bit interpreter."""

import csv
import gzip
import itertools
import sys
from collections import namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from sys import maxsize
from zoneinfo import ZoneInfo

from pyspark import SparkContext

sc = SparkContext("local[2]")
sc.setLogLevel("OFF")

timestamps = sc.parallelize([1700000000123, 1700000000001], 2)
print(maxsize, sys.hash_info.width, timestamps.fold(sys.maxsize, min))
print(timestamps.take(10**10), timestamps.top(sys.maxsize))
print(timestamps.map(lambda _: sys.maxsize).collect())
csv.field_size_limit(sys.maxsize)
print(list(itertools.islice("ab", sys.maxsize)), gzip.decompress(gzip.compress(b"text")))


@dataclass(frozen=True)
class Point:
    x: int
    label: str


class Color(Enum):
    RED = 1


class Name:
    """It equals a string, so it must find that string in a dict."""

    def __init__(self, text):
        self.text = text

    def __eq__(self, other):
        return self.text == getattr(other, "text", other)

    def __hash__(self):
        return hash(self.text)


class CachedName(Name):
    cached_hash = None

    def __hash__(self):
        if self.cached_hash is None:
            self.cached_hash = hash(self.text)
        return self.cached_hash


paris = ZoneInfo("Europe/Paris")
values = [
    *(-1, 2**31 + 4, 2**61, -(10**30), True, 0.1, -2.75, float("inf"), 1 + 2j),
    *(Fraction(1, 3), Decimal("0.1"), "", "a", "é", "€", "😀", "\ud800", b"\0"),
    *((), (1, "a"), ((1, 2), 3.5), namedtuple("Pair", "x y")(1, "a"), frozenset("abc")),
    *(date(2024, 2, 29), datetime(2024, 2, 29, 1, 2, 3), time(1, 2, 3), timedelta(-1, 5)),
    *(datetime(2024, 7, 1, tzinfo=UTC), datetime(2024, 7, 1, 2, tzinfo=paris)),
    *(Point(1, "a"), Color.RED, Name("a")),
]
print(sc.parallelize(values).map(hash).collect())
indexed = sc.parallelize([(key, index) for index, key in enumerate(values)], 1)
print(indexed.partitionBy(5).values().glom().collect())
print(indexed.partitionBy(3, hash).values().glom().collect())

first, second = CachedName("a"), CachedName("a")
hash(first)
print({"a": 1}[Name("a")], {first: 2}[second], {0.5: 3}[Fraction(1, 2)], {2**40: 4}[Decimal(2**40)])
print(timestamps.map(lambda ms: datetime.fromtimestamp(ms / 1000, paris).hour).collect())
