// Sessions, small DAGs and closing checks for the tests of the DAG API.
import { createSession } from "dagling";
import { expect, onTestFinished } from "vitest";

export const COUNTERS = ["GET_COUNTERS"];
/** Every attempt takes 100 ms and containers start at once, so times can be worked out by hand. */
export const PLAIN_COSTS = { containerLaunchMs: 0, taskMs: 100, recordMs: 0 };

/** A session that must be sound when the test ends, whatever the test did to it. */
export async function openSession(options = {}) {
  const session = await createSession(options);
  const ends = new Map();
  session.subscribe(({ type, dagId, run, state }) => {
    if (type !== "dag" || ["SUBMITTED", "RUNNING", "SUSPENDED"].includes(state)) return;
    ends.set(`${dagId} run ${run}`, [...(ends.get(`${dagId} run ${run}`) ?? []), state]);
  });
  onTestFinished(async () => {
    try {
      await expectSound(session, ends);
    } finally {
      session.close();
    }
  });
  return session;
}

async function expectSound(session, ends) {
  await nextTurn();
  for (const { id, run, state } of session.listDAGs({ len: 1e6 }).dags) {
    const client = session.getDAGClient(id);
    const { isCompleted, progress } = client.getDAGStatus();
    expect(isCompleted, `${id} has ended`).toBe(true);
    expect(ends.get(`${id} run ${run}`), `how ${id} was reported`).toEqual([state]);
    expect(progress.runningTaskCount).toBe(0);
    // Past this size, listing every attempt would take longer than the test did.
    if (progress.totalTaskCount > 2000) continue;
    const attempts = client
      .getStages()
      .flatMap(({ name }) => client.getTasks(name).flatMap((task) => task.attempts));
    expect(attempts.filter(({ state }) => ["STARTING", "RUNNING"].includes(state))).toEqual([]);
  }
  expect([...ends].filter(([, states]) => states.length > 1)).toEqual([]);
  expect(session.getMetrics()).toMatchObject({ busySlots: 0, queuedAttempts: 0 });
  session.purge({ olderThanMs: 0 });
  expect(session.getMetrics().storedBytes).toBe(0);
  expect(await outputOf(session, wordCount(), "Summation")).toEqual(WORD_COUNTS);
}

/** Resolves to the client and the final status, with counters. */
export async function run(session, dag) {
  const client = session.submitDAG(dag);
  return { client, status: await client.waitForCompletion(COUNTERS) };
}

/** The same in a session of its own. */
export async function runAlone(dag, options) {
  const session = await openSession(options);
  return { session, ...(await run(session, dag)) };
}

export async function outputOf(session, dag, vertex) {
  const { client, status } = await run(session, dag);
  expect(status.state, status.diagnostics.join("\n")).toBe("SUCCEEDED");
  return client.getOutput(vertex);
}

export function wordCount() {
  const tokenize = (ctx) => {
    for (const line of ctx.source)
      for (const word of line.split(" ")) ctx.output("Summation").write(word, 1);
  };
  const sum = (ctx) => {
    for (const [word, ones] of ctx.input("Tokenizer")) ctx.emit(`${word} ${ones.length}`);
  };
  return {
    name: "wordcount",
    vertices: [
      { name: "Tokenizer", parallelism: 2, source: ["to be or", "not to be"], processor: tokenize },
      { name: "Summation", parallelism: 1, processor: sum },
    ],
    edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather", ordered: true }],
  };
}
export const WORD_COUNTS = [["be 2", "not 1", "or 1", "to 2"]];

/** One vertex, "A". */
export function single(processor, vertex = {}, dag = {}) {
  return { vertices: [{ name: "A", parallelism: 1, processor, ...vertex }], ...dag };
}

/** "A" writes its source of pairs to "B", which emits what it reads. */
export function pipe(pairs, edge = {}, a = {}, b = {}) {
  const write = (ctx) => {
    for (const [key, value] of ctx.source) ctx.output("B").write(key, value);
  };
  const read = (ctx) => {
    for (const pair of ctx.input("A")) ctx.emit(pair);
  };
  return {
    vertices: [
      { name: "A", parallelism: 1, source: pairs, processor: write, ...a },
      { name: "B", parallelism: 1, processor: read, ...b },
    ],
    edges: [{ from: "A", to: "B", movement: "scatter-gather", ...edge }],
  };
}

/** A -> B -> C, two tasks each, which carry 0 to 7 through. `onRun(ctx)` starts every attempt. */
export function chain(onRun = () => {}, movement = "scatter-gather") {
  const vertex = (name, from, to) => ({
    name,
    parallelism: 2,
    source: from ? undefined : range(8),
    async processor(ctx) {
      await onRun(ctx);
      ctx.counter("User", "RUNS").increment();
      for (const id of from ? Array.from(ctx.input(from), ([key]) => key) : ctx.source) {
        if (to) ctx.output(to).write(id, null);
        else ctx.emit(id);
      }
    },
  });
  return {
    name: "chain",
    vertices: [vertex("A", null, "B"), vertex("B", "A", "C"), vertex("C", "B", null)],
    edges: [
      { from: "A", to: "B", movement },
      { from: "B", to: "C", movement },
    ],
  };
}
export const CHAIN_OUTPUT = [
  [0, 2, 4, 6],
  [1, 3, 5, 7],
];

/** Each task's attempts, as "SUCCEEDED" or "FAILED:OUTPUT_LOST". */
export function attemptsOf(client, vertex) {
  const describe = ({ state, cause }) => (cause ? `${state}:${cause}` : state);
  return client.getTasks(vertex).map((task) => task.attempts.map(describe));
}

export const label = (ctx) => `${ctx.vertexName}/${ctx.taskIndex}/${ctx.attempt}`;
export const range = (length) => Array.from({ length }, (_, index) => index);
export const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

export function fail(thrown = new Error("boom")) {
  throw thrown;
}

/** A promise with its `resolve` and `reject` on it. */
export function gate() {
  const handles = {};
  const promise = new Promise((resolve, reject) => Object.assign(handles, { resolve, reject }));
  return Object.assign(promise, handles);
}

/** Matches a `DaglingError`, for `toThrow`. */
export function refusal(code, message) {
  const matches = typeof message === "string" ? "stringContaining" : "stringMatching";
  return expect.objectContaining({ name: "DaglingError", code, message: expect[matches](message) });
}
