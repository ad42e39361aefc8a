"""Pointwise mutual information of the words that share a line, by the pairs method."""

import sys
from itertools import combinations
from math import log10
from operator import add

from pyspark import SparkContext

with SparkContext() as sc:
    lines = sc.textFile(sys.argv[1]).map(lambda line: sorted(set(line.split()))).cache()
    total = lines.count()
    words = lines.flatMap(lambda words: words).map(lambda word: (word, 1)).reduceByKey(add)
    counts = sc.broadcast(words.collectAsMap())

    def pmi(entry):
        (a, b), together = entry
        return round(log10(together * total / (counts.value[a] * counts.value[b])), 6), a, b

    pairs = lines.flatMap(lambda words: combinations(words, 2)).map(lambda pair: (pair, 1))
    print(total, pairs.reduceByKey(add).filter(lambda entry: entry[1] >= 2).map(pmi).top(10))
