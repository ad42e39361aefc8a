import assert from "node:assert/strict";
import { sweep } from "dagling/testing";
import { costAgainst, race } from "../../harness/race.js";
import { inSession } from "../../harness/session.js";
import { formatCount, formatMs } from "../../harness/table.js";
import threeStages from "../../jobs/three-stages.mjs";

/** About what Spark takes to start. It is recorded, and not measured in the same run. */
const SPARK_START_MS = 2000;
const RUNS = 100;

async function sweepOf(records, rounds) {
  const job = (session) => threeStages(session, [records]);
  const contenders = {
    async swept() {
      const { ok, runs } = await sweep(job, { runs: RUNS });
      return ok && runs;
    },
    async repeated() {
      let runs = 0;
      while (runs < RUNS && (await inSession(job)).length > 0) runs++;
      return runs;
    },
  };
  const times = await race(contenders, { check: (runs) => assert.equal(runs, RUNS), ...rounds });
  const work = `A sweep of ${RUNS} runs: three stages on ${formatCount(records)} records`;
  return { work, ...times };
}

export default async function sweeping() {
  const small = await sweepOf(1000, {});
  const large = await sweepOf(100_000, { warmUps: 0, rounds: 1 });
  return [
    {
      work: small.work,
      ours: formatMs(small.swept),
      against: `one start of Spark ${formatMs(SPARK_START_MS)} (recorded)`,
      ratio: SPARK_START_MS / small.swept,
      target: { atLeast: 2 },
    },
    ...[small, large].map(({ work, swept, repeated }) => ({
      work,
      ...costAgainst(swept, `${RUNS} plain runs`, repeated),
    })),
  ];
}
