from operator import add

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def parse(line):
    page, target = line.split()
    return int(page), int(target)


def share_out(pair):
    targets, rank = pair[1]
    return [(target, rank / len(targets)) for target in targets]


# Every round uses it, so it is worth keeping.
links = sc.textFile("links.txt", 4).map(parse).groupByKey(4).cache()
ranks = links.mapValues(lambda targets: 1.0)

for _ in range(5):
    shares = links.join(ranks, 4).flatMap(share_out)
    ranks = shares.reduceByKey(add, 4).mapValues(lambda total: 0.15 + 0.85 * total)

for page, rank in ranks.top(5, key=lambda pair: pair[1]):
    print(f"{page} {rank:.3f}")
