// Easy mistakes and idioms, each of which must give the right answer or an error.
import { createSession, HashPartitioner } from "dagling";
import { expect, test } from "vitest";

const open = async () => (await createSession({ files: new Map() })).sparkContext;

test.each([
  ["collect", (rdd) => rdd.collect()],
  ["count", (rdd) => rdd.count()],
  ["a shuffle", (rdd) => rdd.groupBy((word) => word).count()],
  ["saveAsTextFile", (rdd) => rdd.saveAsTextFile("out")],
])(
  "an accumulator whose merge throws on the driver fails %s, and no other total",
  async (_, act) => {
    const sc = await open();
    const words = sc.accumulator([], (all, word) => [...all, word.toUpperCase()]);
    const lists = sc.accumulator([], (all, item) => [...all, item.toReversed()]);
    const seen = sc.longAccumulator();
    const rdd = sc.parallelize([..."abcd"], 2).map((word) => {
      words.add(word);
      lists.add(word);
      seen.add(1);
      return word;
    });
    await expect(act(rdd)).rejects.toMatchObject({
      message: expect.stringMatching(/accumulator's merge failed.*toReversed/),
      cause: expect.any(TypeError),
    });
    expect([seen.value, words.value]).toEqual([4, [..."ABCD"]]);
  },
);

test("a processor cannot add to an accumulator, but a commit can", async () => {
  const session = await createSession();
  const total = session.sparkContext.longAccumulator();
  const add = () => total.add(1);
  const run = (code) =>
    session.submitDAG({ vertices: [{ name: "A", parallelism: 1, ...code }] }).waitForCompletion();

  expect((await run({ processor: add })).diagnostics.join()).toMatch(/use ctx.counter/);
  expect(total.value).toBe(0);
  expect((await run({ processor() {}, commit: add })).state).toBe("SUCCEEDED");
  expect(total.value).toBe(1);
});

test("a join's rows can be changed one by one, whichever side has the single match", async () => {
  const sc = await open();
  const many = sc.parallelize([1, 2].map((n) => ["key", { n }]));
  const one = sc.parallelize([["key", {}]]);
  const merged = (pairs) => pairs.map(([, [a, b]]) => Object.assign(b, a)).map(({ n }) => n);
  expect(await merged(many.join(one)).collect()).toEqual([1, 2]);
  expect(await merged(one.join(many)).collect()).toEqual([1, 2]);
});

test("the action that fills a cache reads what later ones do", async () => {
  const shared = { n: 0 };
  const cached = (await open()).range(0, 3, 1, 1).map(() => shared);
  const counts = cached.cache().map((each) => ++each.n);
  expect([await counts.collect(), await counts.collect()].flat()).toEqual([1, 1, 1, 1, 1, 1]);
});

test("a partition goes on after its header has been taken", async () => {
  const lines = (await open()).parallelize(["header", "1", "2"], 1);
  const rest = lines.mapPartitions((records) => {
    const [header] = records;
    return [header.length, ...records];
  });
  expect(await rest.collect()).toEqual([6, "1", "2"]);
});

test("union takes several, and a HashPartitioner's subclass places keys itself", async () => {
  const sc = await open();
  const [a, b, c] = [0, 1, 2].map((key) => sc.parallelize([[key, 0]], 1));
  class First extends HashPartitioner {
    getPartition = () => 0;
  }
  const placed = a.union(b, c).partitionBy(new First(2));
  expect(await placed.keys().glom().collect()).toEqual([[0, 1, 2], []]);
});

test("a comparator and a key function are not taken for each other", async () => {
  const sc = await open();
  const numbers = sc.parallelize([3, 1, 9, 2], 2);
  await expect(numbers.max((a, b) => a > b)).rejects.toThrow(
    /needs a comparator.*not (true|false)/,
  );
  await expect(numbers.top(2, (n) => n)).rejects.toThrow("top needs a comparator");
  expect(() => numbers.sortBy((a, b) => a - b)).toThrow("not a comparator");
  expect(await numbers.map(BigInt).max((a, b) => a - b)).toBe(9n);
  expect(await sc.parallelize(["10", "9"]).sortBy(Number.parseInt).first()).toBe("9");
});

test("holes and very large numbers", async () => {
  const sc = await open();
  const holes = sc.parallelize([["key", 1]]).flatMapValues((n) => new Array(n));
  expect(await holes.collect()).toEqual([["key", undefined]]);
  expect(await sc.parallelize([1e200, 1e200], 2).variance()).toBe(0);
  expect(() => sc.range(1 - 2 ** 53, 2 ** 53 - 1, 2 ** 52 + 1)).toThrow("less than 2^53 apart");
});
