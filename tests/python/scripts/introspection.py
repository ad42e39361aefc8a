"""The classes, ids and lineage that scripts print, and the status and logging idioms."""

import re
import tempfile
from operator import add

from pyspark import SparkContext, TaskContext

for master in ("locl[2]", "local[0]", "local[*,2]"):
    try:
        SparkContext(master).stop()
    except Exception as error:
        print(master, "raises", type(error).__name__)

sc = SparkContext("local[2]")
sc.setLogLevel("OFF")
log4j = sc._jvm.org.apache.log4j
log4j.LogManager.getLogger("org").setLevel(log4j.Level.ERROR)
log4j.Logger.getLogger("job").info("starting")


def print_lineage(rdd):
    """Call sites name JVM source lines, and sizes depend on the serializer."""
    text = re.sub(r" at .* (?=\[)|MemorySize.*", " ", rdd.toDebugString().decode())
    print(type(rdd), rdd.id())
    print(re.sub(" +$", "", text, flags=re.MULTILINE))


def create_pairs():
    return sc.parallelize([(1, 2), (3, 4)], 2)


print(type(sc), repr(create_pairs()).split(" at ")[0], repr(sc.range(3)).split(" at ")[0])
print_lineage(create_pairs().map(tuple).filter(bool).reduceByKey(add).partitionBy(3))
print_lineage(create_pairs().join(create_pairs().mapValues(str)))
print_lineage(create_pairs().partitionBy(2).cogroup(create_pairs().partitionBy(2)))
print_lineage(create_pairs().union(create_pairs()).union(create_pairs().distinct()))
print_lineage(create_pairs().repartition(12).coalesce(1).sortBy(str, numPartitions=2))
print_lineage(create_pairs().cartesian(sc.emptyRDD()))
cached = create_pairs().map(str).setName("cached").cache()
cached.count()
print_lineage(cached)
print_lineage(cached.map(len))

with tempfile.TemporaryDirectory() as directory:
    sc.setCheckpointDir(directory)
    checkpointed = create_pairs().map(str)
    checkpointed.checkpoint()
    print(checkpointed.is_checkpointed, checkpointed.isCheckpointed())
    checkpointed.count()
    print_lineage(checkpointed)

sc.setJobGroup("group", "description")
stage_ids = create_pairs().map(lambda _: TaskContext.get().stageId()).collect()
tracker = sc.statusTracker()
(job_id,) = tracker.getJobIdsForGroup("group")
print(list(tracker.getJobInfo(job_id).stageIds) == stage_ids[:1], tracker.getJobInfo(999))
print(tracker.getStageInfo(stage_ids[0]).numTasks)

for action in (lambda rdd: rdd.top(1), lambda rdd: rdd.mean(), lambda rdd: rdd.countByValue()):
    try:
        action(sc.emptyRDD())
    except ValueError as error:
        print(error)
print(sc.emptyRDD().takeOrdered(1))
