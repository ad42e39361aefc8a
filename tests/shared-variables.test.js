// Accumulators count each accepted update once, and no attempt sees another's broadcast.
import { setTimeout } from "node:timers/promises";
import { createSession } from "dagling";
import { describe, expect, test } from "vitest";
import { createBrowserSession } from "./support/browser-sdk.js";

const PLATFORMS = [
  ["Node", createSession],
  ["a browser", createBrowserSession],
];

function submitProcessor(session, processor, parallelism = 1) {
  return session.submitDAG({ vertices: [{ name: "A", parallelism, processor }] });
}

describe.each(PLATFORMS)("in %s", (_, createSession) => {
  test.each([
    ["ctx.sleep", (ctx) => ctx.sleep(1)],
    ["a timer", () => setTimeout(1)],
    ["a resolved promise", () => Promise.resolve()],
  ])("a processor cannot add to an accumulator after awaiting %s", async (_, wait) => {
    const session = await createSession();
    const total = session.sparkContext.longAccumulator();
    const client = submitProcessor(session, async (ctx) => {
      await wait(ctx);
      total.add(1);
      if (ctx.attempt < 2) throw new Error("retry");
    });
    const { state, diagnostics } = await client.waitForCompletion();
    expect([state, total.value]).toEqual(["FAILED", 0]);
    expect(diagnostics[0]).toContain("use ctx.counter");
    total.add(5);
    expect(total.value).toBe(5);
  });

  test.each([10, 100_000])("processors share no broadcast of %i numbers", async (length) => {
    const session = await createSession();
    const broadcast = session.sparkContext.broadcast(new Float64Array(length));
    const processor = async (ctx) => {
      await [undefined, ctx.sleep(1), setTimeout(1), setTimeout(1)][ctx.taskIndex];
      ctx.emit(++broadcast.value[0]);
    };
    const client = submitProcessor(session, processor, 4);
    await client.waitForCompletion();
    expect(client.getOutput("A").flat()).toEqual([1, 1, 1, 1]);
    expect(broadcast.value[0]).toBe(0);
  });
});

test("the driver and a listener may add while a processor is pending", async () => {
  const session = await createSession();
  const total = session.sparkContext.longAccumulator();
  session.subscribe(({ type, state }) => type === "dag" && state === "SUCCEEDED" && total.add(10));
  const client = submitProcessor(session, async (ctx) => {
    await setTimeout(1);
    await ctx.sleep(60_000);
  });
  await client.awaitDAGStatus([], 1000);
  total.add(1);
  await client.waitForCompletion();
  expect(total.value).toBe(11);
});

test("a task cannot reset an accumulator", async () => {
  const { sparkContext } = await createSession();
  const total = sparkContext.longAccumulator();
  const action = sparkContext.range(0, 1).foreach(() => total.reset());
  await expect(action).rejects.toThrow("reset only by the driver");
});

test.each([
  ["a sum", 10, (a, b) => a + b, (n) => n, 16],
  ["a product", 2, (a, b) => a * b, (n) => n, 12],
  ["a maximum", 10, Math.max, (n) => n, 10],
  ["a list of items", [0], (all, item) => all.concat(item), (n) => n, [0, 1, 2, 3]],
  ["an object", { n: 10 }, (a, b) => Object.assign(a, { n: a.n + b.n }), (n) => ({ n }), { n: 16 }],
])("%s counts its initial value once", async (_, initial, merge, toUpdate, expected) => {
  const faults = [{ kind: "fail-attempt", vertex: "Stage 0", task: 0 }];
  const { sparkContext } = await createSession({ faults, containers: 1 });
  const total = sparkContext.accumulator(initial, merge);
  await sparkContext.parallelize([1, 2, 3], 2).foreach((n) => total.add(toUpdate(n)));
  expect(Array.isArray(expected) ? total.value.toSorted() : total.value).toEqual(expected);
  total.reset();
  expect(total.value).toEqual(initial);
});

test.each([
  ["a small typed array", new Float64Array(1000), (value) => value],
  ["a large typed array", new Float64Array(100_000), (value) => value],
  ["a large Buffer", Buffer.alloc(300_000), (value) => value],
  ["a nested typed array", { rows: [1, new Int32Array(100_000)] }, (value) => value.rows[1]],
  ["a typed array in a Map", new Map([["k", new Uint8Array(300_000)]]), (value) => value.get("k")],
  ["a typed array in a Set", new Set([new Uint8Array(300_000)]), (value) => [...value][0]],
])("each task writes to its own copy of %s", async (_, value, getArray) => {
  const { sparkContext } = await createSession();
  const broadcast = sparkContext.broadcast(value);
  const increments = sparkContext.range(0, 8, 1, 4).map(() => ++getArray(broadcast.value)[0]);
  expect(await increments.collect()).toEqual([1, 2, 1, 2, 1, 2, 1, 2]);
  expect(getArray(broadcast.value)[0]).toBe(0);
  expect(Object.getPrototypeOf(getArray(broadcast.value))).toBe(
    Object.getPrototypeOf(getArray(value)),
  );
});

test("a large Map rejects getOrInsert", async () => {
  const { sparkContext } = await createSession();
  const broadcast = sparkContext.broadcast(new Map([["k", "x".repeat(300_000)]]));
  const action = sparkContext.range(0, 1).foreach((n) => broadcast.value.getOrInsert(n, n));
  await expect(action).rejects.toThrow("cannot be changed");
});
