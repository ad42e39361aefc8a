from pyspark import SparkContext

sc = SparkContext("local[2]")
sc.setLogLevel("OFF")


def read_twice(partition):
    return [(sum(partition), len(list(partition)))]


numbers = sc.parallelize(range(1, 7))
listed = sc.parallelize([1, 2, 3, 4, 5, 6])
for label, rdd in [
    ("range", numbers),
    ("list", listed),
    ("mapped range", numbers.map(abs)),
    ("cached range", sc.range(1, 7).cache()),
    ("coalesced range", numbers.coalesce(1)),
    ("range in a union", numbers.union(numbers)),
    ("returned list", listed.mapPartitions(sorted)),
    ("returned set", listed.mapPartitions(set)),
    ("returned iterator", numbers.mapPartitions(iter)),
    ("returned as it came", numbers.mapPartitions(lambda partition: partition)),
    ("cached list", listed.mapPartitions(sorted).cache()),
]:
    print(label, rdd.mapPartitions(read_twice).collect(), sc.runJob(rdd, read_twice))

print(sc.range(9, 0, -2, 3).mapPartitionsWithIndex(lambda index, part: [(index, part)]).collect())
print(dict(listed.mapPartitions(lambda part: dict.fromkeys(part, 9)).countByValue()))
sizes = sc.accumulator(0)
numbers.foreachPartition(lambda partition: sizes.add(len(partition)))
print(sizes.value)
