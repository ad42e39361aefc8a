// Scenarios 1 to 9: scheduling faults that public bug reports describe in other DAG runtimes.
// `openSession` adds the checks that close every scenario.
import { createSession } from "dagling";
import { describe, expect, test } from "vitest";
import {
  attemptsOf,
  CHAIN_OUTPUT,
  COUNTERS,
  chain,
  fail,
  gate,
  label,
  nextTurn,
  openSession,
  PLAIN_COSTS,
  pipe,
  range,
  refusal,
  run,
  runAlone,
  single,
  WORD_COUNTS,
  wordCount,
} from "./support/dag.js";

const PLAIN = { costs: PLAIN_COSTS };
const LOST = "FAILED:OUTPUT_LOST";

describe("1. kill leaks slots", () => {
  const flaky = () => chain((ctx) => ctx.taskIndex + ctx.attempt === 0 && fail());

  test.each(["running", "suspended", "queued"])("killed %s, at every step", async (how) => {
    for (let step = 0, killed = true; killed; step++) {
      const session = await openSession({
        containers: 1,
        maxConcurrentDAGs: how === "queued" ? 1 : 2,
      });
      const ahead = how === "queued" ? session.submitDAG(wordCount()) : undefined;
      const victim = session.submitDAG(flaky());
      const behind = session.submitDAG(wordCount());
      let steps = 0;
      killed = false;
      session.subscribe(() => {
        if (steps++ !== step || victim.getDAGStatus().isCompleted) return;
        killed = true;
        if (how === "suspended") victim.suspend();
        victim.tryKillDAG();
        victim.tryKillDAG();
      });
      expect((await victim.waitForCompletion()).state).toBe(killed ? "KILLED" : "SUCCEEDED");
      for (const client of [behind, ahead ?? behind]) {
        await client.waitForCompletion();
        expect(client.getOutput("Summation")).toEqual(WORD_COUNTS);
      }
      if (!killed) expect(step).toBeGreaterThan(15);
    }
  });
});

describe("2. late result after kill and rerun", () => {
  test.each([
    ["resolve", "rerun"],
    ["reject", "rerun"],
    ["resolve", "purge"],
    ["reject", "purge"],
  ])("%s after %s", async (settle, verb) => {
    const session = await openSession({ ...PLAIN, containers: 1 });
    const gates = [];
    const processor = async (ctx) => {
      const name = await gates[gates.push(gate()) - 1];
      ctx.emit(name);
      ctx.counter("User", name).increment();
    };
    let client = session.submitDAG(single(processor));
    await client.awaitDAGStatus([], 1);
    client.tryKillDAG();
    await client.waitForCompletion();
    if (verb === "rerun") client.rerun();
    else client = session.purge() && session.submitDAG(single(processor));
    await client.awaitDAGStatus([], 1);

    gates[0][settle]("stale");
    expect((await client.awaitDAGStatus([], 5)).progress.runningTaskCount).toBe(1);
    expect(session.getMetrics().busySlots).toBe(1);
    gates[1].resolve("fresh");
    expect((await client.waitForCompletion(COUNTERS)).counters.User).toEqual({ fresh: 1 });
    expect(client.getOutput("A")).toEqual([["fresh"]]);
  });
});

describe("3. two attempts both finish", () => {
  test("a straggler and its copy end in one tick, and then the winner's output is lost", async () => {
    // The copy starts at 200 ms, twice the median, and so ends with the original at 300.
    const faults = [
      { kind: "slow-attempt", vertex: "A", task: 1, ms: 200 },
      { kind: "lose-output", vertex: "A", task: 1, at: { ms: 350 } },
    ];
    const { client, status } = await runAlone(chain(), { ...PLAIN, speculation: true, faults });
    const { attempts } = client.getTask("A", 1);
    expect(attempts.map(({ endMs }) => endMs).slice(1)).toEqual([300, 450]);
    expect(attemptsOf(client, "A")[1]).toEqual([
      LOST,
      "KILLED:TERMINATED_INEFFECTIVE_SPECULATION",
      "SUCCEEDED",
    ]);
    expect([client.getOutput("C"), status.counters.User.RUNS]).toEqual([CHAIN_OUTPUT, 6]);
  });

  test("a timed-out attempt and its replacement end in one tick", async () => {
    const both = gate();
    const processor = async (ctx) => {
      if (ctx.attempt === 1) both.resolve();
      await both;
      ctx.emit(ctx.attempt);
    };
    const { client } = await runAlone(single(processor), { attemptTimeoutMs: 100 });
    expect(attemptsOf(client, "A")).toEqual([["FAILED:NO_PROGRESS", "SUCCEEDED"]]);
    expect(client.getOutput("A")).toEqual([[1]]);
  });

  test("a sink that fails after it has written is committed once", async () => {
    const committed = [];
    const dag = chain();
    dag.vertices[2].commit = (partitions) => committed.push(partitions);
    await runAlone(dag, { faults: [{ kind: "fail-attempt", vertex: "C", task: 0 }] });
    expect(committed).toEqual([CHAIN_OUTPUT]);
  });
});

