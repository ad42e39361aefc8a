import decimal
import random

from pyspark import SparkContext

sc = SparkContext("local[2]")
sc.setLogLevel("OFF")


def seeded_draws(index, records):
    random.seed(index)
    return (random.random() for _ in records)


def count_equal(pairs):
    return pairs.filter(lambda pair: pair[0] == pair[1]).count()


seeded = sc.range(5000).mapPartitionsWithIndex(seeded_draws)
unseeded = sc.range(5000).map(lambda _: random.random())
# The unseeded go first, as Spark reuses its workers with the seeds that they were left.
print(count_equal(unseeded.zip(unseeded)), count_equal(seeded.zip(seeded)))
print(seeded.zip(seeded).values().collect() == seeded.collect())


def third(digits):
    with_default = decimal.Decimal(1) / 3
    decimal.getcontext().prec = digits
    return str(with_default)


decimal.getcontext().prec = 3
print(sc.parallelize([9], 1).map(third).collect(), decimal.Decimal(1) / 3)
