from pyspark import SparkContext

sc = SparkContext("local[2]")
sc.setLogLevel("OFF")

# The map side of a shuffle is pickled at once, and its reduce side with whatever comes next.
bonus = 1
ones = sc.parallelize([("a", 1)] * 4, 2)
reduced = ones.reduceByKey(lambda a, b: a + b + bonus)
folded = ones.foldByKey(0, lambda a, b: a + b + bonus)
cached = ones.reduceByKey(lambda a, b: a + b + bonus).cache()
bonus = 100
print(reduced.collect(), folded.collect(), cached.collect())
bonus = 1000
print(reduced.collect(), reduced.values().collect(), cached.values().collect())

sign = 1
pairs = sc.parallelize([(n, n) for n in range(8)], 2)
in_order = pairs.sortByKey(keyfunc=lambda key: sign * key)
within = pairs.repartitionAndSortWithinPartitions(2, keyfunc=lambda key: sign * key)
sign = -1
print(in_order.keys().collect(), within.keys().collect())
