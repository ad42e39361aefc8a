import { createSession } from "dagling";
import { describe, expect, test } from "vitest";
import {
  COUNTERS,
  chain,
  fail,
  openSession,
  PLAIN_COSTS,
  range,
  refusal,
  runAlone,
  single,
  WORD_COUNTS,
  wordCount,
} from "./support/dag.js";

const PLAIN = { costs: PLAIN_COSTS };
const APP = "1700000000000_0001";

describe("status", () => {
  test("has Tez's identifiers", async () => {
    const { session, client, status } = await runAlone(wordCount());
    const task = client.getTasks("Tokenizer")[1];
    expect([
      status.id,
      client.getVertexStatus("Summation").id,
      task.id,
      task.attempts[0].id,
    ]).toEqual([
      `dag_${APP}_1`,
      `vertex_${APP}_1_01`,
      `task_${APP}_1_00_000001`,
      `attempt_${APP}_1_00_000001_0`,
    ]);
    expect(client.getDagIdentifierString()).toBe(status.id);
    expect(client.getSessionIdentifierString()).toBe(`application_${APP}`);
    expect(client.getExecutionContext()).toContain(`application_${APP}`);
    expect(session.getDAGClient(status.id).getOutput("Summation")).toEqual(WORD_COUNTS);
  });

  test("is a snapshot, with counters and memory only when asked", async () => {
    const client = (await openSession(PLAIN)).submitDAG(chain());
    const early = await client.awaitDAGStatus(null, 150);
    const full = client.getDAGStatus(new Set(["GET_COUNTERS", "GET_MEMORY_USAGE"]));
    const final = await client.waitForCompletion();
    expect(early).toMatchObject({
      name: "chain",
      run: 0,
      state: "RUNNING",
      isCompleted: false,
      source: "AM",
      progress: { totalTaskCount: 6, succeededTaskCount: 2, runningTaskCount: 2 },
      vertexProgress: { A: { succeededTaskCount: 2 }, B: { runningTaskCount: 2 }, C: {} },
    });
    expect(Object.keys(early).filter((key) => /counters|memory/.test(key))).toEqual([]);
    expect(client.getVertexStatus("A")).not.toHaveProperty("counters");
    expect(full.counters.User.RUNS).toBe(2);
    expect(full.memory.dagBytes).toBeGreaterThan(0);
    expect(final).toMatchObject({ isCompleted: true, source: "HISTORY", endMs: 300 });
  });

  test("gives each attempt its container, modelled times and log", async () => {
    const processor = async (ctx) => {
      ctx.log(`${ctx.source.length} records`);
      ctx.log({ of: ctx.parallelism });
      await ctx.sleep(1000);
    };
    const { client } = await runAlone(single(processor, { parallelism: 2, source: range(200) }));
    expect(client.getTasks("A").map((task) => task.attempts)).toMatchObject(
      range(2).map((container) => [
        { container, startMs: 500, endMs: 1560, logs: ["100 records", "{of: 2}"] },
      ]),
    );
  });

  test("lists stages with their shuffled records", async () => {
    expect((await runAlone(wordCount())).client.getStages()).toEqual([
      {
        name: "Tokenizer",
        tasks: 2,
        skipped: false,
        shuffleWriteRecords: 6,
        shuffleReadRecords: 0,
      },
      {
        name: "Summation",
        tasks: 1,
        skipped: false,
        shuffleWriteRecords: 0,
        shuffleReadRecords: 6,
      },
    ]);
  });

  test("keeps names that objects inherit", async () => {
    const processor = (ctx) => {
      ctx.counter("__proto__", "__proto__").increment(2);
      ctx.counter("constructor", "toString").increment();
    };
    const { status } = await runAlone(single(processor, { name: "__proto__" }));
    expect(Object.keys(status.vertexProgress)).toEqual(["__proto__"]);
    const json = JSON.stringify(status.counters);
    expect(json).toContain('"__proto__":{"__proto__":2}');
    expect(json).toContain('"constructor":{"toString":1}');
  });
});

describe("the long poll", () => {
  const sleeper = single({ builtin: "sleep", ms: 3_600_000 });

  test("waits on the session clock, and task progress does not wake it", async () => {
    const session = await openSession(PLAIN);
    const client = session.submitDAG(chain());
    expect((await client.awaitDAGStatus([], 250)).state).toBe("RUNNING");
    expect(session.now()).toBe(250);
    expect((await client.awaitDAGStatus([], 5000)).state).toBe("SUCCEEDED");
    expect(session.now()).toBe(300);
  });

  test("with 0 answers at once, and with -1 at the end", async () => {
    const session = await openSession(PLAIN);
    const client = session.submitDAG(sleeper);
    expect((await client.awaitDAGStatus([], 0)).state).toBe("RUNNING");
    expect(session.now()).toBe(0);
    expect((await client.awaitDAGStatus(COUNTERS, -1)).counters.DAGCounter).toBeDefined();
    expect(session.now()).toBe(3_600_100);
  });

  test("a loop of polls with timeout 0 lets the DAG finish", async () => {
    const client = (await openSession()).submitDAG(wordCount());
    let polls = 0;
    while (polls < 100_000 && !(await client.awaitDAGStatus([], 0)).isCompleted) polls++;
    expect(client.getDAGStatus().state).toBe("SUCCEEDED");
  });

  test("several polls settle in the order of their deadlines", async () => {
    const session = await openSession(PLAIN);
    const client = session.submitDAG(sleeper);
    const times = [];
    const poll = (ms) => client.awaitDAGStatus([], ms).then(() => times.push(session.now()));
    await Promise.all([-1, 30, 10, 20].map(poll));
    expect(times).toEqual([10, 20, 30, 3_600_100]);
  });
});

