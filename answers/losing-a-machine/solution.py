from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    fields = line.split()
    # As a record, a broken line counts once however often its task runs.
    return (fields[1] if len(fields) == 2 else "broken"), 1


counts = sc.textFile("log.txt", 8).map(parse).reduceByKey(add, 4)

for level, count in sorted(counts.collect()):
    print(level, count)
