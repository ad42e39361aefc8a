import assert from "node:assert/strict";
import { race } from "../../harness/race.js";
import { inSession } from "../../harness/session.js";
import { formatMs } from "../../harness/table.js";

const TASKS = 102_400;

/** The same tasks in all, shared among DAGs that take turns at the slots. */
function runShared(dags) {
  const vertices = [{ name: "Work", parallelism: TASKS / dags, processor() {} }];
  return inSession(
    async (session) => {
      const clients = Array.from({ length: dags }, () => session.submitDAG({ vertices }));
      const statuses = await Promise.all(clients.map((client) => client.waitForCompletion()));
      return statuses.reduce((total, { progress }) => total + progress.succeededTaskCount, 0);
    },
    { dagPriority: "concurrent" },
  );
}

export default async function concurrentDags() {
  const contenders = { one: () => runShared(1), many: () => runShared(128) };
  const { one, many } = await race(contenders, { check: (tasks) => assert.equal(tasks, TASKS) });
  return {
    work: "102,400 no-op JS tasks in 128 DAGs that run at once",
    ours: formatMs(many),
    against: `in one DAG, ${formatMs(one)}`,
    ratio: many / one,
    target: { atMost: 2 },
  };
}
