from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    station, degrees = line.split()
    return station, int(degrees)


readings = sc.textFile("readings.txt", 4).map(parse)

# Sums and counts can be added in any order, which means cannot.
totals = readings.mapValues(lambda degrees: (degrees, 1)).reduceByKey(
    lambda a, b: (a[0] + b[0], a[1] + b[1])
)
means = totals.mapValues(lambda total: total[0] / total[1])

for station, mean in sorted(means.collect()):
    print(f"{station} {mean:.2f}")
