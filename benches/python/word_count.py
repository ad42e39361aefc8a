import sys
from operator import add

from pyspark import SparkContext

with SparkContext() as sc:
    words = sc.textFile(sys.argv[1]).flatMap(lambda line: line.lower().split())
    counts = words.map(lambda word: (word, 1)).reduceByKey(add)
    print(counts.count(), counts.takeOrdered(10, lambda pair: (-pair[1], pair[0])))
