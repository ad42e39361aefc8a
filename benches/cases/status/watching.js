// What it costs to watch a run, against the same run left alone.
import assert from "node:assert/strict";
import { COUNTERS, counted, TASK_COUNTS, twoSteps } from "../../harness/dags.js";
import { costAgainst, race, roundsFor } from "../../harness/race.js";
import { inSession } from "../../harness/session.js";
import { formatCount } from "../../harness/table.js";

/** As often as Tez's own client polls. */
const POLL_MS = 500;

async function alone(session, dag) {
  return counted(await session.submitDAG(dag).waitForCompletion(COUNTERS));
}

async function polled(session, dag) {
  const client = session.submitDAG(dag);
  for (;;) {
    const status = await client.awaitDAGStatus(COUNTERS, POLL_MS);
    if (status.isCompleted) return counted(status);
  }
}

async function subscribed(session, dag) {
  let succeeded = 0;
  session.subscribe(({ type, state }) => {
    if (type === "attempt" && state === "SUCCEEDED") succeeded++;
  });
  await alone(session, dag);
  return succeeded;
}

export default async function watching() {
  const rows = { polled: [], subscribed: [] };
  for (const tasks of TASK_COUNTS) {
    const contender = (run) => () => inSession((session) => run(session, twoSteps(tasks)));
    const times = await race(
      { alone: contender(alone), polled: contender(polled), subscribed: contender(subscribed) },
      { check: (seen) => assert.equal(seen, tasks), ...roundsFor(tasks) },
    );
    const row = (how, ms) => ({
      work: `${formatCount(tasks)} tasks, ${how}`,
      ...costAgainst(ms, "unwatched", times.alone),
      target: { atMost: 2 },
    });
    rows.polled.push(row(`polled with counters every ${POLL_MS} modelled ms`, times.polled));
    rows.subscribed.push(row("with a subscriber", times.subscribed));
  }
  return Object.values(rows).flat();
}
