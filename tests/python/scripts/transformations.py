import warnings
from decimal import Decimal
from enum import Enum, IntEnum
from fractions import Fraction
from operator import add

from pyspark import SparkContext, TaskContext
from pyspark.rdd import portable_hash

warnings.simplefilter("ignore")
sc = SparkContext("local[2]", "transformations")
sc.setLogLevel("OFF")


def show(label, rdd):
    print(label, rdd.partitioner is not None, rdd.glom().collect())


def lists(rdd):
    return rdd.mapValues(lambda sides: [list(side) for side in sides])


nums = sc.parallelize(range(1, 11), 3)
pets = sc.parallelize([("cat", 1), ("dog", 2), ("cat", 3), ("eel", 4), ("dog", 5), ("cat", 1)], 2)
toys = sc.parallelize([("owl", "x"), ("cat", "y"), ("cat", "z"), ("eel", None)], 3)

show("range", sc.range(10, 0, -3, 3))
show("range(n)", sc.range(3))
show("huge range", sc.range(2**40, 2**40 + 3))
print(sc.range(10**12).take(2))
show("flatMap", nums.flatMap(lambda n: range(n % 3)))
show("flatMapValues", pets.flatMapValues(range))
show("mapPartitions", nums.mapPartitions(lambda part: [sum(part)]))
show("withIndex", nums.mapPartitionsWithIndex(lambda index, part: (index for _ in part)))
show("withSplit", nums.mapPartitionsWithSplit(lambda index, part: [index]))
show("index in coalesce", nums.mapPartitionsWithIndex(lambda index, _: [index]).coalesce(2))
show("partitionId", nums.mapPartitions(lambda _: [TaskContext.get().partitionId()]))
show("keyBy", nums.keyBy(lambda n: -n).keys())
show("zip", nums.zip(nums.map(str)))
show("zipWithIndex", toys.keys().zipWithIndex())
show("zipWithUniqueId", nums.zipWithUniqueId())
show("union", nums + sc.emptyRDD() + toys)
counts = pets.reduceByKey(add)
show("union in place", counts.union(counts))
show("union of one shuffle", nums.distinct().union(sc.emptyRDD()))
unique = nums.distinct()
show("union of a shuffle with itself", unique + unique)
show("cartesian", sc.parallelize([1, 2], 2).cartesian(sc.parallelize("abcd", 2)))
show("coalesce", sc.parallelize(range(7), 5).coalesce(2))
show("repartition", sc.parallelize(range(64), 3).repartition(4))
show("coalesce with a shuffle", nums.coalesce(2, shuffle=True))
show("distinct", pets.distinct(3))
show("groupByKey", pets.groupByKey().mapValues(list))
show("groupBy", nums.groupBy(lambda n: n % 3, 2).mapValues(list))
show("groupByKey in place", counts.groupByKey().mapValues(list))
show("combineByKey", pets.combineByKey(lambda v: [v], lambda a, v: [*a, v], lambda a, b: [a, b]))
show("aggregateByKey", pets.aggregateByKey((0, 0), lambda a, v: (a[0] + v, a[1] + 1), max, 1))
show("foldByKey", pets.foldByKey(10, add))
show("cogroup", lists(pets.cogroup(toys)))
show("groupWith", lists(pets.groupWith(toys, counts)))
for join in ("join", "leftOuterJoin", "rightOuterJoin", "fullOuterJoin"):
    show(join, getattr(pets, join)(toys, 1))
show("join in place", counts.join(counts.mapValues(str)))
show("join of longer records", sc.parallelize([[1, 2, 3]]).join(sc.parallelize([(1, 4, 5)]), 1))
show("join with nothing", pets.leftOuterJoin(sc.emptyRDD()))
show("subtract", pets.subtract(sc.parallelize([("dog", 2)])))
show("subtractByKey", pets.subtractByKey(toys))
show("intersection", nums.intersection(sc.parallelize([2, 2, 9, 30])))
show("sortByKey", pets.sortByKey(False))
show("sortByKey into one", pets.sortByKey(numPartitions=1))
show("sortByKey of nothing", pets.filter(lambda _: False).sortByKey())
show("sortBy", pets.sortBy(lambda pair: -pair[1], numPartitions=3))
show("sort within", pets.repartitionAndSortWithinPartitions(2, ascending=False, keyfunc=len))
show("no partitions", sc.emptyRDD().reduceByKey(add))
print(sorted(nums.sample(True, 25, 3).countByValue().items()))
show("sampleByKey", pets.sampleByKey(True, {"cat": 2, "dog": 0, "eel": 1}, 5))
print(nums.takeSample(True, 14, 9), nums.takeSample(False, 0))


class Size(IntEnum):
    LARGE = 2**40


class Suit(Enum):
    CLUBS = 1


keys = ["", "\ud800", "a" * 16, 5e-324, -(2**200), 1e300, ((), (None, b"x")), Size.LARGE]
keys += [Suit.CLUBS, Fraction(-1, 3), Decimal("1.1"), Decimal("Infinity"), 3 + 0j]
print(sc.parallelize(keys).map(portable_hash).collect())

loop = [1]
loop.append(loop)
odd = [bytearray(b"a"), {1: {2}}, range(2), 2j, b"\xff", "\ud800"]
print(ascii(sc.parallelize([(1, each) for each in odd]).partitionBy(2).values().collect()))
print(sc.parallelize([(1, loop)]).partitionBy(2).cache().collect())
