// An operator's verbs: suspend, rerun, dry run, list, purge and SLAs.
import { loadHistory } from "dagling";
import { describe, expect, test } from "vitest";
import {
  CHAIN_OUTPUT,
  COUNTERS,
  chain,
  fail,
  label,
  nextTurn,
  openSession,
  PLAIN_COSTS,
  range,
  refusal,
  run,
  runAlone,
  single,
} from "./support/dag.js";

const PLAIN = { costs: PLAIN_COSTS };

describe("suspend", () => {
  test("running attempts finish, and none starts until resume", async () => {
    const client = (await openSession(PLAIN)).submitDAG(chain());
    await client.awaitDAGStatus([], 50);
    client.suspend();
    expect(client.getDAGStatus().state).toBe("SUSPENDED");
    expect((await client.awaitDAGStatus([], 950)).progress).toMatchObject({
      succeededTaskCount: 2,
      runningTaskCount: 0,
    });
    client.resume();
    expect(client.getDAGStatus().state).toBe("RUNNING");
    expect((await client.waitForCompletion()).endMs).toBe(1200);
    client.suspend();
    client.resume();
    expect(client.getDAGStatus().state).toBe("SUCCEEDED");
  });

  test("a breakpoint stops the DAG before its vertex, once", async () => {
    const session = await openSession();
    const runs = [];
    const client = session.submitDAG({
      ...chain((ctx) => runs.push(label(ctx))),
      breakpoints: ["B", "C"],
    });
    const stops = [];
    session.subscribe(({ type, vertex }) => {
      if (type !== "breakpoint") return;
      stops.push([vertex, client.getDAGStatus().state, runs.length]);
      setImmediate(() => client.resume());
    });
    await client.waitForCompletion();
    expect(stops).toEqual([
      ["B", "SUSPENDED", 2],
      ["C", "SUSPENDED", 4],
    ]);
  });
});

describe("rerun", () => {
  /** A chain whose last task fails on the first run only. */
  async function failedOnce() {
    const runs = [];
    let broken = true;
    const onRun = (ctx) => {
      runs.push(`${ctx.vertexName}${ctx.taskIndex}`);
      if (broken && runs.at(-1) === "C1") fail();
    };
    const ran = await runAlone(chain(onRun), { containers: 1 });
    broken = false;
    runs.length = 0;
    return { ...ran, runs };
  }

  test.each([
    [undefined, "A0,A1,B0,B1,C0,C1"],
    [{ failedOnly: true }, "C1"],
    [{ skip: ["A"] }, "B0,B1,C0,C1"],
    [{ skip: ["A", "B"] }, "C0,C1"],
  ])("%j runs %s", async (options, expected) => {
    const { client, status, runs } = await failedOnce();
    client.rerun(options);
    expect(client.getDAGStatus()).toMatchObject({ id: status.id, run: 1, state: "RUNNING" });
    expect(await client.waitForCompletion(COUNTERS)).toMatchObject({
      state: "SUCCEEDED",
      diagnostics: [],
      counters: { User: { RUNS: 6 } },
    });
    expect([`${runs}`, client.getOutput("C")]).toEqual([expected, CHAIN_OUTPUT]);
  });

  test.each([
    [{ skip: ["A", "B"] }, 2],
    [{ skip: ["C"] }, 4],
    [{ failedOnly: true }, 0],
  ])("%j of a DAG that succeeded runs %d tasks, and keeps the output", async (options, tasks) => {
    let runs = 0;
    const { client } = await runAlone(chain(() => runs++));
    client.rerun(options);
    await client.waitForCompletion();
    expect([runs - 6, client.getOutput("C")]).toEqual([tasks, CHAIN_OUTPUT]);
  });

  test("replaces the output of a DAG that succeeded, and commits again", async () => {
    const committed = [];
    const processor = (ctx) => ctx.taskIndex === committed.length && ctx.emit("here");
    const commit = (partitions) => committed.push(partitions);
    const { client } = await runAlone(single(processor, { parallelism: 2, commit }));
    client.rerun();
    await client.waitForCompletion();
    expect(committed).toEqual([
      [["here"], []],
      [[], ["here"]],
    ]);
    expect(client.getOutput("A")).toEqual(committed[1]);
  });

  test.each([
    [{ failedOnly: true, skip: ["A"] }, /failedOnly.*skip|skip.*failedOnly/],
    [{ skip: ["Z"] }, /unknown vertex "Z"/],
    [{ skip: ["C"] }, /cannot skip vertex "C"/],
  ])("%j is refused, and changes nothing", async (options, message) => {
    const { client, status } = await failedOnce();
    expect(() => client.rerun(options)).toThrow(message);
    expect(client.getDAGStatus(COUNTERS)).toEqual(status);
  });

  test("is refused while the DAG runs, and after a purge", async () => {
    const session = await openSession();
    const client = session.submitDAG(chain());
    expect(() => client.rerun()).toThrow(refusal("ILLEGAL_STATE", "RUNNING"));
    await client.waitForCompletion();
    session.purge();
    expect(() => client.rerun()).toThrow("purged");
  });
});

