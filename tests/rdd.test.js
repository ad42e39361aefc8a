// What Spark's recordings do not show: errors, isolation, descriptions, and long lineages.
import { createSession, FatalError, HashPartitioner, loadHistory } from "dagling";
import { describe, expect, test } from "vitest";

const add = (a, b) => a + b;
const upTo = (length) => Array.from({ length }, (_, index) => index);

async function open(options) {
  const session = await createSession(options);
  const lastJob = () => session.getDAGClient(session.listDAGs().dags[0].id);
  return { session, sc: session.sparkContext, lastJob, jobs: () => session.listDAGs().total };
}

describe("errors", () => {
  test("a throw names its operator, line, partition and record, and is the cause", async () => {
    const { sc, lastJob } = await open();
    const thrown = new RangeError("too big");
    const check = (record) => {
      if (record.size > 5) throw thrown;
      return record;
    };
    const error = await sc
      .parallelize([{ size: 1 }, { size: 9 }], 2)
      .map(check)
      .filter(Boolean)
      .collect()
      .catch((error) => error);
    expect(error.message).toMatch(
      /^map at rdd.test.js:\d+ failed in partition 1 on record \{size: 9\}: RangeError: too big/,
    );
    expect(error.cause).toBe(thrown);
    expect(lastJob().getDAGStatus()).toMatchObject({
      state: "FAILED",
      progress: { failedTaskAttemptCount: 4 },
    });
    expect(await sc.parallelize([1, 2]).sum()).toBe(3);
  });

  const fail = () => {
    throw new FatalError("no");
  };
  test.each([
    ["filter", (rdd) => rdd.filter(fail).count()],
    ["flatMap", (rdd) => rdd.flatMap(fail).count()],
    ["mapValues", (rdd) => rdd.mapValues(fail).count()],
    ["flatMapValues", (rdd) => rdd.flatMapValues(fail).count()],
    ["mapPartitions", (rdd) => rdd.mapPartitions((records) => fail(records.next())).count()],
    ["reduceByKey", (rdd) => rdd.reduceByKey(fail).count()],
    ["reduceByKey", (rdd) => rdd.repartition(2).reduceByKey(fail, 1).count()],
    ["sortBy", (rdd) => rdd.sortBy(fail, true, 2).count()],
    ["reduce", (rdd) => rdd.reduce(fail)],
    ["foreach", (rdd) => rdd.foreach(fail)],
  ])("%s shows the record", async (operator, job) => {
    const { sc } = await open();
    await expect(
      job(
        sc.parallelize(
          [
            ["k", 1],
            ["k", 1],
          ],
          1,
        ),
      ),
    ).rejects.toThrow(
      new RegExp(`^${operator} at .* in partition 0 on record \\["k", 1\\]: FatalError: no`),
    );
  });

  test.each([
    [
      "a non-pair",
      (rdd) => rdd.reduceByKey(add).collect(),
      /on record 1: .*reduceByKey needs \[key, value\] pairs/,
    ],
    ["an async function", (rdd) => rdd.map(async (x) => x), /map was given an async function/],
    [
      "a promise",
      (rdd) => rdd.map((x) => Promise.reject(x)).collect(),
      /must return its result and not a promise/,
    ],
    [
      "an action in a task",
      (rdd) => rdd.map(() => rdd.count()).collect(),
      /count was called inside a task.*SPARK-5063/,
    ],
    [
      "a transformation in a task",
      (rdd) => rdd.foreach(() => rdd.map(String)),
      /map was called inside a task/,
    ],
    ["no function", (rdd) => rdd.reduceByKey(), /reduceByKey needs a function, not undefined/],
    [
      "no iterable",
      (rdd) => rdd.flatMap(Math.abs).collect(),
      /must return an array or another iterable, but returned 1/,
    ],
    [
      "a key of no key type",
      (rdd) =>
        rdd
          .map((x) => [new Date(x), x])
          .groupByKey()
          .collect(),
      /the key is an instance of Date/,
    ],
    [
      "a value that cannot cross",
      (rdd) =>
        rdd
          .map((x) => [x, add])
          .groupByKey()
          .collect(),
      /the value is a function/,
    ],
    ["a billion partitions", (rdd) => rdd.repartition(1e9), /from 1 to 1000000, not 1000000000/],
    ["an array in place of an RDD", (rdd) => rdd.union([1]), /union needs an RDD, not \[1\]/],
    ["a sum of strings", (rdd) => rdd.map(String).sum(), /sum needs numbers, not "1"/],
  ])("%s", async (_, job, message) => {
    const { sc } = await open();
    await expect(async () => job(sc.parallelize([1, 2], 1))).rejects.toThrow(message);
  });

  test("records without end meet the memory budget", async () => {
    const { sc } = await open({ maxMemoryBytes: 1 << 20 });
    const endless = sc.parallelize([1], 1).flatMap(function* () {
      for (let n = 0; ; n++) yield [n, n];
    });
    expect(await endless.take(2)).toEqual([
      [0, 0],
      [1, 1],
    ]);
    for (const rdd of [endless, endless.groupByKey(), endless.reduceByKey(add)])
      await expect(rdd.collect()).rejects.toThrow(/maxMemoryBytes/);
  });

  test("a failed sampling job fails what depends on it, and nothing else", async () => {
    const { sc } = await open();
    const sorted = sc.parallelize([1, 2], 2).sortBy(fail).map(String);
    expect(await sc.parallelize([1, 2]).count()).toBe(2);
    await expect(sorted.collect()).rejects.toThrow(/^sortBy at/);
  });

  test("a kill or a close rejects the action", async () => {
    const { session, sc, lastJob } = await open();
    const killed = sc.range(0, 9).count();
    lastJob().tryKillDAG();
    await expect(killed).rejects.toThrow(/KILLED/);
    const closed = sc.range(0, 9).count();
    session.close();
    await expect(closed).rejects.toThrow(/KILLED/);
    expect(() => sc.range(0, 9)).toThrow(/closed/);
  });
});

