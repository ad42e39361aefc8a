// Many DAGs in one session, and the containers that they share.
import { describe, expect, test } from "vitest";
import {
  CHAIN_OUTPUT,
  chain,
  openSession,
  PLAIN_COSTS,
  range,
  run,
  single,
} from "./support/dag.js";

const PLAIN = { costs: PLAIN_COSTS };
const inGroup = (containerGroup) => single(undefined, {}, { containerGroup });
const runAll = (session, dags) => Promise.all(dags.map((dag) => run(session, dag)));
const endsOf = async (session, dags) =>
  (await runAll(session, dags)).map(({ status }) => status.endMs);

test("DAGs past maxConcurrentDAGs wait as SUBMITTED, in order", async () => {
  const session = await openSession({ ...PLAIN, maxConcurrentDAGs: 2 });
  const ends = endsOf(session, Array(5).fill(single()));
  const waiting = session.listDAGs({ filter: "status=SUBMITTED" }).dags.map(({ id }) => id);
  expect(session.getQueue().dags.map(({ id }) => id)).toEqual(waiting.toReversed());
  expect(waiting).toHaveLength(3);
  expect(await ends).toEqual([100, 100, 200, 200, 300]);
});

test.each([
  ["fifo", "111222"],
  ["concurrent", /^1+21.*2$/],
])("%s priority starts tasks in the order %s", async (dagPriority, expected) => {
  let order = "";
  const dags = ["1", "2"].map((name) => single(() => (order += name), { parallelism: 3 }));
  await runAll(await openSession({ containers: 1, dagPriority }), dags);
  expect(order).toMatch(expected);
});

test("128 DAGs at once each get their own result", async () => {
  const dags = range(128).map((n) =>
    single(async (ctx) => ctx.emit(n + ((await ctx.sleep(n % 7)) ?? 0))),
  );
  const results = await runAll(await openSession({ dagPriority: "concurrent" }), dags);
  expect(results.map(({ client }) => client.getOutput("A")[0][0])).toEqual(range(128));
});

test("one DAG's kill leaves the others in its container alone", async () => {
  const session = await openSession({ ...PLAIN, containers: 1, slotsPerContainer: 4 });
  const [victim, other] = [chain(), chain()].map((dag) => session.submitDAG(dag));
  await victim.awaitDAGStatus([], 150);
  victim.tryKillDAG();
  expect((await other.waitForCompletion()).endMs).toBe(300);
  expect(other.getOutput("C")).toEqual(CHAIN_OUTPUT);
});

describe("container groups", () => {
  const containerOf = async (session, dag) =>
    (await run(session, dag)).client.getTask("A", 0).attempts[0].container;

  test("share warm containers within a group, and never across groups", async () => {
    const session = await openSession();
    const overridden = single(undefined, { containerGroup: "x" }, { containerGroup: "y" });
    const used = [];
    for (const dag of [inGroup("x"), inGroup("x"), inGroup("y"), overridden])
      used.push([await containerOf(session, dag), session.now()]);
    expect(used).toEqual([
      [0, 550],
      [0, 600],
      [1, 1150],
      [0, 1200],
    ]);
    expect(session.getMetrics().containersLaunched).toBe(2);
  });

  test("an idle container makes way at the cap, and its output stays", async () => {
    const session = await openSession({ containers: 1 });
    const dag = chain();
    for (const vertex of dag.vertices) vertex.containerGroup = vertex.name;
    const { client, status } = await run(session, dag);
    expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
    expect(status.counters.DAGCounter.TOTAL_LAUNCHED_TASKS).toBe(6);
    expect(session.getMetrics()).toMatchObject({ containersLaunched: 3, containersAlive: 1 });
  });

  test("an idle container expires", async () => {
    const session = await openSession({ containerIdleMs: 1000 });
    await run(session, inGroup("x"));
    await run(session, single({ builtin: "sleep", ms: 5000 }));
    expect(session.getMetrics().containersAlive).toBe(1);
    expect(await containerOf(session, inGroup("x"))).toBe(2);
  });
});

test("metrics and the queue show what waits for a slot", async () => {
  const session = await openSession({ ...PLAIN, containers: 1, slotsPerContainer: 2 });
  const client = session.submitDAG(single(undefined, { parallelism: 3, source: range(9) }));
  const { id: dagId } = await client.awaitDAGStatus([], 50);
  expect(session.getMetrics()).toMatchObject({
    nowMs: 50,
    busySlots: 2,
    totalSlots: 2,
    queuedAttempts: 1,
  });
  expect(session.getMetrics().storedBytes).toBeGreaterThan(0);
  expect(session.getQueue().attempts).toEqual([
    { dagId, vertex: "A", task: 2, attempt: 0, containerGroup: "default" },
  ]);
  await client.waitForCompletion();
});

test("getConfig gives the options in force, which open an equal session", async () => {
  const config = (await openSession({ seed: 3, costs: { taskMs: 1 } })).getConfig();
  expect(config).toMatchObject({
    containers: 4,
    slotsPerContainer: 1,
    seed: 3,
    maxFailedAttempts: 4,
    speculation: false,
    maxConcurrentDAGs: 128,
    dagPriority: "fifo",
    containerIdleMs: 300_000,
    costs: { containerLaunchMs: 500, taskMs: 1, recordMs: 0.1 },
    maxMemoryBytes: 2 ** 30,
    retainDAGs: 1000,
    sampleRecords: 0,
  });
  expect((await openSession(config)).getConfig()).toEqual(config);
});
