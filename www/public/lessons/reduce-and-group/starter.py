from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    station, degrees = line.split()
    return station, int(degrees)


readings = sc.textFile("readings.txt", 4).map(parse)

# Every reading crosses the shuffle. Send less.
grouped = readings.groupByKey()
means = grouped.mapValues(lambda degrees: sum(degrees) / len(degrees))

for station, mean in sorted(means.collect()):
    print(f"{station} {mean:.2f}")
