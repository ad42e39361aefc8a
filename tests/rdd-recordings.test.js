// Cases recorded from Scala Spark 4.3.0 under local[2], each with the same program in JavaScript.
import { readFileSync } from "node:fs";
import { createSession } from "dagling";
import { expect, test } from "vitest";

const recorded = JSON.parse(
  readFileSync(new URL("recordings/spark.json", import.meta.url), "utf8"),
);
const cases = recorded.cases ?? recorded;
const compile = (source) => new Function(`return ${source}`)();
const FIELDS = ["skipped", "tasks", "shuffleWriteRecords", "shuffleReadRecords"];

function jobsOf(session) {
  const byFields = (a, b) => FIELDS.map((field) => a[field] - b[field]).find(Boolean) ?? 0;
  return session
    .listDAGs({ len: 1000 })
    .dags.reverse()
    .map(({ id }) => {
      const stages = session.getDAGClient(id).getStages().sort(byFields);
      return {
        stages: stages.map((stage) =>
          Object.fromEntries(FIELDS.map((field) => [field, stage[field]])),
        ),
      };
    });
}

test("every recorded case is here", () => {
  expect(cases).toHaveLength(86);
});

test.each(cases)(
  "$name",
  async ({ js, result, jobs, jobsExact = true, throws, debugJs, debugString }) => {
    const session = await createSession({ defaultParallelism: 2 });
    const run = async () => compile(js)(session.sparkContext);
    if (throws) {
      await expect(run()).rejects.toMatchObject({ name: "DaglingError" });
      return;
    }
    expect(await run()).toEqual(result);
    if (jobsExact) expect(jobsOf(session)).toEqual(jobs);
    if (debugJs) {
      const fresh = await createSession({ defaultParallelism: 2 });
      expect(compile(debugJs)(fresh.sparkContext).toDebugString()).toBe(debugString);
    }
  },
);

// Recovery must not change an answer, unless the case counts how often its functions ran.
test.each(cases.filter(({ js, throws }) => !throws && !js.includes("Accumulator")))(
  "$name, under faults",
  async ({ js, result }) => {
    const faults = [
      { kind: "random", rate: 0.4 },
      { kind: "kill-container", container: 0, at: { progress: 0.6 } },
      { kind: "restart-master", downMs: 100, at: { ms: 1300 } },
    ];
    const session = await createSession({
      defaultParallelism: 2,
      maxFailedAttempts: 20,
      speculation: true,
      faults,
    });
    expect(await compile(js)(session.sparkContext)).toEqual(result);
  },
);
