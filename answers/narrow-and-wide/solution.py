from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    page, status = line.split()
    return page, int(status)


requests = sc.textFile("requests.txt", 4).map(parse)

errors = requests.filter(lambda request: request[1] >= 500)
by_page = errors.map(lambda request: (request[0], 1)).reduceByKey(add)

for page, count in sorted(by_page.collect()):
    print(page, count)