describe("isolation", () => {
  const spoil = (pair) => pair[1].push("spoilt");

  test("a function cannot change a source, a cache or a shuffle", async () => {
    const { sc } = await open();
    const records = [
      ["a", []],
      ["b", []],
    ];
    const source = sc.parallelize(records, 2);
    for (const rdd of [
      source,
      source.filter(Boolean).cache(),
      source.partitionBy(2),
      source.filter(Boolean).checkpoint(),
    ]) {
      expect(await rdd.map(spoil).collect()).toEqual([1, 1]);
      (await rdd.collect()).forEach(spoil);
      expect(await rdd.map(spoil).collect()).toEqual([1, 1]);
    }
    expect(records).toEqual([
      ["a", []],
      ["b", []],
    ]);
    records.forEach(spoil);
    expect(await source.values().collect()).toEqual([[], []]);
  });

  test("a retry sees the input that the failed attempt saw", async () => {
    const { sc } = await open({ faults: [{ kind: "fail-attempt", vertex: "Stage 0", task: 0 }] });
    expect(
      await sc
        .parallelize([["a", []]], 1)
        .map(spoil)
        .collect(),
    ).toEqual([1]);
  });

  test("a small broadcast is each attempt's own, and a large one is read-only", async () => {
    const { sc } = await open();
    const small = sc.broadcast([]);
    expect(
      await sc
        .range(0, 3, 1, 3)
        .map(() => small.value.push(0))
        .collect(),
    ).toEqual([1, 1, 1]);
    const large = sc.broadcast(new Map(upTo(50_000).map((n) => [n, n])));
    expect(
      await sc
        .range(0, 3)
        .map((n) => large.value.get(n))
        .collect(),
    ).toEqual([0, 1, 2]);
    await expect(sc.range(0, 1).foreach(() => large.value.clear())).rejects.toThrow(
      /cannot be changed/,
    );
  });

  test("-0, NaN and mixed types survive the columns that numbers travel in", async () => {
    const { sc } = await open();
    const pairs = [
      [1, 1],
      [0, -0],
      [Number.NaN, Number.NaN],
      ["a", "b"],
      [2, null],
    ];
    expect(await sc.parallelize(pairs, 1).partitionBy(1).cache().collect()).toEqual(pairs);
    expect(
      await sc
        .parallelize(
          [
            [0, 1],
            [-0, 1],
          ],
          1,
        )
        .reduceByKey(add)
        .collect(),
    ).toEqual([[0, 2]]);
  });
});

