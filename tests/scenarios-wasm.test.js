// Scenarios 13 to 17: faults at the wasm boundary that public bug reports describe elsewhere.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createSession } from "dagling";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  CHAIN_OUTPUT,
  COUNTERS,
  chain,
  fail,
  gate,
  nextTurn,
  openSession,
  outputOf,
  pipe,
  range,
  refusal,
  run,
  runAlone,
  single,
  WORD_COUNTS,
  wordCount,
} from "./support/dag.js";

const memoryOf = (session) => session.getMetrics().wasmMemoryBytes;
/** Where the allocator's gaps fall follows real time, so a plateau can move by a few pages. */
const SLACK = 4 * 65_536;

// It comes first, as a leak would hide in memory that other tests had grown.
describe("17. leaks in a long-lived page", () => {
  test("5000 cycles of submit, finish or kill, and purge leave memory level", async () => {
    const session = await openSession();
    let settled;
    for (const cycle of range(5000)) {
      const client = session.submitDAG(chain());
      if (cycle % 2) await client.awaitDAGStatus([], 70).then(() => client.tryKillDAG());
      await client.waitForCompletion();
      session.purge({ olderThanMs: 0 });
      if (cycle === 500) settled = memoryOf(session);
    }
    expect(memoryOf(session) - settled).toBeLessThanOrEqual(SLACK);
  });

  test("2000 sessions, opened and closed, leave memory level", async () => {
    const levels = [];
    for (const _ of range(2000)) {
      const session = await createSession();
      session.subscribe(() => {});
      await session.submitDAG(wordCount()).awaitDAGStatus([], 560);
      session.close();
      levels.push(memoryOf(session));
    }
    expect(levels.at(-1) - levels[200]).toBeLessThanOrEqual(SLACK);
  });

  test("a purge and a close let go of the user's functions", async () => {
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    const session = await createSession();
    const watched = (use) => {
      const callback = () => {};
      return { ref: new WeakRef(callback), result: use(callback) };
    };
    const isFreed = async ({ ref }) => {
      await nextTurn();
      collect();
      return ref.deref() === undefined;
    };
    const processor = watched((callback) => session.submitDAG(single(callback)));
    const listener = watched((callback) => void session.subscribe(callback));
    await processor.result.waitForCompletion();
    session.purge();
    await nextTurn();
    expect([await isFreed(processor), await isFreed(listener)]).toEqual([true, false]);
    session.close();
    expect(await isFreed(listener)).toBe(true);
  });

  test("close twice, and use after close", async () => {
    const session = await createSession();
    const leave = session.subscribe(() => {});
    session.close();
    session.close();
    leave();
    await nextTurn();
    for (const call of ["submitDAG", "validate", "dryRun", "listDAGs", "purge", "exportHistory"])
      expect(() => session[call](wordCount()), call).toThrow(
        refusal("CLOSED", "session is closed"),
      );
  });
});

describe("13. re-entrant calls", () => {
  const CALLS = {
    status: [(_, client) => client.getDAGStatus(COUNTERS), "SUCCEEDED"],
    history: [(session) => session.exportHistory(), "SUCCEEDED"],
    purge: [(session) => session.purge(), "SUCCEEDED"],
    poll: [(_, client) => void client.awaitDAGStatus([], 1), "SUCCEEDED"],
    submit: [(session) => void session.submitDAG(wordCount()), "SUCCEEDED"],
    restart: [(session) => session.inject({ kind: "restart-master", downMs: 5 }), "SUCCEEDED"],
    kill: [(_, client) => client.tryKillDAG(), "KILLED"],
    close: [(session) => session.close(), "KILLED"],
  };
  const PLACES = {
    listener: (call, _, session) => session.subscribe(({ vertex }) => vertex === "B" && call()),
    task: (call, dag) => {
      const { processor } = dag.vertices[1];
      dag.vertices[1].processor = (ctx) => call() ?? processor(ctx);
    },
    partitioner: (call, dag) => {
      dag.edges[0].partitioner = (key) => call() ?? key % 2;
    },
    combiner: (call, dag) => {
      dag.vertices[0].source = range(16).map((index) => index >> 1);
      dag.edges[0].combine = () => call() ?? null;
    },
    commit: (call, dag) => {
      dag.vertices[2].commit = call;
    },
  };
  const cases = Object.keys(CALLS).flatMap((call) => Object.keys(PLACES).map((at) => [call, at]));

  test.each(cases)("%s from a %s", async (name, place) => {
    const [call, state] = CALLS[name];
    const session = await (name === "close" ? createSession() : openSession());
    const dag = chain();
    const made = [];
    const once = () => void (made.length === 0 && made.push(call(session, client)));
    PLACES[place](once, dag, session);
    const client = session.submitDAG(dag);
    const status = await client.waitForCompletion();
    expect(made).toHaveLength(1);
    expect(status).toMatchObject({ state, progress: { failedTaskAttemptCount: 0 } });
    if (state === "SUCCEEDED") expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
    if (name === "submit")
      await session.getDAGClient(session.listDAGs().dags[0].id).waitForCompletion();
  });

  test("listeners hear events one at a time and in order, even if one closes the session", async () => {
    const session = await createSession();
    const heard = [[], []];
    let busy = false;
    for (const events of heard) {
      session.subscribe((event) => {
        events.push(busy ? "nested" : event);
        busy = true;
        if (event.vertex === "B") session.close();
        busy = false;
      });
    }
    await session.submitDAG(chain()).waitForCompletion();
    expect(heard[0]).not.toContain("nested");
    expect(heard[0]).toContainEqual(expect.objectContaining({ type: "dag", state: "KILLED" }));
    expect(heard[1]).toEqual(heard[0]);
  });

  test("a task can await another DAG of its own session", async () => {
    const session = await openSession();
    const outer = single(async (ctx) =>
      ctx.emit(await outputOf(session, wordCount(), "Summation")),
    );
    expect(await outputOf(session, outer, "A")).toEqual([[WORD_COUNTS]]);
  });
});

