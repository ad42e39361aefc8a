import sys
from operator import add

from pyspark import SparkContext


def shares(targets, rank):
    return ((target, rank / len(targets)) for target in targets)


with SparkContext() as sc:
    edges = sc.textFile(sys.argv[1]).map(lambda line: tuple(line.split()))
    links = edges.distinct().groupByKey().cache()
    ranks = links.mapValues(lambda _: 1.0)
    for _ in range(10):
        received = links.join(ranks).values().flatMap(lambda value: shares(*value))
        # A fixed count keeps the ranks beside the links, and the partitions from growing.
        totals = received.reduceByKey(add, links.getNumPartitions())
        ranks = totals.mapValues(lambda total: 0.15 + 0.85 * total)
    for page, rank in ranks.takeOrdered(10, lambda pair: -pair[1]):
        print(f"{page} {rank:.5f}")
