// JavaScript and Rust each encode records. These pass values through both, so that any
// disagreement over the bytes shows as a changed value or as equal keys that fail to meet.
import { createSession } from "dagling";
import * as fc from "fast-check";
import { expect, test } from "vitest";

const session = await createSession();
const text = fc.oneof(
  fc.string({ unit: "binary", maxLength: 8 }),
  fc.string({ unit: fc.constantFrom("a", "\0", "é", "\ud800", "\udc00", "\ufeff"), maxLength: 70 }),
  fc.string({ maxLength: 70 }),
);
const leaf = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  fc.double(),
  fc.integer(),
  fc.bigInt(),
  text,
);
const name = fc.oneof(text, fc.constantFrom("__proto__", "constructor"));
const { key, value } = fc.letrec((tie) => {
  const nested = (self) => [
    fc.array(tie(self), { maxLength: 5 }),
    fc.dictionary(name, tie(self), { maxKeys: 4, noNullPrototype: true }),
  ];
  const valuesOnly = [
    fc.constant(undefined),
    fc.date(),
    fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map((entries) => new Map(entries)),
    fc.array(leaf, { maxLength: 3 }).map((items) => new Set(items)),
    fc.oneof(
      fc.uint8Array(),
      fc.int16Array(),
      fc.float64Array({ noNaN: true }),
      fc.bigInt64Array(),
    ),
  ];
  return {
    key: fc.oneof({ maxDepth: 3 }, leaf, ...nested("key")),
    value: fc.oneof({ maxDepth: 3 }, leaf, ...nested("value"), ...valuesOnly),
  };
});
const SETTINGS = { seed: 1, numRuns: 60 };

/** One text for equal values, which tells -0 from 0 and every type from the others. */
function spell(value, isKey = false) {
  if (typeof value === "number") return Object.is(value, -0) && !isKey ? "-0" : String(value);
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || value === null) return `${typeof value}:${value}`;
  if (value instanceof Date) return `Date:${value.getTime()}`;
  const items = value[Symbol.iterator] ? [...value] : Object.entries(value);
  const spelt = items.map((item) => spell(item, isKey));
  if (isKey && !Array.isArray(value)) spelt.sort();
  return `${Object.prototype.toString.call(value)}(${spelt})`;
}

async function run(dag, vertex) {
  const client = session.submitDAG(dag);
  expect((await client.waitForCompletion()).diagnostics).toEqual([]);
  return client.getOutput(vertex).flat();
}

test("a value that Rust encodes again comes back the same", async () => {
  const property = fc.property(fc.array(value, { maxLength: 30 }), async (source) => {
    const vertices = [{ name: "A", parallelism: 2, source, processor: { builtin: "identity" } }];
    expect((await run({ vertices }, "A")).map((each) => spell(each))).toEqual(
      source.map((each) => spell(each)),
    );
  });
  await fc.assert(property, SETTINGS);
});

test("a key that JavaScript encodes meets the same key that Rust encodes", async () => {
  const property = fc.property(fc.array(key, { maxLength: 30 }), async (keys) => {
    const write = (ctx) => {
      for (const each of keys) ctx.output("Sum").write(each, 1);
    };
    const dag = {
      vertices: [
        { name: "Js", parallelism: 1, processor: write },
        {
          name: "Rust",
          parallelism: 1,
          source: keys.map((each) => [1, each]),
          processor: { builtin: "swap" },
        },
        { name: "Sum", parallelism: 3, processor: { builtin: "sum" } },
      ],
      edges: ["Js", "Rust"].map((from) => ({ from, to: "Sum", movement: "scatter-gather" })),
    };
    const expected = new Map();
    for (const each of keys.map((one) => spell(one, true)))
      expected.set(each, (expected.get(each) ?? 0) + 2);
    const sums = await run(dag, "Sum");
    expect(sums.map(([each, sum]) => [spell(each, true), sum]).sort()).toEqual(
      [...expected].sort(),
    );
  });
  await fc.assert(property, SETTINGS);
});

test("RDDs sort strings as JavaScript does", async () => {
  const units = fc.constantFrom("a", "\ud7ff", "\ud800", "\udbff", "\udc00", "\ue000", "\uffff");
  const property = fc.property(
    fc.array(fc.string({ unit: units, maxLength: 4 }), { size: "medium" }),
    async (texts) => {
      const sorted = session.sparkContext.parallelize(texts).sortBy((each) => each);
      expect(await sorted.collect()).toEqual(texts.toSorted());
    },
  );
  await fc.assert(property, SETTINGS);
});

test("a source and a shuffle give back many strings as they were", async () => {
  const long = fc.string({
    minLength: 200,
    maxLength: 400,
    unit: fc.constantFrom(..."aé水🙂", "\ud800"),
  });
  const ascii = fc.string({ minLength: 5, maxLength: 300, size: "max" });
  const texts = fc.oneof(
    ...[ascii, fc.oneof(text, long, ascii)].map((each) =>
      fc.array(each, { minLength: 300, maxLength: 1500 }),
    ),
  );
  const property = fc.property(texts, async (source) => {
    const pairs = source.map((each) => [each, { [each]: each }]);
    const shuffled = session.sparkContext.parallelize(pairs, 1).partitionBy(1);
    expect(await shuffled.collect()).toEqual(pairs);
  });
  await fc.assert(property, { ...SETTINGS, numRuns: 6 });
});

test("a source of like records gives each task its own copy, down to the odd one", async () => {
  const like = (field) =>
    fc.oneof(
      ...[fc.tuple(field), fc.tuple(field, field), fc.tuple(field, field, field)].map((each) =>
        fc.array(each),
      ),
      fc.array(fc.tuple(field, field).map(([a, b]) => ({ a, ["__proto__"]: b }))),
      fc.array(fc.record({ a: field, b: fc.record({ c: field }) }, { noNullPrototype: true })),
    );
  const sources = fc
    .tuple(like(leaf), fc.array(value, { maxLength: 1 }))
    .map((parts) => parts.flat());
  const property = fc.property(sources, async (source) => {
    const expected = source.map((each) => spell(each));
    const records = session.sparkContext.parallelize(source, 2);
    const spoil = (each) => {
      if (typeof each === "object" && each !== null && !ArrayBuffer.isView(each))
        Object.assign(each.b ?? each, { c: "spoilt" });
    };
    source.forEach(spoil);
    await records.foreach(spoil);
    expect((await records.collect()).map((each) => spell(each))).toEqual(expected);
  });
  await fc.assert(property, SETTINGS);
});
