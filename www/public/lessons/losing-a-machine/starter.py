from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()
broken = sc.accumulator(0)


def parse(line):
    fields = line.split()
    if len(fields) != 2:
        broken.add(1)
        return []
    return [(fields[1], 1)]


counts = sc.textFile("log.txt", 8).flatMap(parse).reduceByKey(add, 4)

for level, count in sorted(counts.collect()):
    print(level, count)
print("broken", broken.value)
