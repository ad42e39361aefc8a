"""Sums by key, over lines that hold the parts of a key and then of a value, with tabs between."""

import sys
from operator import add
from zlib import crc32

from pyspark import SparkContext

path, shape, partitions = sys.argv[1:]


def add_orders(a, b):
    return {"amount": a["amount"] + b["amount"], "orders": a["orders"] + b["orders"]}


def parse(line):
    parts = line.split("\t")
    if shape == "tuple keys":
        return (parts[0], int(parts[1])), int(parts[2])
    if shape == "object values":
        return int(parts[0]), {"amount": int(parts[1]), "orders": int(parts[2])}
    return parts[0] if "strings" in shape else int(parts[0]), int(parts[1])


with SparkContext() as sc:
    pairs = sc.textFile(path, int(partitions)).map(parse)
    sums = pairs.reduceByKey(add_orders if shape == "object values" else add, int(partitions))
    print(sums.map(lambda pair: crc32(ascii(pair).encode())).sum())
