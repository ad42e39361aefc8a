from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()

# input.txt is the sample text, or your own file.
lines = sc.textFile("input.txt", 4)
words = lines.flatMap(lambda line: line.split())
pairs = words.map(lambda word: (word, 1))
counts = pairs.reduceByKey(add)

top = counts.top(20, key=lambda pair: pair[::-1])
for word, count in top:
    print(word, count)
