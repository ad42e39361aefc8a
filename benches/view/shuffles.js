// A job for the lab and for a page of one's own. Its text is "STAGES TASKS", and each stage
// shuffles to the next.
export default ({ sparkContext }, text) => {
  const [stages, tasks] = text.split(" ").map(Number);
  let pairs = sparkContext.range(0, 20 * tasks, 1, tasks).map((n) => [n, n]);
  for (let stage = 1; stage < stages; stage++)
    pairs = pairs.map(([key, value]) => [(key * 31 + 7) % 1009, value]).partitionBy(tasks);
  return pairs.count();
};
