/** @param {import("dagling").Session} session @param {string} text */
export default async ({ sparkContext: sc }, text) => {
  const pairs = sc
    .parallelize(text.split("\n"), 4)
    .flatMap((line) => line.match(/\S+/g) ?? [])
    .map((word) => [word, 1]);

  // Each task adds up its own words first, and sends one record for each.
  const reduced = pairs.reduceByKey((a, b) => a + b);
  // Every single 1 crosses the shuffle.
  const grouped = pairs.groupByKey().mapValues((ones) => ones.length);

  // Both are partitioned alike, so this join needs no further shuffle.
  const rows = await reduced.join(grouped).collect();
  return rows.sort((a, b) => b[1][0] - a[1][0]).map((row) => row.flat());
};
