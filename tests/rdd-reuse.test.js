// A function that returns one object for several records, and changes it in between.
import { createSession } from "dagling";
import { describe, expect, test } from "vitest";

const createRange = (length) => Array.from({ length }, (_, index) => index);

async function createNumbers(length, options) {
  const session = await createSession(options);
  return { session, numbers: session.sparkContext.range(0, length, 1, 1) };
}

/** Each gives an RDD of the objects that `fill` returns. */
const OPERATORS = {
  mapPartitions: (numbers, fill) =>
    numbers.mapPartitions(function* (records) {
      for (const n of records) yield fill(n);
    }),
  map: (numbers, fill) => numbers.map(fill),
  flatMap: (numbers, fill) => numbers.flatMap((n) => [fill(n)]),
  keyBy: (numbers, fill) => numbers.keyBy(fill).keys(),
  mapValues: (numbers, fill) => numbers.keyBy(String).mapValues(fill).values(),
};

function createFiller() {
  const row = {};
  return (n) => Object.assign(row, { n });
}

describe.each(Object.entries(OPERATORS))("%s", (_, apply) => {
  test.each([3, 10_000])("passes on each of %i states before the next", async (length) => {
    const { numbers } = await createNumbers(length, { maxFailedAttempts: 1 });
    const rows = apply(numbers, createFiller());
    const expected = createRange(length);
    const readers = [
      rows,
      rows.filter(() => true).flatMap((row) => [row]),
      rows.mapPartitions((records) => records),
      rows.repartition(1),
      rows.zip(numbers).keys(),
      numbers.zip(rows).values(),
    ];
    for (const reader of readers)
      expect(await reader.map(({ n }) => n).collect()).toEqual(expected);
    expect(await rows.aggregate(0, (sum, { n }) => sum + n, Math.max)).toBe(
      (length * (length - 1)) / 2,
    );
  });
});

class Counter {
  #n;
  set = (n) => {
    this.#n = n;
    return this;
  };
  get = () => this.#n;
}

test.each([
  ["a nested object", [{}], (row, n) => ({ row: Object.assign(row, { n }) }), ({ row }) => row.n],
  ["a typed array", [new Int32Array(1)], (row, n) => row.fill(n), (row) => row[0]],
  ["a Map", [new Map()], (row, n) => row.set("n", n), (row) => row.get("n")],
  ["a Date", [new Date()], (row, n) => (row.setTime(n) >= 0 ? row : null), Number],
  ["private fields", [new Counter()], (row, n) => row.set(n), (row) => row.get()],
  ["a pool of three", [[], [], []], (row, n) => Object.assign(row, [n]), (row) => row[0]],
])("reuse of %s is detected", async (_, pool, write, read) => {
  const { numbers } = await createNumbers(100, { maxFailedAttempts: 1 });
  const rows = numbers.map((n) => write(pool[n % pool.length], n));
  expect(await rows.map(read).collect()).toEqual(createRange(100));
});

test("a reused pair is shuffled as it was when it was yielded", async () => {
  const { numbers } = await createNumbers(10);
  const pair = [];
  const pairs = OPERATORS.mapPartitions(numbers, (n) => Object.assign(pair, [n % 2, n]));
  expect(await pairs.reduceByKey((a, b) => a + b, 1).collect()).toEqual([
    [0, 20],
    [1, 25],
  ]);
});

test("an object that first changes after 5,000 records is retried, or is an error", async () => {
  const toBucket = (n) => Math.floor(n / 5000);
  const collectBuckets = async (options) => {
    const { numbers } = await createNumbers(12_000, options);
    const fill = createFiller();
    const rows = numbers.map((n) => fill(toBucket(n)));
    return rows.map(({ n }) => n).collect();
  };
  expect(await collectBuckets()).toEqual(createRange(12_000).map(toBucket));
  await expect(collectBuckets({ maxFailedAttempts: 1 })).rejects.toThrow(
    "changed an object that it had already returned",
  );
});

test("an operator that must buffer reused objects fails", async () => {
  const { numbers } = await createNumbers(3);
  const rows = numbers.map(createFiller());
  const longChain = createRange(70).reduce((rdd) => rdd.filter(() => true), rows);
  for (const rdd of [numbers.cartesian(rows), longChain])
    await expect(rdd.count()).rejects.toThrow("reuses one object for several records");
});

test("a constant object that every record shares goes back to full batches", async () => {
  const { numbers } = await createNumbers(20_000, { maxFailedAttempts: 1 });
  const constant = { unit: "ms" };
  let producedCount = 0;
  const pairs = numbers.map((n) => {
    producedCount++;
    return [n, constant];
  });
  expect(await pairs.map(([n]) => producedCount - n).max()).toBe(4096);
});
