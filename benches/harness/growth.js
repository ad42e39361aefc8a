// Long-running jobs, and how their cost grows.
import assert from "node:assert/strict";
import { race } from "./race.js";
import { inSession, PARALLELISM } from "./session.js";
import { formatMs } from "./table.js";

/**
 * Sets some work against a tenth of it. The ratio is of the time for each unit: 1 if the growth is
 * linear, 10 if it is quadratic.
 * @param {(size: number) => unknown} run gives the size that its answer shows it went through
 */
export async function raceGrowth(work, size, run, rounds = { warmUps: 1, rounds: 3 }) {
  const sizes = { whole: size, tenth: size / 10 };
  const { whole, tenth } = await race(
    { whole: () => run(sizes.whole), tenth: () => run(sizes.tenth) },
    { check: (seen, name) => assert.equal(seen, sizes[name]), ...rounds },
  );
  return {
    work,
    ours: formatMs(whole),
    against: `ten times a tenth of it, ${formatMs(10 * tenth)}`,
    ratio: whole / (10 * tenth),
    target: { atMost: 2 },
  };
}

/** The same for a job on RDDs, in a new session each time. */
export function raceRddGrowth(work, steps, job) {
  const run = (size) => inSession(({ sparkContext }) => job(sparkContext, size));
  return raceGrowth(work, steps, run, {});
}

/**
 * An iterative job as Spark's users write it: each round shuffles, caches, runs an action and lets
 * the round before go. Every record gains 1 per round; it resolves to their mean.
 */
export async function iterate(sparkContext, { rounds, records, afterRound }) {
  const zeros = Array.from({ length: records }, (_, key) => [key, 0]);
  let state = sparkContext.parallelize(zeros, PARALLELISM);
  let total = 0;
  for (let round = 1; round <= rounds; round++) {
    const previous = state;
    state = previous
      .map(([key, value]) => [(key + 1) % records, value + 1])
      .reduceByKey((a, b) => a + b)
      .cache();
    total = await state.values().reduce((a, b) => a + b);
    await previous.unpersist();
    afterRound?.(round);
  }
  return total / records;
}