describe("14. user code throws or returns junk", () => {
  test("100,000 throws and 100,000 bad submissions leave memory flat", async () => {
    const session = await openSession({ maxFailedAttempts: 1000 });
    const levels = [];
    let refused = 0;
    for (const _ of range(100)) {
      const { status } = await run(
        session,
        single(() => fail("no")),
      );
      expect(status.progress.failedTaskAttemptCount).toBe(1000);
      for (const _ of range(1000)) {
        try {
          session.submitDAG({ vertices: [] });
        } catch ({ code }) {
          refused += code === "INVALID_DAG";
        }
      }
      session.purge();
      levels.push(memoryOf(session));
    }
    expect(refused).toBe(100_000);
    expect(levels.at(-1) - levels[10]).toBeLessThanOrEqual(SLACK);
  });

  const recurse = (ctx) => recurse(ctx, ctx.log("deeper"));
  const unreadable = new Proxy({}, { get: () => fail() });
  test.each([
    [() => fail(null), /Thrown: null/],
    [() => fail("text"), /Thrown: "text"/],
    [() => fail({ code: 7n }), /Thrown: \{code: 7n\}/],
    [() => Promise.reject(), /Thrown: undefined/],
    [() => fail(unreadable), /cannot be described/],
    [() => fail(new Error("\ud800")), /Error: \ufffd/],
    [() => fail(new WebAssembly.RuntimeError("not ours")), /RuntimeError: not ours/],
    [recurse, /RangeError: Maximum call stack/],
  ])("an ordinary failure that names vertex, task and cause: $1", async (processor, cause) => {
    const { status } = await runAlone(single(processor), { maxFailedAttempts: 1 });
    expect(status.diagnostics[0]).toMatch(/vertexName=A.*taskId=task_\w+_000000/);
    expect(status.diagnostics[0]).toMatch(cause);
  });

  test("what a processor returns is ignored", async () => {
    const cyclic = [];
    cyclic.push(cyclic);
    const dag = single((ctx) => [() => {}, cyclic, 1n, undefined][ctx.taskIndex], {
      parallelism: 4,
    });
    expect(await outputOf(await openSession(), dag, "A")).toEqual([[], [], [], []]);
  });

  test.each([() => fail(), async () => fail()])(
    "a listener's error is only logged",
    async (bad) => {
      const logged = vi.spyOn(console, "error").mockImplementation(() => {});
      onTestFinished(() => logged.mockRestore());
      const session = await openSession();
      const leave = session.subscribe(bad);
      expect(await outputOf(session, wordCount(), "Summation")).toEqual(WORD_COUNTS);
      leave();
      expect(logged).toHaveBeenCalledWith(expect.stringContaining("listener"), new Error("boom"));
    },
  );
});

describe("15. out of memory", () => {
  const endless = (write) => (ctx) => {
    for (let n = 0; ; n++) write(ctx, n);
  };
  const heedless = (write) => (ctx) => {
    for (let n = 0; n < 1e6; n++) {
      try {
        write(ctx, n);
      } catch {}
    }
  };
  const writes = (ctx, n) => ctx.output("B").write(n, "some text");
  const emits = (ctx, n) => ctx.emit(n);

  test.each([
    ["writes without end", endless(writes), {}],
    ["writes without end through a combiner", endless(writes), { combine: (a) => a }],
    ["emits without end", endless(emits), {}],
    ["writes one huge value", (ctx) => ctx.emit("x".repeat(2e7)), {}],
    ["catches the error and writes on", heedless(writes), {}],
    ["catches the error and emits on", heedless(emits), {}],
  ])("the budget fails a job that %s", async (_, processor, edge) => {
    const neighbour = run(await openSession(), wordCount());
    const { status } = await runAlone(pipe([], edge, { processor }), { maxMemoryBytes: 1e6 });
    expect(status).toMatchObject({ state: "FAILED", progress: { failedTaskAttemptCount: 1 } });
    expect(status.diagnostics[0]).toContain("maxMemoryBytes (1000000 bytes)");
    expect((await neighbour).status.state).toBe("SUCCEEDED");
  });

  test("the values that a combiner function holds count too", async () => {
    let written = 0;
    const processor = endless((ctx) => ctx.output("B").write(written++, "x".repeat(1000)));
    const dag = pipe([], { combine: (a) => a }, { processor });
    const { status } = await runAlone(dag, { maxMemoryBytes: 1e6 });
    expect(status.diagnostics[0]).toContain("maxMemoryBytes");
    expect(written).toBeLessThan(2000);
  });
});

test("16. memory growth leaves the bytes that callers hold unchanged", async () => {
  const session = await openSession();
  const bytes = Uint8Array.from(range(200));
  const grow = async () => {
    const before = memoryOf(session);
    const client = session.submitDAG(
      single(undefined, { source: { text: new Uint8Array(before) } }),
    );
    expect(memoryOf(session)).toBeGreaterThan(before);
    return client.waitForCompletion();
  };
  const grown = gate();
  const processor = (ctx) => {
    for (const [, value] of ctx.input("A")) {
      if (!ctx.source.length) grown.resolve(ctx.source.push(1) && grow());
      ctx.emit(value);
    }
  };
  const dag = pipe(Array(2).fill(["k", bytes]), {}, {}, { processor });
  const [kept] = await outputOf(session, dag, "B");
  await grown;
  await grow();
  expect(kept).toEqual([bytes, bytes]);
});
