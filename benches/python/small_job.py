"""Prints the answer of a small job, and then its median time in milliseconds once warm."""

import time
from operator import add

from pyspark import SparkContext

WARM_UPS, ROUNDS = 10, 31

with SparkContext() as sc:
    times = []
    for _ in range(WARM_UPS + ROUNDS):
        start = time.perf_counter()
        answer = sc.parallelize(range(100), 2).map(lambda n: (n % 5, n)).reduceByKey(add).collect()
        times.append(1000 * (time.perf_counter() - start))
    print(sorted(answer))
    print(sorted(times[WARM_UPS:])[ROUNDS // 2])
