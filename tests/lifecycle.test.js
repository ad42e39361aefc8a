// Retries, fatal errors, tolerated failures, commit and kill, and what the diagnostics say.
import { FatalError } from "dagling";
import { describe, expect, test } from "vitest";
import {
  attemptsOf,
  chain,
  fail,
  gate,
  openSession,
  PLAIN_COSTS,
  refusal,
  runAlone,
  single,
} from "./support/dag.js";

const THREW = "FAILED:FRAMEWORK_ERROR";

describe("failure", () => {
  test.each([
    ["throws", (ctx) => ctx.attempt < 3 && fail()],
    ["rejects", async (ctx) => ctx.attempt < 3 && fail()],
  ])("a processor that %s is retried, and leaves no trace on the DAG", async (_, processor) => {
    const { client, status } = await runAlone(single(processor));
    expect(status).toMatchObject({ state: "SUCCEEDED", diagnostics: [] });
    expect(attemptsOf(client, "A")).toEqual([[THREW, THREW, THREW, "SUCCEEDED"]]);
    expect(client.getTask("A", 0).attempts.map(({ reason }) => reason)).toMatchObject([
      null,
      ...[0, 1, 2].map((attempt) => ({ kind: "retry", vertex: "A", task: 0, attempt })),
    ]);
  });

  test("the failure that reaches maxFailedAttempts fails the DAG", async () => {
    const dag = single(() => fail());
    const { client, status } = await runAlone(dag, { maxFailedAttempts: 2 });
    expect(status.state).toBe("FAILED");
    expect(attemptsOf(client, "A")).toEqual([[THREW, THREW]]);
    expect(() => client.getOutput("A")).toThrow(refusal("ILLEGAL_STATE", "is FAILED"));
  });

  test("FatalError, or a class that extends it, is not retried", async () => {
    class BadConfig extends FatalError {}
    for (const Fatal of [FatalError, BadConfig]) {
      const { client } = await runAlone(single(async () => fail(new Fatal("no"))));
      expect(attemptsOf(client, "A")).toEqual([["FAILED:APPLICATION_ERROR"]]);
    }
  });

  test.each([
    [25, "SUCCEEDED"],
    [24, "FAILED"],
  ])("with maxFailedPercent %d, one failed task of four gives %s", async (percent, state) => {
    const processor = (ctx) => {
      ctx.emit(ctx.taskIndex);
      if (ctx.taskIndex === 1) fail();
    };
    const dag = single(processor, { parallelism: 4, maxFailedPercent: percent });
    const { client, status } = await runAlone(dag);
    expect(status).toMatchObject({ state, progress: { failedTaskCount: 1 } });
    if (state === "SUCCEEDED") expect(client.getOutput("A")).toEqual([[0], [], [2], [3]]);
  });

  test("all four levels give the user's message and stack, and none of dagling's", async () => {
    function parseRow() {
      throw new RangeError("row 7 is bad", { cause: new Error("no comma") });
    }
    const { client, status } = await runAlone(single(() => parseRow()));
    const task = client.getTask("A", 0);
    for (const level of [task.attempts[0], task, client.getVertexStatus("A"), status]) {
      const text = level.diagnostics.join("\n");
      expect(text).toMatch(/RangeError: row 7 is bad\n +at parseRow .*lifecycle.test.js/);
      expect(text).toContain("Caused by: Error: no comma");
      expect(text).not.toMatch(/wasm|dist.node\.js/);
    }
    expect(status.diagnostics[0]).toContain(`vertexName=A`);
    expect(status.diagnostics[0]).toContain(`taskId=${task.id}`);
  });

  test("a huge message and a hundred failed tasks give diagnostics of bounded size", async () => {
    const dag = single(() => fail(new Error("x".repeat(100_000))), { parallelism: 100 });
    const { status } = await runAlone(dag, { containers: 100, maxFailedAttempts: 1 });
    expect(status.diagnostics.join().length).toBeLessThan(200_000);
  });
});

describe("commit", () => {
  const committing = (commit, onRun) => {
    const dag = chain(onRun);
    dag.vertices[2].commit = commit;
    return dag;
  };

  test("runs once with each task's records, and the DAG waits for it", async () => {
    const [entered, release] = [gate(), gate()];
    const calls = [];
    const commit = (partitions) => {
      entered.resolve(calls.push(partitions));
      return release;
    };
    const retried = (ctx) => ctx.attempt === 0 && fail();
    const client = (await openSession()).submitDAG(committing(commit, retried));
    await entered;
    expect(client.getVertexStatus("C").state).toBe("COMMITTING");
    expect(client.getDAGStatus().state).toBe("RUNNING");
    expect(() => client.getOutput("C")).toThrow(refusal("ILLEGAL_STATE", "is RUNNING"));
    release.resolve();
    expect((await client.waitForCompletion()).state).toBe("SUCCEEDED");
    expect(calls).toEqual([client.getOutput("C")]);
  });

  test("does not run if a later vertex fails", async () => {
    let commits = 0;
    const dag = chain((ctx) => ctx.vertexName === "C" && fail());
    dag.vertices[0].commit = () => commits++;
    expect((await runAlone(dag)).status.state).toBe("FAILED");
    expect(commits).toBe(0);
  });

  test.each([() => fail(), async () => fail()])("an error in it fails the DAG", async (commit) => {
    const { client, status } = await runAlone(committing(commit));
    expect(status.state).toBe("FAILED");
    expect(status.diagnostics.join("\n")).toMatch(/Error: boom.*due to COMMIT_FAILURE/s);
    expect(client.getVertexStatus("C").state).toBe("FAILED");
  });

  test("a kill does not wait for it", async () => {
    const [entered, release] = [gate(), gate()];
    const client = (await openSession()).submitDAG(committing(() => entered.resolve() ?? release));
    await entered;
    client.tryKillDAG();
    expect((await client.waitForCompletion()).state).toBe("KILLED");
    release.reject(new Error("late"));
  });
});

describe("kill", () => {
  test("leaves finished vertices as they are", async () => {
    const client = (await openSession({ costs: PLAIN_COSTS })).submitDAG(chain());
    await client.awaitDAGStatus([], 150);
    client.tryKillDAG();
    expect(await client.waitForCompletion()).toMatchObject({
      state: "KILLED",
      endMs: 150,
      progress: { succeededTaskCount: 2, killedTaskCount: 4, killedTaskAttemptCount: 0 },
    });
    expect([..."ABC"].map((name) => client.getVertexStatus(name).state)).toEqual([
      "SUCCEEDED",
      "KILLED",
      "KILLED",
    ]);
    expect(attemptsOf(client, "B").flat()).toEqual(Array(2).fill("KILLED:TERMINATED_BY_CLIENT"));
  });

  test("does nothing to a finished DAG", async () => {
    const { client } = await runAlone(chain());
    const before = client.getDAGStatus();
    client.tryKillDAG();
    expect(await client.waitForCompletion()).toEqual(before);
  });

  test("reaches a built-in in the middle of a large input", async () => {
    const source = { text: "a b c d\n".repeat(1_000_000) };
    const dag = single({ builtin: "tokenize" }, { source });
    const client = (await openSession()).submitDAG(dag);
    while (client.getDAGStatus().progress.runningTaskCount === 0)
      await new Promise((resolve) => setImmediate(resolve));
    client.tryKillDAG();
    await client.waitForCompletion();
    const { counters } = client.getTask("A", 0).attempts[0];
    expect(counters.TaskCounter.INPUT_RECORDS_PROCESSED).toBeLessThan(1_000_000);
  });
});
