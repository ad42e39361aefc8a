/** @param {import("dagling").Session} session @param {string} text */
export default async ({ sparkContext: sc }, text) => {
  const counts = sc
    .parallelize(text.split("\n"), 4)
    .flatMap((line) => line.match(/\S+/g) ?? [])
    .map((word) => [word, 1])
    .reduceByKey((a, b) => a + b);

  // The first job reads the text and writes the shuffle.
  const words = await counts.values().sum();

  // The second finds that shuffle already written, and skips its stage.
  const lengths = await counts
    .map(([word, count]) => [word.length, count])
    .reduceByKey((a, b) => a + b)
    .collect();
  return lengths
    .sort((a, b) => b[1] - a[1])
    .map(([length, count]) => [`${length}`, Number(((100 * count) / words).toFixed(1))]);
};
