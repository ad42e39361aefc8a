from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    fruit, sold = line.split()
    return fruit, int(sold)


# The file is small, so one partition seemed enough.
sales = sc.textFile("sales.txt", 1).map(parse)

for fruit, sold in sorted(sales.reduceByKey(add, 2).collect()):
    print(fruit, sold)
