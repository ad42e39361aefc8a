// A job with a bug that a plain run hides: dagling sweep mean-of-means.mjs
// The mean of two means is not the mean of all their values, so the answer follows the partitions.
export default (session) =>
  session.sparkContext.parallelize([2, 4, 6, 8], 2).reduce((a, b) => (a + b) / 2);
