// Every fault is looked at for each attempt, so many small tasks show what waiting faults cost.
import assert from "node:assert/strict";
import { race } from "../../harness/race.js";
import { inSession, runDag } from "../../harness/session.js";
import { formatMs } from "../../harness/table.js";

const TASKS = 20_000;

const IDLE_FAULTS = [
  { kind: "random", rate: 0 },
  { kind: "fail-attempt", vertex: "Second", task: 0, attempts: [3] },
  { kind: "kill-container", container: 0, at: { ms: 1e9 } },
];

export default async function faultsOff() {
  const vertex = (name) => ({ name, parallelism: TASKS, processor() {} });
  const dag = {
    vertices: [vertex("First"), vertex("Second")],
    edges: [{ from: "First", to: "Second", movement: "one-to-one" }],
  };
  const withOptions = (options) => () =>
    inSession(async (session) => (await runDag(session, dag)).getDAGStatus().progress, options);
  const check = ({ succeededTaskCount, failedTaskAttemptCount }) =>
    assert.deepEqual([succeededTaskCount, failedTaskAttemptCount], [2 * TASKS, 0]);
  const { none, idle } = await race(
    { none: withOptions({}), idle: withOptions({ faults: IDLE_FAULTS }) },
    { check, rounds: 15 },
  );
  return {
    work: "40,000 no-op tasks, with three faults that never strike",
    ours: formatMs(idle),
    against: `no faults ${formatMs(none)}`,
    ratio: idle / none,
    target: { atMost: 1.1 },
  };
}
