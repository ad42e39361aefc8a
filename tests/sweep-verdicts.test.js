// Bugs that held partitions or small numbers could hide, and the sweep's report of its limitations.
import { createSession } from "dagling";
import { sameAnswer, sweep } from "dagling/testing";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";

const range = (length) => Array.from({ length }, (_, index) => index + 1);
const add = (a, b) => a + b;
const average = (a, b) => (a + b) / 2;
const PAIRS = range(36).map((n) => [n % 2, n * n]);
const OPTIONS = { runs: 16, session: { files: {} } };

const createJob = (partitionCount, use) => (session) =>
  use(session.sparkContext.parallelize(PAIRS, partitionCount));

/** Each fixes the partitions that a later reducer reads. */
const PREFIXES = {
  mapPartitions: (rdd) => rdd.mapPartitions((rows) => rows),
  mapPartitionsWithIndex: (rdd) => rdd.mapPartitionsWithIndex((_, rows) => rows),
  sample: (rdd) => rdd.sample(false, 0.9, 1),
  repartition: (rdd) => rdd.repartition(1),
  coalesce: (rdd) => rdd.coalesce(1),
  "a hash shuffle": (rdd) =>
    rdd
      .map(([key, value]) => [value, key])
      .reduceByKey(add, 1)
      .map(([value, key]) => [key, value]),
};

const REDUCERS = {
  reduce: (rdd, reducer) => rdd.values().reduce(reducer),
  fold: (rdd, reducer) => rdd.values().fold(0, reducer),
  treeReduce: (rdd, reducer) => rdd.values().treeReduce(reducer),
  reduceByKey: (rdd, reducer) => rdd.reduceByKey(reducer).collect(),
  aggregateByKey: (rdd, reducer) => rdd.aggregateByKey(0, reducer, reducer).collect(),
};

describe.each(Object.entries(PREFIXES))("a reducer after %s", (_, addPrefix) => {
  test.each(Object.entries(REDUCERS))("%s is tested for associativity", async (_, reduce) => {
    for (const partitionCount of [1, 2]) {
      const createJobWith = (reducer) =>
        createJob(partitionCount, (rdd) => reduce(addPrefix(rdd), reducer));
      expect((await sweep(createJobWith(add), OPTIONS)).ok).toBe(true);
      const { message, counterexample } = await sweep(createJobWith(average), OPTIONS);
      expect(message).toContain("not associative");
      const replay = await createSession(JSON.parse(JSON.stringify(counterexample.options)));
      expect(await createJobWith(average)(replay)).toEqual(counterexample.actual);
    }
  });
});

test("names the reducer whose zero is not neutral, among correct ones", async () => {
  const job = createJob(2, async (rdd) => {
    const values = rdd.mapPartitions((rows) => rows).values();
    return [await values.fold(0, add), await values.fold(1, add), await values.reduce(add)];
  });
  const { message, counterexample } = await sweep(job, OPTIONS);
  expect(message).toMatch(/the input of fold at .* is partitioned differently/);
  expect(counterexample).toMatchObject({
    cause: "partitioning",
    options: { perturb: { partitioning: "split", sites: ["input of fold#2"] } },
  });
});

test("finds a dependence on the order of values in saved lines", async () => {
  const job = createJob(2, (rdd) =>
    rdd
      .groupByKey()
      .flatMap(([, values]) => [values[0]])
      .saveAsTextFile("out"),
  );
  expect((await sweep(job, OPTIONS)).counterexample.cause).toBe("order");
});

test.each(["gzip", "bzip2"])(
  "compares the lines of output that is saved with %s",
  async (compression) => {
    const job = createJob(2, (rdd) =>
      rdd
        .groupByKey()
        .flatMapValues((values) => values)
        .saveAsTextFile("out", { compression }),
    );
    expect(await sweep(job, OPTIONS)).toMatchObject({ ok: true, inconclusive: false });
  },
);

describe("held sites", () => {
  test.each([
    ["mapPartitions", (rdd) => PREFIXES.mapPartitions(rdd).values().reduce(add)],
    ["saveAsTextFile", (rdd) => rdd.saveAsTextFile("out")],
    ["take", (rdd) => rdd.values().take(3)],
  ])("pass conclusively if varying what %s holds changes nothing", async (_, use) => {
    expect(await sweep(createJob(2, use), OPTIONS)).toEqual({
      ok: true,
      runs: 16,
      message: "The answer was the same in 16 varied runs.",
      inconclusive: false,
      limitations: [],
    });
  });

  test.each([
    [
      (rdd) => rdd.mapPartitions((rows) => [...rows].slice(1)).count(),
      /^The partitioning of parallelize at \S+ was held fixed, because mapPartitions at \S+ depends/,
    ],
    [
      (rdd) =>
        rdd
          .values()
          .count()
          .then(() => rdd.getNumPartitions()),
      /^The partition count of parallelize/,
    ],
    [
      (rdd) =>
        rdd
          .groupByKey()
          .flatMap(([, values]) => [values[0]])
          .max(),
      /^The order of values in groupByKey at \S+ was held fixed, because max at/,
    ],
  ])("make the sweep inconclusive if the answer depends on them: %#", async (use, limitation) => {
    const report = await sweep(createJob(2, use), OPTIONS);
    expect(report).toMatchObject({
      ok: true,
      runs: 16,
      inconclusive: true,
      limitations: [expect.stringMatching(limitation)],
    });
    expect(report.message).toContain(`inconclusive. ${report.limitations[0]}`);
  });

  test("are not reported for a kind that `vary` leaves out", async () => {
    const job = createJob(2, (rdd) => rdd.glom().collect());
    expect((await sweep(job, { ...OPTIONS, vary: ["order", "faults"] })).inconclusive).toBe(false);
  });

  test("may be assumed by a `compare`", async () => {
    const job = createJob(2, (rdd) => rdd.glom().collect());
    const compare = (expected, actual) => expected[1].length === actual[1].length;
    expect(await sweep(job, { ...OPTIONS, compare })).toMatchObject({
      ok: true,
      inconclusive: true,
    });
  });
});

