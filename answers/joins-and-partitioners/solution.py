from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse_customer(line):
    customer, region = line.split()
    return int(customer), region


def parse_order(line):
    customer, cents = line.split()
    return int(customer), int(cents)


regions = sc.textFile("customers.txt", 2).map(parse_customer).partitionBy(4)
regions = regions.mapValues(str.upper)

spent = sc.textFile("orders.txt", 4).map(parse_order).reduceByKey(add, 4)
spent = spent.mapValues(lambda cents: cents / 100)

# Both sides still have the same partitioner, so this is narrow.
joined = regions.join(spent, 4)

for customer, (region, total) in joined.top(5, key=lambda pair: pair[1][1]):
    print(f"{customer} {region} {total:.2f}")