describe("stages", () => {
  test("an action that makes nodes of its own is listed once", async () => {
    const { sc, lastJob } = await open({ files: {} });
    const names = () =>
      lastJob()
        .getStages()
        .map((stage) => stage.operators.map(({ name }) => name));
    await sc.parallelize(["a"]).saveAsTextFile("out");
    expect(names()).toEqual([["parallelize", "saveAsTextFile"]]);
    await sc.parallelize(["a"]).countByValue();
    expect(names()).toEqual([["parallelize", "countByValue"], ["countByValue"]]);
  });

  test("they list operators and lines, and say why they end or were skipped", async () => {
    const { session, sc, lastJob } = await open();
    const words = sc.parallelize(["a", "b"]).setName("words");
    const counts = words.map((word) => [word, 1]).reduceByKey(add, 3);
    await counts.count();
    await counts.cache().count();
    expect(lastJob().getStages()[0].skippedBecause).toMatch(/earlier job wrote its shuffle output/);
    await counts.keys().collect();

    const [map, result] = lastJob().getStages();
    const [source, mapped] = map.operators;
    expect(source).toMatchObject({ name: "parallelize", file: "rdd.test.js", label: "words" });
    expect(mapped).toMatchObject({ name: "map", line: source.line + 1 });
    expect(map.endsBecause).toMatch(
      /^reduceByKey at rdd.test.js:\d+ .* shuffled here into 3 partitions/,
    );
    expect(map.skippedBecause).toMatch(/cached/);
    expect(result.operators.map(({ name, cached }) => [name, cached])).toEqual([
      ["reduceByKey", true],
      ["keys", false],
      ["collect", false],
    ]);
    const saved = await loadHistory(JSON.stringify(session.exportHistory()));
    expect(
      saved.at(session.now()).getDAGClient(lastJob().getDagIdentifierString()).getStages(),
    ).toEqual([map, result]);
  });

  test("a sort's job waits for an action, or for a call that must answer at once", async () => {
    const { sc, jobs } = await open();
    const sorted = sc
      .parallelize([3, 1, 2], 2)
      .sortBy((n) => n, true, 9)
      .zipWithIndex();
    expect(jobs()).toBe(0);
    expect(sorted.getNumPartitions()).toBe(3);
    expect(jobs()).toBe(2);
    expect(await sorted.collect()).toEqual([
      [1, 0],
      [2, 1],
      [3, 2],
    ]);
  });

  test("actions that run together compute a shared shuffle once", async () => {
    const { sc } = await open();
    const calls = sc.longAccumulator();
    const shared = sc
      .range(0, 10)
      .map((n) => [calls.add(1) ?? n % 2, n])
      .reduceByKey(add);
    expect(await Promise.all([shared.count(), shared.values().sum()])).toEqual([2, 45]);
    expect(calls.value).toBe(10);
  });

  test("a custom partitioner places keys, and is reused", async () => {
    const { sc, lastJob } = await open();
    const byLength = { numPartitions: 2, getPartition: (key) => key.length % 2 };
    const placed = sc
      .parallelize([
        ["a", 1],
        ["bb", 2],
        ["a", 3],
      ])
      .partitionBy(byLength);
    expect(await placed.reduceByKey(byLength, add).glom().collect()).toEqual([
      [["bb", 2]],
      [["a", 4]],
    ]);
    expect(lastJob().getStages()).toHaveLength(2);
    expect(placed.partitioner.getPartition("ccc")).toBe(1);
    expect(placed.partitionBy(placed.partitioner).id).toBe(placed.id);
    expect(placed.partitionBy(new HashPartitioner(2)).id).not.toBe(placed.id);
  });

  test("a checkpoint takes a job, cuts the lineage, and outlasts every container", async () => {
    const { session, sc, jobs } = await open();
    const calls = sc.longAccumulator();
    const rdd = sc
      .range(0, 6, 1, 2)
      .map((n) => calls.add(1) ?? n)
      .checkpoint();
    expect([await rdd.sum(), calls.value, jobs(), rdd.isCheckpointed()]).toEqual([15, 12, 2, true]);
    expect(rdd.toDebugString()).toBe("(2) MapPartitionsRDD[2]\n |  ReliableCheckpointRDD[3]");
    for (const container of [0, 1]) session.inject({ kind: "kill-container", container });
    session.purge({ olderThanMs: 0 });
    expect([await rdd.sum(), calls.value]).toEqual([15, 12]);
  });

  test("a lost container takes its cached partitions, and only those are computed again", async () => {
    const { session, sc } = await open();
    const calls = sc.longAccumulator();
    const rdd = sc
      .range(0, 8, 1, 4)
      .map((n) => calls.add(1) ?? n)
      .cache();
    await rdd.count();
    session.inject({ kind: "kill-container", container: 1 });
    expect([await rdd.sum(), calls.value]).toEqual([28, 10]);
  });

  test("an accumulator drops a failed attempt's updates, and counts a transformation's rerun", async () => {
    const faults = [
      { kind: "fail-attempt", vertex: "Stage 1", task: 0 },
      { kind: "lose-output", vertex: "Stage 0", task: 0, at: { progress: 0.5 } },
    ];
    const { sc } = await open({ faults });
    const [mapped, visited] = [sc.longAccumulator(), sc.longAccumulator()];
    await sc
      .range(0, 6, 1, 2)
      .map((n) => [mapped.add(1) ?? n, n])
      .groupByKey(2)
      .foreach(() => visited.add(1));
    expect([mapped.value, visited.value]).toEqual([9, 6]);
  });
});