test("dryRun gives task counts, edge kinds and the critical path", async () => {
  const session = await openSession(PLAIN);
  const plan = session.dryRun({
    vertices: [
      { name: "join" },
      { name: "quick", parallelism: 5 },
      { name: "slow", parallelism: 1, processor: { builtin: "sleep", ms: 1000 } },
    ],
    edges: [
      { from: "quick", to: "join", movement: "one-to-one" },
      { from: "slow", to: "join", movement: "broadcast" },
    ],
  });
  expect(plan).toMatchObject({
    totalTasks: 11,
    vertices: [{ name: "quick" }, { name: "slow" }, { name: "join", tasks: 5, waves: 2 }],
    edges: [{ wide: false }, { wide: true }],
    criticalPath: ["slow", "join"],
    criticalPathMs: 1300,
  });
  expect(session.listDAGs().total).toBe(0);
});

describe("listDAGs", () => {
  test.each([
    [{}, "etl-b,report,etl-a", 3],
    [{ filter: "status=FAILED" }, "report", 1],
    [{ filter: "NAME=etl-a;name=report" }, "report,etl-a", 2],
    [{ filter: "name=etl-a;name=report;status=SUCCEEDED" }, "etl-a", 1],
    [{ filter: "text=etl" }, "etl-b,etl-a", 2],
    [{ filter: "id=dag_1700000000000_0001_2;group=any" }, "report", 1],
    [{ filter: "startcreatedtime=100;endcreatedtime=100" }, "report", 1],
    [{ offset: 2, len: 1 }, "report", 3],
    [{ offset: 0, len: -1 }, "etl-b,report,etl-a", 3],
    [{ offset: 9 }, "", 3],
  ])("%j lists %j of %d", async (options, names, total) => {
    const session = await openSession(PLAIN);
    for (const name of ["etl-a", "report", "etl-b"])
      await run(
        session,
        single(() => name === "report" && fail(), {}, { name }),
      );
    const list = session.listDAGs(options);
    expect([`${list.dags.map(({ name }) => name)}`, list.total]).toEqual([names, total]);
  });

  test.each(["stat=FAILED", "status=failed", "name=", "name", "name=a=b", "text=a;text=b"])(
    "refuses the filter %s",
    async (filter) => {
      const session = await openSession();
      expect(() => session.listDAGs({ filter })).toThrow(refusal("BAD_INPUT", "invalid filter"));
    },
  );

  test("a page has 50 by default", async () => {
    const session = await openSession();
    await Promise.all(range(60).map(() => run(session, single())));
    expect([session.listDAGs().dags.length, session.listDAGs().total]).toEqual([50, 60]);
  });
});

