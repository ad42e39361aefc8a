const PAGES = 2000;
const ROUNDS = 3;

/** @param {import("dagling").Session} session */
export default async ({ sparkContext: sc }) => {
  // Each page links to the next one, and to two of the first, which act as indexes.
  const links = sc
    .range(0, PAGES, 1, 4)
    .flatMap((page) => [
      [page, (page + 1) % PAGES],
      [page, Math.floor(page / 10)],
      [page, Math.floor(page / 100)],
    ])
    .groupByKey()
    .setName("links")
    .cache();

  let ranks = links.mapValues(() => 1);
  for (let round = 0; round < ROUNDS; round++) {
    // links and ranks are partitioned alike, so only reduceByKey shuffles.
    ranks = links
      .join(ranks)
      .flatMap(([, [targets, rank]]) => targets.map((to) => [to, rank / targets.length]))
      .reduceByKey((a, b) => a + b)
      .mapValues((sum) => 0.15 + 0.85 * sum);
  }

  const best = await ranks.top(20, (a, b) => a[1] - b[1]);
  return best.map(([page, rank]) => [`page ${page}`, Number(rank.toFixed(2))]);
};
