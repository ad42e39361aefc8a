from pyspark import SparkContext

lines = SparkContext.getOrCreate().parallelize(["to be or", "not to be"], 2)
pairs = lines.flatMap(str.split).map(lambda word: (word, 1))
print(sorted(pairs.reduceByKey(lambda a, b: a + b).collect()))
