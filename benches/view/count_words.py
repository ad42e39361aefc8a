from operator import add

from pyspark import SparkContext

PARTITIONS = 1

lines = SparkContext.getOrCreate().textFile("input.txt", PARTITIONS)
pairs = lines.flatMap(lambda line: line.split(" ")).map(lambda word: (word, 1))
for word, count in pairs.reduceByKey(add, PARTITIONS).collect():
    print(word, count)
