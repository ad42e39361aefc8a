// The names that a check can look for. One that is misspelt would match nothing, and so pass everyone.

/** What a stage can list, in either language. It marks a cached RDD, which `CACHING` stands for. */
export const OPERATORS = `
  aggregate aggregateByKey binaryFiles cartesian checkpoint coalesce cogroup collect collectAsMap
  combineByKey count countApprox countApproxDistinct countByKey countByValue distinct filter
  first flatMap flatMapValues fold foldByKey foreach foreachPartition fullOuterJoin glom groupBy
  groupByKey groupWith histogram intersection isEmpty join keyBy keys leftOuterJoin lookup map
  mapPartitions mapPartitionsWithIndex mapPartitionsWithSplit mapValues max mean meanApprox min
  parallelize partitionBy pickleFile randomSplit range reduce reduceByKey reduceByKeyLocally
  repartition repartitionAndSortWithinPartitions rightOuterJoin runJob sample sampleByKey sampleStdev
  sampleVariance saveAsPickleFile saveAsTextFile sortBy sortByKey stats stdev subtract subtractByKey
  sum sumApprox take takeOrdered takeSample textFile toLocalIterator top treeAggregate treeReduce
  union values variance wholeTextFiles zip zipWithIndex zipWithUniqueId`
  .trim()
  .split(/\s+/);

export const CACHING = ["cache", "persist"];

export const ENGINE_COUNTERS = [
  ...[
    "INPUT_RECORDS_PROCESSED",
    "REDUCE_INPUT_GROUPS",
    "REDUCE_INPUT_RECORDS",
    "OUTPUT_RECORDS",
    "OUTPUT_BYTES",
    "COMBINE_INPUT_RECORDS",
    "COMBINE_OUTPUT_RECORDS",
    "NUM_SPECULATIONS",
  ].map((name) => `TaskCounter.${name}`),
  ...[
    "TOTAL_LAUNCHED_TASKS",
    "WALL_CLOCK_MILLIS",
    ...["SUCCEEDED", "FAILED", "KILLED", "WASTED"].map((how) => `NUM_${how}_TASKS`),
    ...["SUCCEEDED", "FAILED", "KILLED", "USEFUL", "WASTED"].map(
      (how) => `DURATION_${how}_TASKS_MILLIS`,
    ),
  ].map((name) => `DAGCounter.${name}`),
];
