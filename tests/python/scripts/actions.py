import os
import tempfile
from operator import add, sub

import pyspark
from pyspark import AccumulatorParam, SparkConf, SparkFiles, StorageLevel
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[2]").config("a.b", True).appName("actions").getOrCreate()
sc = spark.sparkContext
sc.setLogLevel("OFF")


def attempt(label, action):
    try:
        print(label, action())
    except Exception as error:
        print(label, type(error).__name__, error if isinstance(error, ValueError) else "")


print(sc, sc.appName, sc.getConf().get("a.b"), SparkSession.builder.getOrCreate() is spark)
conf = SparkConf(False).setAll([("b", 1), ("a", "x")]).setIfMissing("a", "y")
print(conf.get("b"), conf.get("c", "none"), conf.contains("a"), sorted(conf.getAll()))
print(pyspark.__version__, StorageLevel.OFF_HEAP, repr(StorageLevel.DISK_ONLY_2))

nums = sc.parallelize([7, 3, 9, 1, 8, 2, 9, 4], 3)
pets = sc.parallelize([("cat", 1), ("dog", 2), ("cat", 3)], 2)
nothing = nums.filter(lambda _: False)
print(nums.context is sc, nums.id() == nums.id(), type(nums.toDebugString()), nums.name())
print(nums.max(), nums.min(), nums.max(key=lambda n: n % 4), nums.min(key=lambda n: n % 2))
print(nums.top(3), nums.top(3, key=lambda n: n % 3), nums.takeOrdered(3, key=lambda n: n % 2))
print(nums.take(0), nums.take(5), nums.take(50), nums.isEmpty(), nums.takeOrdered(0))
print(list(nums.toLocalIterator()), sc.runJob(nums, lambda part: [max(part)], [2, 0]))
print(nums.countByValue(), pets.countByKey(), pets.reduceByKeyLocally(add), pets.collectAsMap())
print(pets.lookup("cat"), pets.sortByKey().lookup("dog"), pets.partitionBy(3).lookup("owl"))
print(nums.countApprox(9000), nums.sumApprox(9000), nums.meanApprox(9000))
print(nums.countApproxDistinct())
many = sc.parallelize(range(40), 16)
print([many.treeReduce(sub, depth) for depth in (1, 2, 3)], many.treeAggregate(1, add, sub))
print(sc.emptyRDD().treeAggregate(5, add, add), sc.emptyRDD().fold(5, add), sc.emptyRDD().count())

tenths = sc.parallelize([n / 10 for n in range(50)] + [None, float("nan")], 4)
for sizes in [(50, 50), (200, 3), (3, 200)]:
    parts = [sc.parallelize([1 / (n + size) for n in range(size)], 1) for size in sizes]
    print(sc.union(parts).stats(), sc.union(parts).sampleVariance())
print(nums.stats().asDict(), nums.variance(), nums.sampleStdev(), nothing.stats())
print(tenths.histogram(7), tenths.histogram((0, 0.1, 0.2, 0.3, 0.4)), nums.histogram(1))
for buckets in (0, [], [1], [2, 1], [1, 1, 2], [1, None], "ab"):
    attempt(buckets, lambda buckets=buckets: nums.histogram(buckets))
attempt("histogram", lambda: nothing.histogram(2))
attempt("treeReduce", lambda: nothing.treeReduce(add))
attempt("depth", lambda: nums.treeReduce(add, 0))
attempt("zip", lambda: nums.zip(pets))
attempt("zip", lambda: nums.zip(nothing).collect())
attempt("sample", lambda: nums.sample(False, -1))
attempt("takeSample", lambda: nums.takeSample(False, -1))
attempt("randomSplit", lambda: nums.randomSplit([0, 0]))
attempt("checkpoint", nums.checkpoint)
attempt("plus", lambda: nums + 1)

local = nums.map(lambda n: -n)
local.localCheckpoint()
print(local.isCheckpointed(), local.sum(), local.isCheckpointed(), local.isLocallyCheckpointed())
print(local.collect(), local.isCheckpointed(), local.getCheckpointFile(), local.is_cached)


class Together(AccumulatorParam):
    def zero(self, value):
        return set()

    def addInPlace(self, value1, value2):
        value1 |= value2
        return value1


seen = sc.accumulator({0}, Together())
nums.foreach(lambda n: seen.add({n}))
total = sc.accumulator(0)


def add_lazily(part):
    total.add(sum(part))
    yield


nums.foreachPartition(add_lazily)
print(sorted(seen.value), total)

table = {"cat": "meow"}
sounds = sc.broadcast(table)
table["dog"] = "woof"
print(sounds.value, pets.keys().map(lambda pet: sounds.value.get(pet)).collect())
sounds.unpersist()
print(pets.map(lambda _: len(sounds.value)).collect())
sounds.destroy()
attempt("destroyed", pets.map(lambda _: sounds.value).collect)

RATE = 2


class Price:
    made = 0

    def __init__(self, amount):
        Price.made += 1
        self.amount = amount

    def total(self):
        return self.amount * RATE


print(nums.map(lambda n: Price(n).total()).collect(), Price.made)
RATE = 3
print(Price(1).total(), Price.made)

with tempfile.TemporaryDirectory() as folder:
    pets.saveAsPickleFile(os.path.join(folder, "pets"), 2)
    print(sorted(sc.pickleFile(os.path.join(folder, "pets"), 3).collect()))
    path = os.path.join(folder, "odd.txt")
    with open(path, "wb") as file:
        file.write(b"a\r\nb\rc\x0bd\xff\xe2\x80\xa8e")
    print(ascii(sc.textFile(f"file://{path}").collect()), sc.binaryFiles(path).values().collect())
    sc.addFile(path)
    print(nums.map(lambda _: os.path.getsize(SparkFiles.get("odd.txt"))).first())

spark.stop()
with pyspark.SparkContext(conf=SparkConf().set("spark.default.parallelism", 5)) as sc:
    pairs = sc.parallelize([(1, 2)], 2)
    widths = [sc.range(9), pairs.groupByKey(), pairs.join(pairs), pairs.distinct()]
    print([rdd.getNumPartitions() for rdd in widths])
