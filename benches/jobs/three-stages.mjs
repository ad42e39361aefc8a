export default ({ sparkContext }, [records]) => {
  const keys = records / 10 + 1;
  return sparkContext
    .parallelize(Array.from({ length: records }, (_, row) => [`key${(row * 37) % keys}`, row]))
    .reduceByKey((a, b) => a + b)
    .map(([, sum]) => [sum % 7, sum])
    .groupByKey()
    .mapValues((sums) => sums.reduce((a, b) => Math.max(a, b)))
    .collect();
};
