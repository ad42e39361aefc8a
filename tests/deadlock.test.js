// Tasks that await a job of their own session.
import { setTimeout } from "node:timers/promises";
import { createSession } from "dagling";
import { expect, test } from "vitest";
import { createBrowserSession } from "./support/browser-sdk.js";
import { openSession } from "./support/dag.js";

const INNER = { vertices: [{ name: "B", parallelism: 1 }] };
/** Longer than the time for which a deadlock must last. */
const SLOW_MS = 800;

const submitOuter = (session, vertex) =>
  session.submitDAG({ vertices: [{ name: "A", parallelism: 4, ...vertex }] });
const runInner = (session) => session.submitDAG(INNER).waitForCompletion();

async function expectDeadlock(client, cause) {
  const { state, diagnostics } = await client.waitForCompletion();
  expect(state).toBe("FAILED");
  expect(diagnostics.join()).toMatch(new RegExp(`Deadlock: .*${cause}`));
}

test.each([
  ["waitForCompletion", runInner],
  ["awaitDAGStatus", (session) => session.submitDAG(INNER).awaitDAGStatus([], -1)],
  [
    "waitForCompletionWithStatusUpdates",
    (session) => session.submitDAG(INNER).waitForCompletionWithStatusUpdates([], () => {}),
  ],
  ["an RDD action", (session) => session.sparkContext.range(0, 9).count()],
  ["a job after a timer", (session) => setTimeout(5).then(() => runInner(session))],
])("tasks that hold every slot and await %s fail", async (_, wait) => {
  const session = await openSession();
  await expectDeadlock(submitOuter(session, { processor: () => wait(session) }), "no slot is free");
  await expect.poll(() => session.getMetrics().dagsUnfinished).toBe(0);
});

test("tasks that share the driver's promise of a job fail", async () => {
  const session = await openSession();
  const client = submitOuter(session, { processor: async (ctx) => ctx.emit(await mean) });
  const mean = session.sparkContext.range(0, 9).mean();
  await expectDeadlock(client, "no slot is free");
  expect(await mean).toBe(4);
});

test("a browser detects a wait that follows ctx.sleep", async () => {
  const session = await createBrowserSession();
  const processor = async (ctx) => {
    if (ctx.taskIndex > 1) await ctx.sleep(5);
    await runInner(session);
  };
  await expectDeadlock(submitOuter(session, { processor }), "no slot is free");
});

test("a task that awaits its own DAG fails", async () => {
  const session = await openSession();
  const processor = () => client.waitForCompletion();
  const client = submitOuter(session, { parallelism: 1, processor });
  await expectDeadlock(client, "needs one of them to end first");
});

test("a commit that awaits a DAG queued behind its own fails", async () => {
  const session = await openSession({ maxConcurrentDAGs: 1 });
  const client = submitOuter(session, { commit: () => runInner(session) });
  await expectDeadlock(client, "maxConcurrentDAGs is 1");
  await expect.poll(() => session.getMetrics().dagsUnfinished).toBe(0);
});

test("a task may await a job whose slot a slow sibling holds", async () => {
  const session = await openSession();
  const processor = (ctx) => (ctx.taskIndex === 0 ? setTimeout(SLOW_MS) : runInner(session));
  const client = submitOuter(session, { processor });
  expect((await client.waitForCompletion()).state).toBe("SUCCEEDED");
});

test("tasks that hold every slot may start jobs for the driver to await", async () => {
  const session = await openSession();
  const innerRuns = [];
  const processor = () => setTimeout(SLOW_MS, innerRuns.push(runInner(session)));
  const statuses = [await submitOuter(session, { processor }).waitForCompletion()];
  statuses.push(...(await Promise.all(innerRuns)));
  expect(statuses.map(({ state }) => state)).toEqual(new Array(5).fill("SUCCEEDED"));
});

test("a task may await a suspended DAG, or a job of another session", async () => {
  const session = await openSession();
  const otherSession = await createSession();
  const suspended = session.submitDAG({ ...INNER, breakpoints: ["B"] });
  const clients = [
    submitOuter(session, { parallelism: 1, processor: () => suspended.waitForCompletion() }),
    submitOuter(otherSession, { processor: () => suspended.waitForCompletion() }),
  ];
  await setTimeout(SLOW_MS);
  suspended.resume();
  for (const client of clients) expect((await client.waitForCompletion()).state).toBe("SUCCEEDED");
});
