// Processors that wait: on the session clock, on real timers, or for ever.
import { execFileSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";
import {
  attemptsOf,
  CHAIN_OUTPUT,
  chain,
  fail,
  gate,
  openSession,
  outputOf,
  PLAIN_COSTS,
  refusal,
  run,
  runAlone,
  single,
  wordCount,
} from "./support/dag.js";

const PLAIN = { costs: PLAIN_COSTS };

test("processors may wait on real timers, and the clock follows real time", async () => {
  const { client, status } = await runAlone(
    chain(() => delay(20)),
    PLAIN,
  );
  expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
  expect(status.endMs).toBeGreaterThan(300 + 3 * 10);
});

test("other work goes on while a task waits on the outside", async () => {
  const session = await openSession();
  const release = gate();
  const waiting = session.submitDAG(single(async (ctx) => ctx.emit(await release)));
  expect((await run(session, wordCount())).status.state).toBe("SUCCEEDED");
  expect((await waiting.awaitDAGStatus([], 20)).state).toBe("RUNNING");
  release.resolve("late");
  await waiting.waitForCompletion();
  expect(waiting.getOutput("A")).toEqual([["late"]]);
});

test("sleeps add up in turn and overlap in parallel", async () => {
  const processor = async ({ sleep }) => {
    await sleep(1000);
    await Promise.all([sleep(300), sleep(200)]);
  };
  expect((await runAlone(single(processor), PLAIN)).status.endMs).toBe(1400);
});

test.each([-1, Number.NaN, Infinity, "5"])("ctx.sleep refuses %s", async (ms) => {
  const { status } = await runAlone(single((ctx) => ctx.sleep(ms)));
  expect(status.diagnostics[0]).toContain("ctx.sleep takes a finite number");
});

test("a kill aborts ctx.signal, and rejects sleeps so that finally blocks run", async () => {
  const seen = [];
  const processor = async (ctx) => {
    try {
      await (ctx.taskIndex ? ctx.sleep(1e9) : delay(1e6, null, { signal: ctx.signal }));
    } catch (error) {
      seen.push([error.name, ctx.signal.aborted]);
    }
  };
  const client = (await openSession(PLAIN)).submitDAG(single(processor, { parallelism: 2 }));
  await client.awaitDAGStatus([], 10);
  client.tryKillDAG();
  await vi.waitFor(() => expect(seen).toEqual(Array(2).fill(["AbortError", true])));
});

test("ctx.signal of an attempt that succeeds is not aborted", async () => {
  let signal;
  await runAlone(single(async (ctx) => ({ signal } = ctx)));
  expect(signal.aborted).toBe(false);
});

test("a promise that never settles times out in real time, and the task is retried", async () => {
  const signals = [];
  const processor = (ctx) => signals.push(ctx.signal) === 1 && gate();
  const { client } = await runAlone(single(processor), { attemptTimeoutMs: 80 });
  expect(attemptsOf(client, "A")).toEqual([["FAILED:NO_PROGRESS", "SUCCEEDED"]]);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
});

test("the clock's leaps for other tasks do not time out a real wait", async () => {
  const session = await openSession({ ...PLAIN, attemptTimeoutMs: 30_000 });
  const waiting = session.submitDAG(single(() => delay(30)));
  await run(session, single({ builtin: "sleep", ms: 20_000 }, { parallelism: 30 }));
  await waiting.waitForCompletion();
  expect(attemptsOf(waiting, "A")).toEqual([["SUCCEEDED"]]);
});

test("ctx refuses to be used after its processor has finished", async () => {
  let kept;
  await runAlone(single((ctx) => (kept = ctx)));
  expect(() => kept.emit(1)).toThrow(refusal("ILLEGAL_STATE", "is an await missing?"));
});

test("a generator is refused, as it would succeed without running", async () => {
  const { status } = await runAlone(
    single(function* () {
      yield 1;
    }),
  );
  expect(status.diagnostics[0]).toContain("cannot be a generator");
});

test("ctx.random repeats on a retry, and differs by task and by seed", async () => {
  const draws = async (seed, failures) => {
    const processor = (ctx) => {
      ctx.emit([ctx.random(), ctx.random()]);
      if (ctx.attempt < failures) fail();
    };
    const dag = single(processor, { parallelism: 2 });
    return (await outputOf(await openSession({ seed }), dag, "A")).flat(2);
  };
  const first = await draws(1, 0);
  expect(await draws(1, 2)).toEqual(first);
  expect(new Set([...first, ...(await draws(2, 0))]).size).toBe(8);
  expect(first.every((draw) => draw >= 0 && draw < 1)).toBe(true);
});

test("a job runs under a test's fake timers", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const session = await openSession();
  const output = await outputOf(
    session,
    chain((ctx) => ctx.sleep(5000)),
    "C",
  );
  vi.useRealTimers();
  expect(output).toEqual(CHAIN_OUTPUT);
});

test("an idle session does not keep Node alive", () => {
  const script = `
    import { createSession } from "dagling";
    const session = await createSession({ attemptTimeoutMs: 1e7 });
    const processor = () => new Promise((resolve) => setTimeout(resolve, 5));
    const dag = { vertices: [{ name: "A", parallelism: 1, processor }], sla: { shouldEndMs: 1e7 } };
    console.log((await session.submitDAG(dag).waitForCompletion()).state);`;
  const options = { cwd: fromRoot("."), encoding: "utf8", timeout: 30_000, input: script };
  expect(execFileSync(process.execPath, ["--input-type=module"], options)).toBe("SUCCEEDED\n");
});
