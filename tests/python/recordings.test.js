// Scripts whose output was recorded from real PySpark 4.3.0.
import { describe, expect, test } from "vitest";
import { RECORDINGS, recording, runScript } from "./support.js";

/** These print how often a transformation ran, which a lost output rightly raises. */
const COUNT_RECOMPUTATION = ["accumulator-double-counting", "persist-and-checkpoint"];

test.each(RECORDINGS)("$name prints what PySpark does", async ({ script, files, stdout }) => {
  expect(await runScript(script, { files })).toMatchObject({ error: undefined, stdout });
});

test.each([
  [{ kind: "kill-container", container: 0, at: { progress: 0.5 } }],
  [{ kind: "restart-master", downMs: 1000, at: { progress: 0.5 } }],
  [{ kind: "slow-attempt", vertex: "Stage 0", task: 0, ms: 9000 }],
])("pagerank prints the same under %j", async (fault) => {
  const { script, files, stdout } = recording("pagerank");
  const options = { faults: [fault], speculation: true };
  const result = await runScript(script, { files, options });
  expect(result).toMatchObject({ stdout, faults: [{ state: "struck" }] });
});

describe.each([1, 2])("under random faults (round %i)", (round) => {
  const cases = RECORDINGS.filter(({ name }) => !COUNT_RECOMPUTATION.includes(name));
  let seed = 100 * round;
  let extraAttempts = 0;

  test.each(cases)("$name prints the same", async ({ script, files, stdout }) => {
    const options = { seed: seed++, faults: [{ kind: "random", rate: 0.3 }] };
    const { jobs, ...result } = await runScript(script, { files, options });
    expect(result).toMatchObject({ error: undefined, stdout });
    for (const { state, progress } of jobs.map((job) => job.getDAGStatus()))
      if (state === "SUCCEEDED")
        extraAttempts += progress.failedTaskAttemptCount + progress.killedTaskAttemptCount;
  });

  test("the faults struck", () => expect(extraAttempts).toBeGreaterThan(100));
});
