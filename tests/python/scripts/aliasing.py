"""An object that a record references twice is still one object after serialization."""

from pyspark import SparkContext

sc = SparkContext("local[2]")
sc.setLogLevel("OFF")


def create_record(key):
    node = {"value": 0}
    return key, ([node], {1: node})


def is_aliased(record):
    by_index, by_id = record[1]
    return by_index[0] is by_id[1]


def yield_one_list(_records):
    row = [0]
    for value in range(8):
        row[0] = value
        yield row


records = sc.range(3).map(create_record)
print(all(map(is_aliased, records.collect())))
for rdd in (sc.parallelize([create_record(0)]), records.partitionBy(2), records.repartition(2)):
    print(rdd.map(is_aliased).collect())
print(records.cache().map(is_aliased).collect())
# The first records are immutable, so the mutable one is found late.
print(
    is_aliased(
        sc.range(3000, numSlices=1).map(lambda n: create_record(n) if n > 2998 else n).collect()[-1]
    )
)
print(sc.parallelize([0], 1).mapPartitions(yield_one_list).collect())