test.each([
  ["ignores its session", () => 1, {}, /ran no DAG/],
  [
    "has a fault that names no vertex",
    createJob(2, (rdd) => rdd.count()),
    { faults: [{ kind: "fail-attempt", vertex: "Map", task: 0 }] },
    /fail-attempt on task 0 of "Map" did not trigger/,
  ],
  [
    "returns private state",
    createJob(2, async (rdd) => {
      class Total {
        #value;
        constructor(value) {
          this.#value = value;
        }
        getValue() {
          return this.#value;
        }
      }
      return new Total(await rdd.values().reduce(average));
    }),
    {},
    /a Total object without public fields/,
  ],
])("is inconclusive for a job that %s", async (_, job, session, limitation) => {
  expect((await sweep(job, { runs: 8, session })).limitations).toEqual([
    expect.stringMatching(limitation),
  ]);
});

describe("small numbers", () => {
  const createScaledJob = (scale, reducer) => (session) =>
    session.sparkContext.parallelize(range(6).map((n) => n * scale)).reduce(reducer);

  test.each([1e-9, 1e-12])("finds a wrong reducer of values near %d", async (scale) => {
    expect((await sweep(createScaledJob(scale, average))).counterexample.cause).toBe(
      "partitioning",
    );
  });

  test.each([1e-15, 2 ** -40, 1e-300])(
    "is inconclusive for one of values near %d",
    async (scale) => {
      const { limitations } = await sweep(createScaledJob(scale, average));
      expect(limitations).toEqual([expect.stringMatching(/^Numbers such as \S+ and \S+ differed/)]);
    },
  );

  test.each([1e-12, 1e-300])("passes a sum of values near %d", async (scale) => {
    expect(await sweep(createScaledJob(scale, add))).toMatchObject({
      ok: true,
      inconclusive: false,
    });
  });

  test.each(["sum", "mean"])(
    "reports no finding for the %s of values that cancel",
    async (action) => {
      const values = range(200).map((n) => 100 * Math.sin(n));
      const mean = values.reduce(add) / values.length;
      const job = (session) =>
        session.sparkContext.parallelize(values.map((x) => x - mean))[action]();
      expect((await sweep(job)).ok).toBe(true);
    },
  );

  test("reports no finding for a sum that is rounded to float32", async () => {
    const values = range(300).map((n) => Math.fround(n / 7));
    const job = (session) =>
      session.sparkContext.parallelize(values).reduce((a, b) => Math.fround(a + b));
    expect((await sweep(job)).ok).toBe(true);
  });
});

describe("sameAnswer", () => {
  test.each([
    [1e-12, 2e-12, false],
    [1e-20, 1.1e-20, false],
    ["total 12345678901234.568", "total 12345678901234.57", true],
    ["<Point object at 0x1a>", "<Point object at 0x2b>", true],
    [["id 007", "id 7"], ["id 7", "id 007"], true],
    [/a/, /b/, false],
    [new URL("file:///a"), new URL("file:///b"), false],
    [new DataView(Uint8Array.of(1).buffer), new DataView(Uint8Array.of(2).buffer), false],
  ])("compares %o and %o", (a, b, expected) => {
    expect([sameAnswer(a, b), sameAnswer(b, a)]).toEqual([expected, expected]);
  });

  test("pairs shuffled rows whose numbers are rounded differently", () => {
    const number = fc.constantFrom(0.1, 0.3, 1 / 3, 1e10 / 3, 1e-12 / 3);
    const rows = fc.array(fc.tuple(number, number, fc.nat(2)), { minLength: 1, maxLength: 30 });
    const property = fc.property(rows, (expected) => {
      const addError = (value, index) => value * (1 + ((index % 3) - 1) * 4e-16);
      const actual = expected.map(([a, b, id], index) => [
        addError(a, index),
        addError(b, 2 * index),
        id,
      ]);
      expect(sameAnswer(expected, actual.reverse())).toBe(true);
      actual[0][1] *= 1.01;
      expect(sameAnswer(expected, actual)).toBe(false);
    });
    fc.assert(property, { seed: 1 });
  });

  // A quadratic comparison would exceed the test's timeout.
  test("compares 200,000 reordered rows that all differ by rounding", () => {
    const totals = range(200_000).map((n) => 1e10 + n * 1000.37);
    expect(sameAnswer(totals, totals.map((total) => total * (1 + 4e-16)).reverse())).toBe(true);
  });
});
