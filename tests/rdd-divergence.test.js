// A shuffle whose map side writes other records when it runs again, with caches and other jobs
// that hold what was derived from the first ones.
import { expect, test } from "vitest";
import { openSession, PLAIN_COSTS } from "./support/dag.js";

const IDS = Array.from({ length: 12 }, (_, id) => id);

/** The ids in three partitions, dealt differently by each attempt of a map task. */
async function dealt(options) {
  const session = await openSession({ containers: 3, costs: PLAIN_COSTS, ...options });
  let turn = 0;
  const pairs = session.sparkContext.parallelize(IDS, 3).map((id) => [turn++ % 5, id]);
  const loseContainer = (container) => session.inject({ kind: "kill-container", container });
  return { session, rdd: pairs.partitionBy(3), loseContainer };
}

const idsOf = async (rdd) => (await rdd.values().collect()).sort((a, b) => a - b);

test("cached partitions of the old records are not mixed with recomputed ones", async () => {
  const { rdd, loseContainer } = await dealt();
  await rdd.cache().count();
  loseContainer(0);
  expect(await idsOf(rdd)).toEqual(IDS);
});

test("a shuffle that another job derived from the old records is not patched with new", async () => {
  const { rdd, loseContainer } = await dealt();
  const branch = rdd.map(([, id]) => [id, id]).partitionBy(2);
  await branch.count();
  loseContainer(0);
  expect(await idsOf(rdd)).toEqual(IDS);
  expect(await idsOf(branch)).toEqual(IDS);
});

test("of two jobs that share the output, one succeeds and the other says why it cannot", async () => {
  const { rdd, loseContainer } = await dealt();
  await rdd.count();
  const both = Promise.allSettled([idsOf(rdd), idsOf(rdd)]);
  loseContainer(0);
  const [first, second] = await both;
  expect(first.value).toEqual(IDS);
  expect(second.reason.message).toMatch(/wrote other records than before.*Run the action again/);
  expect(await idsOf(rdd)).toEqual(IDS);
});

test("a cache of evicted output is not mixed with recomputed records", async () => {
  const { session, rdd, loseContainer } = await dealt({ maxMemoryBytes: 800_000 });
  await rdd.cache().count();
  // This shuffle alone exceeds the share of the budget that idle shuffle output may take.
  await session.sparkContext.range(0, 7000, 1, 1).repartition(1).count();
  loseContainer(0);
  expect(await idsOf(rdd)).toEqual(IDS);
});

test("a shuffle derived from purged output is not patched with recomputed records", async () => {
  const { session, rdd: first, loseContainer } = await dealt();
  let callCount = 0;
  const reshuffle = (rdd) => rdd.map(([, id]) => [callCount++ % 5, id]).partitionBy(3);
  const last = Array.from({ length: 80 }).reduce(reshuffle, first);
  // The second job lists only the nearest stages, so the purge keeps only their output.
  await last.count();
  await last.count();
  expect(session.purge({ olderThanMs: 1 })).toBe(1);
  loseContainer(0);
  expect(await idsOf(last)).toEqual(IDS);
});
