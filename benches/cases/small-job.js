import assert from "node:assert/strict";
import { race } from "../harness/race.js";
import { inSession } from "../harness/session.js";
import { formatMs } from "../harness/table.js";

/** A warm Spark's time for four records: the one figure that is not measured in the same run. */
const SPARK_MS = 43;

/** One job is too short to time by itself. */
const JOBS = 200;

export default function smallJob() {
  return inSession(async ({ sparkContext }) => {
    async function runJobs() {
      let counts;
      for (let job = 0; job < JOBS; job++) {
        counts = await sparkContext
          .parallelize(["a", "b", "a", "c"], 2)
          .map((word) => [word, 1])
          .reduceByKey((a, b) => a + b)
          .collect();
      }
      return counts;
    }
    const check = (counts) => assert.deepEqual(Object.fromEntries(counts), { a: 2, b: 1, c: 1 });
    const ms = (await race({ runJobs }, { check })).runJobs / JOBS;
    return {
      work: "A four-record job with a shuffle, in a warm session",
      ours: formatMs(ms),
      against: `Spark ${formatMs(SPARK_MS)} (recorded)`,
      ratio: SPARK_MS / ms,
      target: { atLeast: 100 },
    };
  });
}
