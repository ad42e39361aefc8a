// Loops that allocate far more in total than the process may hold. Each runs in a capped process.
// Run by hand with DAGLING_MEMORY_SCALE=1, each has the default budget and allocates 50 GB.
import assert from "node:assert/strict";
import { createSession } from "dagling";

const SCALE = Number(process.env.DAGLING_MEMORY_SCALE ?? 1 / 32);
const OPTIONS = { maxMemoryBytes: 2 ** 30 * SCALE };
/** Each round allocates 5 MB. */
const ROUND_COUNT = 10_000 * SCALE;
const SOURCE = new Array(5000).fill("x".repeat(1000));

function submitIdentity(session) {
  const processor = { builtin: "identity" };
  return session.submitDAG({
    vertices: [{ name: "A", parallelism: 2, source: SOURCE, processor }],
  });
}

export default {
  "the output of DAGs whose clients were dropped": async () => {
    const session = await createSession(OPTIONS);
    for (let round = 0; round < ROUND_COUNT; round++) {
      const client = submitIdentity(session);
      await client.waitForCompletion();
      assert.equal(client.getOutput("A").flat().length, SOURCE.length);
    }
  },
  "dropped broadcasts": async () => {
    const { sparkContext } = await createSession(OPTIONS);
    for (let round = 0; round < ROUND_COUNT; round++) {
      const broadcast = sparkContext.broadcast(new Uint8Array(5e6).fill(1));
      const values = sparkContext.range(0, 2, 1, 2).map((index) => broadcast.value[index]);
      assert.equal(await values.sum(), 2);
    }
  },
  "sessions that were never closed": async () => {
    for (let round = 0; round < ROUND_COUNT; round++) {
      const session = await createSession(OPTIONS);
      session.subscribe(() => session.now());
      await submitIdentity(session).waitForCompletion();
    }
  },
};