describe("other operators", () => {
  test("samples are seeded, and about the size asked for", async () => {
    const { sc } = await open();
    const rdd = sc.range(0, 20_000);
    const tenth = await rdd.sample(false, 0.1, 7).collect();
    expect(await rdd.sample(false, 0.1, 7).collect()).toEqual(tenth);
    expect(await rdd.sample(false, 0.1, 8).collect()).not.toEqual(tenth);
    expect(tenth.length / 2000).toBeCloseTo(1, 1);
    expect((await rdd.sample(true, 2.5, 7).count()) / 50_000).toBeCloseTo(1, 1);
    const sizes = await Promise.all(rdd.randomSplit([3, 1], 7).map((part) => part.count()));
    expect([sizes[0] + sizes[1], Math.round(sizes[1] / 500)]).toEqual([20_000, 10]);
  });

  test("takeSample takes exactly so many", async () => {
    const { sc } = await open();
    const rdd = sc.range(0, 30);
    expect(new Set(await rdd.takeSample(false, 12, 1)).size).toBe(12);
    expect((await rdd.takeSample(false, 99, 1)).sort((a, b) => a - b)).toEqual(upTo(30));
    expect(await rdd.takeSample(true, 99, 1)).toHaveLength(99);
    expect(await sc.emptyRDD().takeSample(true, 3)).toEqual([]);
  });

  test("the rest", async () => {
    const { sc } = await open();
    const rdd = sc.parallelize([2, 4, 4, 4, 5, 5, 7, 9], 3);
    expect((await rdd.stats()).toJSON()).toEqual({
      count: 8,
      mean: 5,
      sum: 40,
      min: 2,
      max: 9,
      variance: expect.closeTo(4),
      stdev: expect.closeTo(2),
    });
    expect(await rdd.zipWithUniqueId().values().collect()).toEqual([0, 3, 1, 4, 7, 2, 5, 8]);
    expect(await rdd.treeReduce(add)).toBe(40);
    expect(await rdd.top(2, (a, b) => b - a)).toEqual([2, 4]);
    const sizes = sc.collectionAccumulator();
    await rdd.foreachPartition((records) => sizes.add([...records].length));
    expect(sizes.value).toEqual([2, 3, 3]);
    const tuples = sc.parallelize([
      [[1, 2], "a"],
      [[1, 2], "b"],
      [[2, 1], "c"],
    ]);
    expect([...(await tuples.collectAsMap())]).toEqual([
      [[1, 2], "b"],
      [[2, 1], "c"],
    ]);
    expect(await tuples.lookup([1, 2])).toEqual(["a", "b"]);
    expect(await sc.emptyRDD().keyBy(String).reduceByKey(add).sortByKey().collect()).toEqual([]);
  });

  test("take calls a function for no more records than it needs", async () => {
    const { sc } = await open();
    const calls = sc.longAccumulator();
    await sc
      .range(0, 100, 1, 2)
      .map((n) => calls.add(1) ?? n)
      .take(2);
    expect(calls.value).toBe(2);
  });
});

