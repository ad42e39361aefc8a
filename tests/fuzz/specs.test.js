// DAGs, options and faults reach Rust through the record codec, and are parsed from it there.
import { createSession, loadHistory } from "dagling";
import { expect } from "vitest";
import { copy, damage } from "./damage.js";
import { fuzz, unlessItHangs, unlessRefused } from "./support.js";

const edge = (from, to, movement, more) => ({ from, to, movement, ...more });
const SOUND = {
  options: {
    containers: 2,
    slotsPerContainer: 2,
    containerIdleMs: 100,
    costs: { containerLaunchMs: 5, taskMs: 5, recordMs: 1 },
    seed: 1,
    attemptTimeoutMs: 5000,
    speculation: true,
    maxConcurrentDAGs: 2,
    dagPriority: "concurrent",
    retainDAGs: 2,
    maxMemoryBytes: 1e6,
    sampleRecords: 2,
    faults: [
      { kind: "fail-attempt", vertex: "Words", task: 0, attempts: [0, 1] },
      { kind: "slow-attempt", vertex: "Sum", task: 1, ms: 300 },
      { kind: "lose-output", vertex: "Words", task: 1, at: { progress: 0.4 } },
      { kind: "kill-container", container: 0, at: { ms: 20 }, dag: 1 },
      { kind: "restart-master", downMs: 10, at: { ms: 40 } },
      { kind: "random", rate: 0.1 },
    ],
  },
  dag: {
    name: "words",
    vertices: [
      { name: "Words", parallelism: 2, source: ["a b", "b"], processor: { builtin: "tokenize" } },
      { name: "More", parallelism: 1, source: { text: "c" }, processor: { builtin: "tokenize" } },
      {
        name: "Sum",
        parallelism: 3,
        autoParallelism: { desiredTaskInputBytes: 10, minTaskParallelism: 2 },
        processor: { builtin: "sum" },
      },
      { name: "Swap", parallelism: 2, maxFailedPercent: 50, processor: { builtin: "swap" } },
      { name: "Out", containerGroup: "out", processor: { builtin: "identity" } },
    ],
    groups: [{ name: "All", members: ["Words", "More"] }],
    edges: [
      edge("All", "Sum", "scatter-gather", { ordered: true, combine: "sum" }),
      edge("Sum", "Swap", "broadcast"),
      edge("Swap", "Out", "one-to-one"),
    ],
    sla: { shouldStartMs: 1, shouldEndMs: 50, maxDurationMs: 60 },
  },
};
const OTHERS = [null, undefined, true, NaN, -0, 1n, "1", [], {}, new Date(0), new Map(), () => {}];

fuzz(
  "a damaged DAG or option is refused, or the DAG ends and its run loads",
  { seeds: 600, outcomes: ["options refused", "DAG refused", "ran"] },
  async (random) => {
    const spec = copy(SOUND);
    for (let left = 1 + random.below(2); left > 0; left--) {
      const part = random.pick(["options", "dag"]);
      damage(random, spec[part], SOUND[part], OTHERS);
    }
    const session = await unlessRefused(["BAD_INPUT"], () => createSession(spec.options));
    if (!session) return "options refused";
    const problems = unlessItHangs(() => session.validate(spec.dag));
    const refusals = ["INVALID_DAG", "BAD_INPUT", "OUT_OF_MEMORY"];
    const client = await unlessRefused(refusals, () => session.submitDAG(spec.dag));
    if (problems.length > 0) expect(client).toBeUndefined();
    if (client) {
      const { state } = await client.waitForCompletion(["GET_COUNTERS"]);
      expect(["SUCCEEDED", "FAILED", "KILLED"]).toContain(state);
      (await loadHistory(JSON.stringify(session.exportHistory()))).close();
    }
    session.close();
    return client ? "ran" : "DAG refused";
  },
);
