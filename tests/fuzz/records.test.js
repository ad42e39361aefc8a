// Records with awkward parts go from JavaScript to Rust and back, through a sort and a preview.
import { createSession } from "dagling";
import { expect } from "vitest";
import { fuzz } from "./support.js";

const session = await createSession({ sampleRecords: 5, maxFailedAttempts: 1, retainDAGs: 1 });

const UNITS = [..."a\0\x7f\x80é\u07ff\u0800\ufeff\uffff🦀", "\ud800", "\udfff"];
/** Around where the codec changes its ways: a cell, a short text, a preview and a first buffer. */
const LENGTHS = [0, 1, 2, 3, 5, 6, 7, 16, 31, 32, 33, 64, 79, 80, 81, 255, 256, 257];
const NUMBERS = [0, -0, 1, 2 ** 31, 2 ** 53, -(2 ** 63), 1e21, 5e-324, -Infinity, NaN];
const ARRAYS = [Uint8Array, Int16Array, Uint8ClampedArray, Float32Array, BigUint64Array];
const UNFIT = [() => {}, Symbol.iterator, /a/, new WeakMap(), new DataView(new ArrayBuffer(1))];

/** Any 64 bits, often with the top ones set, as in the NaNs that stand for strings and offsets. */
function anyNumber({ below, pick }) {
  const high = pick([0xfff8, 0xfffa, 0xffff, 0x7ff0, below(65536)]);
  return new Float64Array(Uint16Array.of(below(65536), 97, 0, high).buffer)[0];
}

function record(random, isKey, depth = 0) {
  const { below, pick, some } = random;
  const inner = () => record(random, isKey, depth + 1);
  const text = (units = random.oneIn(2) ? ["a", "b"] : UNITS) =>
    Array.from({ length: pick(LENGTHS) }, () => pick(units)).join("");
  const name = () => pick([text(), "__proto__", "1", "0", "length"]);
  const leaves = [
    text,
    () => pick(NUMBERS),
    () => anyNumber(random),
    () => pick([null, true, false]),
    () => pick([0n, -1n, 2n ** 63n, -(2n ** 63n) - 1n, 10n ** 400n]),
  ];
  const nested = [() => some(4, inner), () => Object.fromEntries(some(3, () => [name(), inner()]))];
  const valuesOnly = [
    () => undefined,
    () => new Date(pick(NUMBERS)),
    () => new Map(some(3, () => [inner(), inner()])),
    () => new Set(some(3, inner)),
    () => new (pick(ARRAYS))(Uint8Array.from({ length: 24 }, () => below(120)).buffer, 8),
  ];
  return pick([...leaves, ...(depth < 3 ? [...nested, ...(isKey ? [] : valuesOnly)] : [])])();
}

/** One text for keys that are equal. */
function spell(key) {
  if (typeof key !== "object" || key === null)
    return `${typeof key}:${JSON.stringify(String(key))}`;
  if (Array.isArray(key)) return `[${key.map(spell)}]`;
  return `{${Object.entries(key).map(spell).sort()}}`;
}

/** The same for values, in which order and the sign of zero count. */
function describe(value) {
  if (typeof value !== "object" || value === null)
    return Object.is(value, -0) ? "-0" : spell(value);
  const parts =
    value instanceof Date ? [+value] : [...(value[Symbol.iterator]?.() ?? Object.entries(value))];
  return `${Object.prototype.toString.call(value)}(${parts.map(describe)})`;
}

fuzz(
  "records come back whole and grouped, and a refused one leaves the rest as they were",
  { seeds: 300, outcomes: ["all written", "some refused"] },
  async (random) => {
    const keys = [record(random, true), ...random.some(8, () => record(random, true))];
    const pairs = random.some(20, () => [random.pick(keys), record(random, false)]);
    const unfitAt = random.below(2 * pairs.length);
    const write = (ctx) => {
      const out = ctx.output("Group");
      for (const [index, [key, value]] of pairs.entries()) {
        const spoilt = random.pick([
          [key, [value, UNFIT]],
          [[key, UNFIT[index % 5]], value],
        ]);
        if (index === unfitAt) expect(() => out.write(...spoilt)).toThrow(/cannot cross/);
        out.write(key, value);
      }
    };
    const read = (ctx) => {
      for (const group of ctx.input("Write")) ctx.emit(group);
    };
    const client = session.submitDAG({
      vertices: [
        { name: "Write", parallelism: 1, processor: write },
        { name: "Group", parallelism: 1 + random.below(3), processor: read },
      ],
      edges: [{ from: "Write", to: "Group", movement: "scatter-gather", ordered: true }],
    });
    expect((await client.waitForCompletion()).diagnostics).toEqual([]);

    const expected = new Map(pairs.map(([key]) => [spell(key), []]));
    for (const [key, value] of pairs) expected.get(spell(key)).push(describe(value));
    const groups = client.getOutput("Group").flat();
    expect(groups.map(([key, values]) => [spell(key), values.map(describe)]).sort()).toEqual(
      [...expected].sort(),
    );
    // The other way to be placed and grouped, with Spark's hash.
    const counts = await session.sparkContext.parallelize(pairs, 2).groupByKey(3).collect();
    expect(counts.map(([key, values]) => [spell(key), values.map(describe)]).sort()).toEqual(
      [...expected].sort(),
    );
    return unfitAt < pairs.length ? "some refused" : "all written";
  },
);
