import re
import sys
from operator import add

from pyspark import SparkContext

ENTRY = re.compile(r'(\S+) \S+ \S+ \[([^\]]+)\] "(\S+) (\S+) \S+" (\d{3}) (\d+)')


def parse(line):
    host, when, _method, path, status, size = ENTRY.match(line).groups()
    return host, when[:11], path, int(status), int(size)


with SparkContext() as sc:
    entries = sc.textFile(sys.argv[1]).map(parse).cache()
    print(entries.map(lambda entry: entry[4]).sum())
    print(sorted(entries.map(lambda entry: (entry[3], 1)).reduceByKey(add).collect()))
    missing = entries.filter(lambda entry: entry[3] == 404).map(lambda entry: (entry[2], 1))
    print(missing.reduceByKey(add).takeOrdered(10, lambda pair: (-pair[1], pair[0])))
    visits = entries.map(lambda entry: (entry[1], entry[0])).distinct()
    print(sorted(visits.countByKey().items()))