describe("long lineages", { timeout: 120_000 }, () => {
  const chain = (start, steps, step) => upTo(steps).reduce(step, start);

  test.each([
    ["map", (rdd) => rdd.map((n) => n + 1), 10_001],
    ["mapPartitions", (rdd) => rdd.mapPartitions((records) => records), 1],
    ["coalesce", (rdd) => rdd.coalesce(1), 1],
    ["cache", (rdd) => rdd.map((n) => n + 1).cache(), 10_001],
    ["repartition", (rdd) => rdd.repartition(1), 1],
  ])("10,000 steps of %s", async (_, step, expected) => {
    const { session, sc } = await open();
    const rdd = chain(sc.parallelize([1], 1), 10_000, step);
    expect(await rdd.collect()).toEqual([expected]);
    expect(rdd.toDebugString()).toMatch(/^\(1\) \w+RDD\[\d{5}\]/);
    session.close();
  });

  test.each([false, true])(
    "a loop's jobs list few skipped stages, and reach the rest after a loss (cached: %s)",
    async (cached) => {
      const { session, sc, lastJob } = await open({ containers: 1 });
      let rdd = sc.parallelize(
        [
          [0, 0],
          [1, 0],
        ],
        2,
      );
      for (let round = 0; round < 200; round++) {
        rdd = rdd.map(([key, value]) => [1 - key, value + 1]).reduceByKey(add);
        await (cached ? rdd.cache() : rdd).count();
      }
      expect(lastJob().getStages().length).toBeLessThan(12);
      const result = rdd.values().collect();
      session.inject({ kind: "kill-container", container: 0 });
      expect(await result).toEqual([200, 200]);
      expect(
        lastJob()
          .getStages()
          .filter((stage) => !stage.skipped),
      ).toHaveLength(201);
    },
  );

  test("kept shuffles are evicted under the budget, and computed again if needed", async () => {
    const { session, sc } = await open({ maxMemoryBytes: 1 << 20 });
    const shuffles = upTo(40).map(() =>
      sc
        .range(0, 5000)
        .keyBy((n) => n)
        .partitionBy(2),
    );
    for (const rdd of [...shuffles, shuffles[0]]) expect(await rdd.count()).toBe(5000);
    expect(session.getMetrics().storedBytes).toBeLessThan(1 << 18);
    session.purge({ olderThanMs: 0 });
    expect(session.getMetrics().storedBytes).toBe(0);
  });
});

test("a source that cannot fit is refused by its length", async () => {
  const { session, sc } = await open();
  const source = new Array(2 ** 31);
  expect(() => sc.parallelize(source)).toThrow(/maxMemoryBytes/);
  expect(session.validate({ vertices: [{ name: "A", parallelism: 1, source }] })).toEqual([
    expect.stringMatching(/maxMemoryBytes/),
  ]);
});