describe("4. retries count twice", () => {
  test.each([
    ["a throw half way", 50, []],
    ["lost output", -1, [{ kind: "lose-output", vertex: "A", task: 0, at: { progress: 0.5 } }]],
  ])("%s", async (_, failAt, faults) => {
    const processor = (ctx) => {
      for (const id of ctx.source) {
        if (ctx.attempt === 0 && id === failAt) fail();
        ctx.output("B").write(id, null);
        ctx.emit(id);
        ctx.counter("User", "N").increment();
      }
    };
    const { client, status } = await runAlone(pipe(range(100), {}, { processor }), { faults });
    expect(attemptsOf(client, "A")[0]).toHaveLength(2);
    expect(client.getOutput("A")).toEqual([range(100)]);
    expect(client.getOutput("B")[0]).toHaveLength(100);
    expect(status.counters.User.N).toBe(100);
  });
});

describe("5. lost shuffle output", () => {
  test("the needed producers run again in cascade", async () => {
    const runs = [];
    const dag = chain((ctx) => runs.push(label(ctx)), "one-to-one");
    const session = await openSession({ ...PLAIN, containers: 1, maxFailedAttempts: 2 });
    const client = session.submitDAG(dag);
    expect((await client.awaitDAGStatus([], 550)).progress.succeededTaskCount).toBe(5);
    session.inject({ kind: "kill-container", container: 0 });
    const status = await client.waitForCompletion();
    expect(runs.slice(6)).toEqual(["A/1/1", "B/1/1", "C/1/1"]);
    expect(client.getOutput("C").flat()).toEqual(range(8));
    expect(status.vertexProgress.C.failedTaskAttemptCount).toBe(0);
  });

  test("endless loss fails after maxFailedAttempts", async () => {
    const session = await openSession({ containers: 1 });
    const client = session.submitDAG(chain());
    session.subscribe(({ type, vertex, task, state }) => {
      if (type === "attempt" && vertex === "B" && task === 0 && state === "RUNNING")
        session.inject({ kind: "lose-output", vertex: "A", task: 0 });
    });
    const status = await client.waitForCompletion();
    expect(status.state).toBe("FAILED");
    expect(status.diagnostics.join()).toContain("output was lost");
    expect(attemptsOf(client, "A")[0]).toEqual([LOST, LOST, LOST, LOST]);
  });
});

test.each([1, 2])("6. consumers hold every one of %d slots", async (containers) => {
  const session = await openSession({ ...PLAIN, containers });
  const client = session.submitDAG(chain(undefined, "broadcast"));
  const before = await client.awaitDAGStatus([], 200 / containers + 50);
  expect(before.vertexProgress.B.runningTaskCount).toBe(containers);
  session.inject({ kind: "lose-output", vertex: "A", task: 0 });
  const status = await client.waitForCompletion();
  expect(status.vertexProgress.B).toMatchObject({
    succeededTaskCount: 2,
    failedTaskAttemptCount: 0,
  });
  expect(client.getOutput("C").map((ids) => ids.length)).toEqual([16, 16]);
});

