// PageRank for the lab, whose text is "STAGES TASKS". Each round is a job of its own, which runs
// two stages, so the view keeps moving on to another DAG.
export default async ({ sparkContext }, text) => {
  const [stages, tasks] = text.split(" ").map(Number);
  const pages = 40 * tasks;
  const links = sparkContext
    .range(0, pages, 1, tasks)
    .map((page) => [page, [(page * 7) % pages, (page * 13 + 1) % pages]])
    .partitionBy(tasks)
    .cache();
  let ranks = links.mapValues(() => 1);
  for (let round = 0; round < stages / 2; round++) {
    ranks = links
      .join(ranks)
      .flatMap(([, [targets, rank]]) => targets.map((target) => [target, rank / targets.length]))
      .reduceByKey((a, b) => a + b, tasks)
      .cache();
    await ranks.count();
  }
  return ranks.take(200);
};
