import assert from "node:assert/strict";
import { iterate } from "../../harness/growth.js";
import { inSession } from "../../harness/session.js";
import { formatNumber } from "../../harness/table.js";

/** A session keeps the history of its last 1,000 jobs, so memory can level off only after those. */
const ROUNDS = 2000;

/** Old shuffle output may be kept until the budget is reached, so the loop must reach it early. */
const BUDGET_MIB = 32;

export default async function loopMemory() {
  const samples = [];
  function afterRound(round) {
    if (round % (ROUNDS / 4) !== 0) return;
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage(); // `external` includes the wasm's memory.
    samples.push((heapUsed + external) / 2 ** 20);
  }
  const seen = await inSession(
    ({ sparkContext }) => iterate(sparkContext, { rounds: ROUNDS, records: 10_000, afterRound }),
    { maxMemoryBytes: BUDGET_MIB * 2 ** 20 },
  );
  assert.equal(seen, ROUNDS);
  const [quarter, halfway, , end] = samples;
  return {
    work: `Memory after 2,000 such rounds of 10,000 records, with a ${BUDGET_MIB} MiB budget`,
    ours: `${formatNumber(end)} MiB`,
    against: `after 1,000 rounds, ${formatNumber(halfway)} MiB (after 500, ${formatNumber(quarter)})`,
    ratio: end / halfway,
    target: { atMost: 1.25 },
  };
}