test.each([
  ["ctx.random", (ctx) => Math.floor(ctx.random() * 2), ["SUCCEEDED"]],
  ["a rule that differs by attempt", (ctx, id) => (id + ctx.attempt) % 2, undefined],
  ["Math.random", () => Math.floor(Math.random() * 2), undefined],
])("7. rerun of a producer that partitions by %s", async (_, pick, firstReducer) => {
  const processor = (ctx) => {
    for (const id of ctx.source) ctx.output("B").write(pick(ctx, id), id);
  };
  const dag = pipe(range(1000), {}, { processor, parallelism: 2 }, { parallelism: 2 });
  const faults = [{ kind: "lose-output", vertex: "A", task: 0, at: { progress: 0.75 } }];
  const { client } = await runAlone(dag, { containers: 1, faults });
  const ids = client.getOutput("B").flatMap((pairs) => pairs.map(([, id]) => id));
  expect(ids.sort((a, b) => a - b)).toEqual(range(1000));
  expect(attemptsOf(client, "B")[0]).toEqual(firstReducer ?? ["KILLED:INPUT_CHANGED", "SUCCEEDED"]);
});

describe("8. nothing to do", () => {
  const emptied = (edit) => {
    const dag = chain();
    edit(dag.vertices);
    return dag;
  };
  test.each([
    ["empty input", (vertices) => Object.assign(vertices[0], { source: [] })],
    ["no root tasks", (vertices) => Object.assign(vertices[0], { parallelism: 0, source: [] })],
    ["no middle tasks", (vertices) => Object.assign(vertices[1], { parallelism: 0 })],
    ["no leaf tasks", (vertices) => Object.assign(vertices[2], { parallelism: 0 })],
    [
      "no tasks",
      (vertices) => vertices.map((v) => Object.assign(v, { parallelism: 0, source: [] })),
    ],
  ])("%s", async (name, edit) => {
    const session = await openSession();
    const client = session.submitDAG(emptied(edit));
    const lines = [];
    await client.waitForCompletionWithStatusUpdates(COUNTERS, (line) => lines.push(line));
    expect(client.getOutput("C").flat()).toEqual([]);
    expect(lines.join()).not.toContain("NaN");

    const killed = session.submitDAG(emptied(edit));
    killed.tryKillDAG();
    expect((await killed.waitForCompletion()).state).toBe(
      name === "no tasks" ? "SUCCEEDED" : "KILLED",
    );
  });
});

describe("9. work that can never run, or that poisons others", () => {
  test("zero slots are refused", async () => {
    for (const options of [{ containers: 0 }, { slotsPerContainer: 0 }, { maxConcurrentDAGs: 0 }])
      await expect(createSession(options)).rejects.toThrow(refusal("BAD_INPUT", "must be from 1"));
  });

  test("a task too large for the session is refused", async () => {
    const session = await openSession({ maxMemoryBytes: 100_000 });
    for (const source of [range(100_000), { text: "word\n".repeat(100_000) }])
      expect(() => session.submitDAG(single(undefined, { source }))).toThrow(/maxMemoryBytes/);
  });

  test("the last container is replaced", async () => {
    const faults = [{ kind: "kill-container", container: 0, at: { progress: 0.5 } }];
    const { session, client } = await runAlone(chain(), { containers: 1, faults });
    expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
    expect(session.getMetrics().containersLaunched).toBe(2);
  });

  test("a DAG that always fails leaves the one beside it alone", async () => {
    const session = await openSession({ containers: 1, dagPriority: "concurrent" });
    const [bad, good] = await Promise.all(
      [chain(() => fail()), chain()].map((dag) => run(session, dag)),
    );
    expect(bad.status.state).toBe("FAILED");
    expect(good.status.progress).toMatchObject({
      failedTaskAttemptCount: 0,
      killedTaskAttemptCount: 0,
    });
    expect(good.client.getOutput("C")).toEqual(CHAIN_OUTPUT);
  });

  test("suspended DAGs that fill the limit are named as the reason", async () => {
    const session = await openSession({ maxConcurrentDAGs: 1 });
    const [first, second] = [chain(), chain()].map((dag) => session.submitDAG(dag));
    first.suspend();
    await nextTurn();
    expect((await second.awaitDAGStatus([], 1e6)).state).toBe("SUBMITTED");
    expect(session.getQueue().dags.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/maxConcurrentDAGs is 1.* 1 of them are suspended/),
      "it is suspended",
    ]);
    first.resume();
    expect((await second.waitForCompletion()).state).toBe("SUCCEEDED");
  });
});
