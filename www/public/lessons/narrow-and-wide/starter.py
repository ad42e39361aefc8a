from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    page, status = line.split()
    return page, int(status)


requests = sc.textFile("requests.txt", 4).map(parse)

# Three shuffles, where one would do.
spread = requests.repartition(4)
counts = spread.map(lambda request: (request, 1)).reduceByKey(add)
errors = counts.filter(lambda pair: pair[0][1] >= 500)
by_page = errors.map(lambda pair: (pair[0][0], pair[1])).reduceByKey(add)

for page, count in sorted(by_page.collect()):
    print(page, count)
