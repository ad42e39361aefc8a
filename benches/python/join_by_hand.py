"""A reduce-side join, from a union and groupByKey."""

import sys

from pyspark import SparkContext


def tagged(side):
    def parse(line):
        key, value = line.split()
        return int(key), (side, int(value))

    return parse


def products(values):
    amounts = [value for side, value in values if side == "order"]
    rates = [value for side, value in values if side == "customer"]
    return [amount * rate for amount in amounts for rate in rates]


with SparkContext() as sc:
    orders = sc.textFile(sys.argv[1]).map(tagged("order"))
    customers = sc.textFile(sys.argv[2]).map(tagged("customer"))
    print(orders.union(customers).groupByKey().flatMapValues(products).values().sum())