describe("progress lines", () => {
  const linesOf = async (dag, options) => {
    const lines = [];
    const client = (await openSession({ ...PLAIN, containers: 1 })).submitDAG(dag);
    await client.waitForCompletionWithStatusUpdates(options, (line) => lines.push(line));
    return lines;
  };

  test("are Tez's", async () => {
    const flaky = (ctx) => (ctx.taskIndex + ctx.attempt === 0 ? fail() : ctx.sleep(450));
    const counts = (done, running) =>
      `TotalTasks: 3 Succeeded: ${done} Running: ${running} Failed: 0 Killed: 0`;
    const print = (state, percent, counts) => [
      `DAG: State: ${state} Progress: ${percent}% ${counts}`,
      `\tVertexStatus: VertexName: A Progress: ${percent}% ${counts}`,
    ];
    expect(await linesOf(single(flaky, { parallelism: 3 }))).toEqual([
      "DAG initialized: CurrentState=Running",
      ...print("RUNNING", 0, counts(0, 0)),
      ...print("RUNNING", 33.33, `${counts(1, 1)} FailedTaskAttempts: 1`),
      ...print("RUNNING", 66.67, `${counts(2, 1)} FailedTaskAttempts: 1`),
      ...print("SUCCEEDED", 100, `${counts(3, 0)} FailedTaskAttempts: 1`),
      "DAG completed. FinalState=SUCCEEDED",
    ]);
  });

  test("repeat after five quiet seconds, and give counters once, at the end", async () => {
    const lines = await linesOf(single({ builtin: "sleep", ms: 12_000 }), COUNTERS);
    expect(lines.filter((line) => line.startsWith("DAG: State: RUNNING"))).toHaveLength(3);
    expect(lines.filter((line) => line.includes("NUM_SUCCEEDED_TASKS=1"))).toHaveLength(1);
    expect(lines.at(-1)).toBe("DAG completed. FinalState=SUCCEEDED");
  });
});

describe("the session", () => {
  test("tells subscribers of every change until they leave", async () => {
    const session = await openSession(PLAIN);
    const events = [];
    const leave = session.subscribe((event) => events.push(event));
    await session.submitDAG(single()).waitForCompletion();
    leave();
    await session.submitDAG(single()).waitForCompletion();
    const story = events.filter(({ type }) => type !== "container");
    expect(story.map(({ atMs, type, state }) => `${atMs} ${type} ${state}`)).toEqual([
      "0 dag SUBMITTED",
      "0 dag RUNNING",
      "0 vertex RUNNING",
      "0 attempt RUNNING",
      "100 attempt SUCCEEDED",
      "100 vertex SUCCEEDED",
      "100 dag SUCCEEDED",
    ]);
  });

  test("close kills what runs, settles waiters, and leaves clients their results", async () => {
    const session = await createSession();
    const done = session.submitDAG(wordCount());
    const before = await done.waitForCompletion(COUNTERS);
    const states = [];
    session.subscribe(({ type, state }) => type === "dag" && states.push(state));
    const running = session.submitDAG(chain());
    const waiters = [running.waitForCompletion(), running.awaitDAGStatus([], 1e6)];
    session.close();
    expect(await Promise.all(waiters)).toMatchObject([{ state: "KILLED" }, { state: "KILLED" }]);
    expect(states.at(-1)).toBe("KILLED");
    expect(done.getDAGStatus(COUNTERS)).toEqual(before);
    expect(await done.waitForCompletionWithStatusUpdates(COUNTERS, () => {})).toEqual(before);
    expect(done.getOutput("Summation")).toEqual(WORD_COUNTS);
    expect(session.getMetrics()).toMatchObject({ storedBytes: 0, containersAlive: 0 });
    expect(() => done.rerun()).toThrow(refusal("ILLEGAL_STATE", "session closed"));
  });

  test("sessions share nothing", async () => {
    const [first, second] = [await createSession(), await openSession()];
    const clients = [first, second].map((session) => session.submitDAG(wordCount()));
    first.close();
    const ends = await Promise.all(clients.map((client) => client.waitForCompletion()));
    expect(ends.map(({ state }) => state)).toEqual(["KILLED", "SUCCEEDED"]);
  });
});