describe("purge", () => {
  test("takes finished DAGs by age, and their clients keep status and output", async () => {
    const session = await openSession(PLAIN);
    const [old, recent] = [await run(session, chain()), await run(session, chain())];
    const running = session.submitDAG(chain());
    expect([301, 300].map((olderThanMs) => session.purge({ olderThanMs }))).toEqual([0, 1]);
    expect(() => session.getDAGClient(old.status.id)).toThrow(refusal("BAD_INPUT", "purged"));
    expect(session.purge()).toBe(1);
    await running.waitForCompletion();
    for (const { client, status } of [old, recent, old]) {
      expect(client.getDAGStatus(COUNTERS)).toEqual(status);
      expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
    }
  });

  test.each([0, 2])("retainDAGs %d keeps only the newest", async (retainDAGs) => {
    const session = await openSession({ retainDAGs });
    const results = await Promise.all(range(4).map(() => run(session, chain())));
    await nextTurn();
    expect(session.listDAGs().dags.map(({ id }) => id.at(-1))).toEqual(
      ["4", "3"].slice(0, retainDAGs),
    );
    for (const { client } of results) expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
  });

  test("data kept for a rerun gives way under maxMemoryBytes", async () => {
    const session = await openSession({ maxMemoryBytes: 1e6 });
    const dag = chain();
    dag.vertices[0].source = range(2000);
    for (const _ of range(100)) expect((await run(session, dag)).status.state).toBe("SUCCEEDED");
  });
});

describe("SLA events", () => {
  // The DAG waits 100 ms for its turn, and then runs for 300.
  test.each([
    [
      { shouldStartMs: 101, shouldEndMs: 401, maxDurationMs: 301 },
      "START_MET 100,DURATION_MET 400,END_MET 400",
    ],
    [
      { shouldStartMs: 100, shouldEndMs: 400, maxDurationMs: 300 },
      "START_MET 100,DURATION_MET 400,END_MET 400",
    ],
    [
      { shouldStartMs: 50, shouldEndMs: 350, maxDurationMs: 120 },
      "START_MISS 50,DURATION_MISS 220,END_MISS 350",
    ],
    [{ shouldEndMs: 1000 }, "END_MET 400"],
  ])("%j raises %s", async (sla, expected) => {
    const session = await openSession({ ...PLAIN, maxConcurrentDAGs: 1 });
    const events = [];
    session.subscribe((event) => event.type === "sla" && events.push(event));
    session.submitDAG(single());
    const { status } = await run(session, { ...chain(), sla });
    expect(`${events.map(({ event, atMs }) => `${event} ${atMs}`)}`).toBe(expected);
    expect(events.at(-1).dagId).toBe(status.id);
    expect(status).toMatchObject({ state: "SUCCEEDED", sla: events.map(({ event }) => event) });
  });

  test("a DAG killed in the queue misses its start at the deadline, and not before", async () => {
    const session = await openSession({ ...PLAIN, maxConcurrentDAGs: 1 });
    const events = [];
    session.subscribe(({ type, event, atMs }) => type === "sla" && events.push(`${event} ${atMs}`));
    const first = session.submitDAG(chain());
    const sla = { shouldStartMs: 250, shouldEndMs: 1000 };
    const [purged, killed] = [1, 2].map(() => session.submitDAG({ ...single(), sla }));
    purged.tryKillDAG();
    session.purge();
    killed.tryKillDAG();
    expect(killed.getDAGStatus().sla).toEqual(["END_MISS"]);
    await first.waitForCompletion();
    expect(events).toEqual(["END_MISS 0", "END_MISS 0", "START_MISS 250"]);
    const history = await loadHistory(session.exportHistory());
    const saved = history.at().getDAGClient(killed.getDagIdentifierString());
    expect(saved.getDAGStatus()).toMatchObject({ endMs: 0, sla: ["END_MISS", "START_MISS"] });
  });

  test("any unsuccessful end is END_MISS", async () => {
    const { status } = await runAlone({ ...chain(() => fail()), sla: { shouldEndMs: 1e6 } });
    expect(status.sla).toEqual(["END_MISS"]);
  });
});
