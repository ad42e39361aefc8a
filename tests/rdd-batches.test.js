// Records move in batches of a few thousand. These jobs are large enough to show the seams.
import { createSession } from "dagling";
import { expect, test } from "vitest";

const upTo = (length) => Array.from({ length }, (_, index) => index);
const { sparkContext: sc } = await createSession();

test("a hot key's product is whole across batches, and each match has its own copy", async () => {
  const side = (length) =>
    sc.parallelize(
      upTo(length).map((n) => ["hot", [n]]),
      1,
    );
  const marked = side(150)
    .join(side(70))
    .values()
    .map(([a, b]) => a.push(0) + b.push(0) + a[0] * 700 + b[0] * 10);
  expect(await marked.collect()).toEqual(upTo(150 * 70).map((n) => n * 10 + 4));
});

test("an outer join gives every match, and every key that lacks one", async () => {
  const [left, right] = [7, 11].map((step) => upTo(9000).map((n) => [(n * n * step) % 5003, n]));
  const valuesOf = (pairs) => {
    const byKey = new Map();
    for (const [key, value] of pairs) byKey.set(key, [...(byKey.get(key) ?? []), value]);
    return byKey;
  };
  const [lefts, rights] = [valuesOf(left), valuesOf([...right, [-1, 0]])];
  const expected = [...new Set([...lefts.keys(), ...rights.keys()])].flatMap((key) =>
    (lefts.get(key) ?? [null]).flatMap((a) =>
      (rights.get(key) ?? [null]).map((b) => [key, [a, b]]),
    ),
  );
  const joined = await sc
    .parallelize(left, 2)
    .fullOuterJoin(sc.parallelize([...right, [-1, 0]]), 1)
    .collect();
  expect(joined.map(String).sort()).toEqual(expected.map(String).sort());
});

test.each([1, 10, 5000, 30_000])(
  "the first %i in order are those of a stable sort",
  async (count) => {
    const records = upTo(20_000).map((n) => [(n * 7919) % 1000, n]);
    const byFirst = (a, b) => a[0] - b[0];
    const rdd = sc.parallelize(records, 2);
    expect(await rdd.takeOrdered(count, byFirst)).toEqual(
      records.toSorted(byFirst).slice(0, count),
    );
    const descending = records.toSorted((a, b) => byFirst(b, a) || b[1] - a[1]);
    expect(await rdd.top(count)).toEqual(descending.slice(0, count));
  },
);

test("a map that uses one array for every pair still shuffles each as it was", async () => {
  const pair = [0, 0];
  const reuse = (n) => Object.assign(pair, [n % 3, n]);
  const sums = await sc
    .parallelize(upTo(9000), 1)
    .map(reuse)
    .reduceByKey((a, b) => a + b)
    .collect();
  expect(sums).toEqual([0, 1, 2].map((key) => [key, 3000 * key + 3 * ((2999 * 3000) / 2)]));
});
