import sys

from pyspark import SparkContext


def parse(line):
    key, value = line.split()
    return int(key), int(value)


with SparkContext() as sc:
    orders, customers = (sc.textFile(path).map(parse) for path in sys.argv[1:])
    print(orders.join(customers).map(lambda pair: pair[1][0] * pair[1][1]).sum())
