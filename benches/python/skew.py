"""A join with one hot key, which is salted to spread it."""

import sys
from operator import add

from pyspark import SparkContext

SALTS = 8


def parse(line):
    key, value = line.split()
    return int(key), int(value)


with SparkContext() as sc:
    orders, customers = (sc.textFile(path).map(parse) for path in sys.argv[1:])
    hot, _ = orders.mapValues(lambda _: 1).reduceByKey(add).max(lambda pair: pair[1])
    orders = orders.map(lambda pair: ((pair[0], pair[1] % SALTS if pair[0] == hot else 0), pair[1]))
    customers = customers.flatMap(
        lambda pair: [((pair[0], salt), pair[1]) for salt in range(SALTS if pair[0] == hot else 1)]
    )
    by_rate = orders.join(customers, SALTS).map(lambda pair: (pair[1][1], pair[1][0]))
    print(sorted(by_rate.reduceByKey(add).collect()))
