// Records are copied as on a cluster: whole, or with an error, and never shared.
import { expect, test } from "vitest";
import { fail, openSession, outputOf, pipe, range, runAlone, single } from "./support/dag.js";

const nested = (depth) => range(depth).reduce((inner) => [inner], 0);

test("every kind of value crosses intact", async () => {
  const values = [
    ...[null, undefined, true, -0, Number.NaN, -Infinity, 2n ** 70n, "", "\ud800", "é".repeat(99)],
    ...[new Date(5), new Map([[[1], { a: new Set([1n]) }]]), Float32Array.of(1.5)],
    ...[Uint8Array.of(1), JSON.parse('{"__proto__":1,"b":[]}'), nested(127)],
  ];
  const pairs = values.map((value, key) => [key, value]);
  expect(await outputOf(await openSession(), pipe(pairs), "B")).toEqual([pairs]);
});

test("changing the DAG or its source after submission changes nothing", async () => {
  const pairs = [["k", { n: 1 }]];
  const dag = pipe(pairs);
  const client = (await openSession()).submitDAG(dag);
  pairs[0][1].n = 2;
  dag.vertices[0].processor = () => fail();
  await client.waitForCompletion();
  expect(client.getOutput("B")).toEqual([[["k", { n: 1 }]]]);
});

test("a retry does not see what the attempt before it changed", async () => {
  const spoil = (ctx, records) => {
    for (const [, value] of records) value.n++;
    if (ctx.attempt === 0) fail();
    return records;
  };
  const a = { processor: (ctx) => ctx.output("B").write(...spoil(ctx, ctx.source)[0]) };
  const b = { processor: (ctx) => ctx.emit(spoil(ctx, [...ctx.input("A")])[0][1]), parallelism: 2 };
  const source = [["k", { n: 0 }]];
  const dag = pipe(source, { movement: "broadcast" }, a, b);
  expect(await outputOf(await openSession(), dag, "B")).toEqual([[{ n: 2 }], [{ n: 2 }]]);
  expect(source[0][1].n).toBe(0);
});

test("a record is copied when it is written, even for a combiner that mutates", async () => {
  const processor = (ctx) => {
    const reused = [0];
    for (reused[0] of [1, 2, 3]) ctx.output("B").write("k", reused);
  };
  const combine = (a, b) => a.push(...b) && a;
  const dag = pipe([], { combine }, { processor });
  expect(await outputOf(await openSession(), dag, "B")).toEqual([[["k", [1, 2, 3]]]]);
});

test("a commit and each caller of getOutput get their own copy", async () => {
  const dag = single((ctx) => ctx.emit([1]), { commit: (partitions) => partitions[0][0].pop() });
  const { client } = await runAlone(dag);
  client.getOutput("A")[0][0].pop();
  expect(client.getOutput("A")).toEqual([[[1]]]);
});

const cyclic = {};
cyclic.self = cyclic;
test.each([
  ["k", () => {}, /the value is a function/],
  ["k", { a: [Symbol()] }, /at .a\[0\], a symbol/],
  ["k", new (class Point {})(), /an instance of Point/],
  ["k", /x/, /an instance of RegExp/],
  ["k", cyclic, /cyclic/],
  ["k", nested(129), /nested more than 128 deep/],
  [undefined, 1, /the key is undefined/],
  [new Date(0), 1, /the key is an instance of Date/],
])("a record that cannot cross fails the task: $2", async (key, value, message) => {
  const processor = (ctx) => ctx.output("B").write(key, value);
  const { status } = await runAlone(pipe([], {}, { processor }));
  expect(status.state).toBe("FAILED");
  expect(status.diagnostics[0]).toMatch(message);
});

test("a refused record, if its error is caught, leaves the others in place", async () => {
  const processor = (ctx) => {
    for (const value of ["first of two", { bad() {} }, "second of two"]) {
      try {
        ctx.output("B").write(["key", typeof value], value);
      } catch {}
    }
  };
  const [pairs] = await outputOf(await openSession(), pipe([], {}, { processor }), "B");
  expect(pairs.map(String)).toEqual(["key,string,first of two", "key,string,second of two"]);
});
