from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    fruit, sold = line.split()
    return fruit, int(sold)


# Small tasks show the straggler up early, and are quick to do again.
sales = sc.textFile("sales.txt", 16).map(parse)

for fruit, sold in sorted(sales.reduceByKey(add, 2).collect()):
    print(fruit, sold)
