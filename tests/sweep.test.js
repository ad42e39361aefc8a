// What a sweep must catch, with the right cause and sentence, and what it does with its options.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSession } from "dagling";
import { sameAnswer, sweep } from "dagling/testing";
import { describe, expect, onTestFinished, test } from "vitest";

const seq = (length) => Array.from({ length }, (_, index) => index + 1);
const pairs = seq(24).map((n) => [`key${n % 3}`, n * n]);
const letters = [..."abcdefghijkl"].map((letter, index) => [index % 2, letter]);
const text = seq(40)
  .map((n) => `key${n % 3} ${n * n}\n`)
  .join("");
const add = (a, b) => a + b;
const subtract = (a, b) => a - b;
const halve = (a, b) => (a + b) / 2;
const onRdds = (job) => (session) => job(session.sparkContext);

/** Pairs go from "Map" over one edge to "Reduce", which emits what `reduce` makes of its input. */
const twoVertices =
  (source, edge, reduce, keyOf = (key) => key) =>
  async (session) => {
    const map = (ctx) => {
      for (const [key, value] of ctx.source) ctx.output("Reduce").write(keyOf(key), value);
    };
    const client = session.submitDAG({
      vertices: [
        { name: "Map", parallelism: 3, source, processor: map },
        {
          name: "Reduce",
          parallelism: 2,
          processor: (ctx) => reduce([...ctx.input("Map")]).forEach(ctx.emit),
        },
      ],
      edges: [{ from: "Map", to: "Reduce", movement: "scatter-gather", ...edge }],
    });
    await client.waitForCompletion();
    return client.getOutput("Reduce").flat();
  };
const folding = (fold) => (groups) => groups.map(([key, values]) => [key, values.reduce(fold)]);
const counting = (use) =>
  onRdds(async (sc) => {
    const seen = sc.longAccumulator();
    const counted = sc.parallelize(pairs).map((pair) => {
      seen.add(1);
      return pair;
    });
    await use(counted);
    return seen.value;
  });
const randomKey = () => Math.floor(Math.random() * 4);

const BUGS = {
  "is not associative": {
    cause: "partitioning",
    jobs: {
      reduce: onRdds((sc) => sc.parallelize(seq(6)).reduce(subtract)),
      "reduce on one partition": onRdds((sc) => sc.parallelize(seq(6), 1).reduce(subtract)),
      "a commutative mean": onRdds((sc) => sc.range(0, 50).reduce(halve)),
      "a zero that is not neutral": onRdds((sc) => sc.parallelize(seq(6)).fold(1, add)),
      treeReduce: onRdds((sc) => sc.parallelize(seq(60), 16).treeReduce(halve)),
      reduceByKey: onRdds((sc) => sc.parallelize(pairs, 1).reduceByKey(halve).collect()),
      "after a union": onRdds((sc) =>
        sc.parallelize(pairs).union(sc.parallelize(pairs)).reduceByKey(halve).collect(),
      ),
      "before a sort and a take": onRdds((sc) =>
        sc.parallelize(pairs).reduceByKey(halve).sortByKey().take(2),
      ),
      "before a glom": onRdds((sc) => sc.parallelize(pairs).reduceByKey(halve).glom().collect()),
      "after a look at the header": onRdds(async (sc) => {
        const rows = sc.parallelize(seq(20));
        const header = await rows.first();
        return rows.filter((row) => row !== header).reduce(halve);
      }),
      "a DAG's combiner": twoVertices(pairs, { ordered: true, combine: halve }, folding(halve)),
    },
  },
  "reducer is not commutative": {
    cause: "order",
    jobs: {
      reduce: onRdds((sc) => sc.parallelize([..."abcdef"]).reduce(add)),
      "reduce on one partition": onRdds((sc) => sc.parallelize([..."abcdef"], 1).reduce(add)),
      fold: onRdds((sc) => sc.parallelize([..."abcdef"]).fold("", add)),
      reduceByKey: onRdds((sc) => sc.parallelize(letters).reduceByKey(add).collect()),
      "last one wins": onRdds((sc) =>
        sc
          .parallelize(letters)
          .reduceByKey((_, b) => b)
          .collectAsMap(),
      ),
      "on keys that are in place": onRdds((sc) =>
        sc.parallelize(letters).partitionBy(2).reduceByKey(add).collect(),
      ),
      "a DAG's combiner": twoVertices(letters, { ordered: true, combine: add }, folding(add)),
    },
  },
  "relies on the order of a key's values": {
    cause: "order",
    jobs: {
      groupByKey: onRdds((sc) =>
        sc
          .parallelize(letters)
          .groupByKey()
          .mapValues((all) => all[0])
          .collect(),
      ),
      "groups as they are": onRdds((sc) => sc.parallelize(letters, 1).groupByKey().collect()),
      "sorted before grouping": onRdds((sc) =>
        sc
          .parallelize(letters)
          .sortBy(([, letter]) => letter)
          .groupByKey()
          .mapValues((all) => all.join(""))
          .sortByKey()
          .take(1),
      ),
      cogroup: onRdds((sc) =>
        sc
          .parallelize(pairs)
          .cogroup(sc.parallelize(pairs))
          .mapValues(([, right]) => right.at(-1))
          .collect(),
      ),
      "an ordered edge": twoVertices(letters, { ordered: true }, folding(add)),
      "an unordered edge": twoVertices(letters, {}, (all) => [...new Map(all)]),
    },
  },
  "a partition key is random": {
    cause: "faults",
    isRandom: true,
    jobs: {
      partitionBy: onRdds((sc) =>
        sc.range(0, 200).keyBy(randomKey).partitionBy(4).values().collect(),
      ),
      "a salted sum": onRdds((sc) =>
        sc.range(0, 200).keyBy(randomKey).reduceByKey(add).values().sum(),
      ),
      "a DAG": twoVertices(
        seq(200).map((n) => [n, n]),
        {},
        (all) => all.map(([, n]) => n),
        randomKey,
      ),
    },
  },
  "an accumulator is updated in a transformation": {
    cause: "faults",
    jobs: {
      "before a shuffle": counting((rdd) => rdd.reduceByKey(add, 1).collect()),
      "before a foreach": counting((rdd) => rdd.groupByKey().foreach(() => {})),
      "in the last stage": counting((rdd) => rdd.count()),
      "in a cache": counting(async (rdd) => {
        await rdd.cache().foreach(() => {});
        await rdd.foreach(() => {});
      }),
    },
  },
  "a task has a side effect": {
    cause: "faults",
    jobs: {
      "a variable of the driver": onRdds(async (sc) => {
        let total = 0;
        await sc.parallelize(seq(6)).foreach((n) => {
          total += n;
        });
        return total;
      }),
    },
  },
  "nothing is varied": {
    cause: "nondeterminism",
    isRandom: true,
    jobs: {
      "random keys in the answer": onRdds((sc) => sc.range(0, 999).keyBy(randomKey).countByKey()),
    },
  },
};

describe.each(Object.entries(BUGS))("%s", (sentence, { cause, isRandom, jobs }) => {
  test.each(Object.entries(jobs))("%s", async (_, job) => {
    const { ok, message, counterexample } = await sweep(job);
    expect(ok).toBe(false);
    expect(message).toContain(sentence);
    expect(counterexample.cause).toBe(cause);
    expect(counterexample.actual).not.toEqual(counterexample.expected);
    if (isRandom) return;
    expect(await job(await createSession())).toEqual(counterexample.expected);
    const options = JSON.parse(JSON.stringify(counterexample.options));
    expect(await job(await createSession(options))).toEqual(counterexample.actual);
  });
});

test("the report for a subtracting reducer", async () => {
  expect(await sweep(onRdds((sc) => sc.parallelize(seq(6)).reduce(subtract)))).toEqual({
    ok: false,
    runs: 1,
    inconclusive: false,
    limitations: [],
    message: expect.stringMatching(
      /^The answer changes when parallelize at sweep.test.js:\d+ is partitioned differently: most likely the reducer of reduce at sweep.test.js:\d+ is not associative/,
    ),
    counterexample: {
      cause: "partitioning",
      options: {
        perturb: {
          seed: 0,
          partitioning: "fewer",
          sites: ["parallelize#1"],
          resize: ["parallelize#1"],
        },
      },
      expected: 1 - (2 - 3) - 4 - (5 - 6),
      actual: 1 - 2 - 3 - 4 - 5 - 6,
    },
  });
});

test.each([0, 4, 10])(
  "shrinking finds the one call of eleven that is at fault: %i",
  async (wrong) => {
    const job = onRdds(async (sc) => {
      const answers = [];
      for (let call = 0; call <= 10; call++)
        answers.push(await sc.parallelize(call === wrong ? [..."abcd"] : seq(4)).reduce(add));
      return answers;
    });
    const { perturb } = (await sweep(job)).counterexample.options;
    expect(perturb).toEqual({ seed: 0, order: "swap", sites: [`reduce#${wrong + 1}`], resize: [] });
  },
);

test("a job that throws only under a variation is a finding", async () => {
  const ascending = (all) => {
    if (all[0] > all[1]) throw new Error("out of order");
    return all.length;
  };
  const job = onRdds((sc) => sc.parallelize(pairs).groupByKey().mapValues(ascending).collect());
  const { message, counterexample } = await sweep(job);
  expect(message).toMatch(/^The job fails when values reach groupByKey/);
  expect(counterexample.error.message).toContain("out of order");
  await expect(job(await createSession(counterexample.options))).rejects.toThrow("out of order");
});

test("a job that throws in the plain run is an error", async () => {
  await expect(sweep(onRdds((sc) => sc.parallelize([]).reduce(add)))).rejects.toThrow(
    "the RDD is empty",
  );
});

test("an answer that a later run changes is still compared as it was", async () => {
  const shared = [];
  const job = onRdds(async (sc) => Object.assign(shared, [await sc.range(0, 9).reduce(subtract)]));
  expect((await sweep(job)).ok).toBe(false);
});

test("every run has a new session with the given options, and closes it", async () => {
  const sessions = [];
  const job = (session) => {
    sessions.push(session);
    expect(session.getConfig().containers).toBe(2);
    return session.sparkContext.range(0, 1).count();
  };
  expect(await sweep(job, { runs: 7, session: { containers: 2 } })).toEqual({
    ok: true,
    runs: 7,
    message: "The answer was the same in 7 varied runs.",
    inconclusive: false,
    limitations: [],
  });
  expect(new Set(sessions).size).toBe(8);
  for (const session of sessions) expect(() => session.getConfig()).toThrow("closed");
});

test("compare replaces the comparison, and vary limits the variations", async () => {
  const groups = onRdds((sc) => sc.parallelize(letters).groupByKey().collect());
  const sorted = (rows) => rows.map(([key, values]) => [key, values.toSorted()]);
  expect((await sweep(groups, { compare: (a, b) => sameAnswer(sorted(a), sorted(b)) })).ok).toBe(
    true,
  );
  expect((await sweep(groups, { vary: ["partitioning", "faults"] })).ok).toBe(true);
  const sum = onRdds((sc) =>
    sc
      .range(1, 99)
      .map((n) => 1 / n)
      .sum(),
  );
  expect((await sweep(sum, { compare: Object.is })).counterexample.cause).toBe("partitioning");
});

test.each([
  [() => 1, { run: 5 }, 'did you mean "runs"'],
  [() => 1, { compar: () => true }, 'did you mean "compare"'],
  [() => 1, { runs: 0 }, "runs must be a whole number from 1"],
  [() => 1, { runs: 1.5 }, "runs"],
  [() => 1, { vary: ["fault"] }, 'did you mean "faults"'],
  [() => 1, { session: { container: 1 } }, 'did you mean "containers"'],
  [() => 1, { compare: () => {} }, "compare must return true or false"],
  [() => 1, 100, "must be an object"],
  [[1, 2], {}, "needs a function"],
  [onRdds((sc) => sc.range(0, 3)), {}, "holds an RDD"],
  [onRdds((sc) => [Promise.resolve(sc.defaultParallelism)]), {}, "holds a promise"],
])("bad input is refused: %#", async (job, options, message) => {
  await expect(sweep(job, options)).rejects.toThrow(message);
});

describe("files", () => {
  const totals = (sc, input, reduce) =>
    sc
      .textFile(input)
      .map((line) => line.split(" "))
      .mapValues(Number)
      .reduceByKey(reduce);

  test("each run reads the disk, and saves to scratch files that it can read back", async () => {
    const folder = mkdtempSync(join(tmpdir(), "dagling-sweep-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "in.txt"), text);
    const job = onRdds(async (sc) => {
      await totals(sc, join(folder, "*.txt"), add).saveAsTextFile(join(folder, "out"));
      return sc.textFile(join(folder, "out")).collect();
    });
    expect(await sweep(job)).toMatchObject({ ok: true, runs: 100 });
    expect(existsSync(join(folder, "out"))).toBe(false);
  });

  test("what is saved is compared, even in a folder with a new name each time", async () => {
    let number = 0;
    const saving = (reduce) =>
      onRdds((sc) => totals(sc, "in.txt", reduce).saveAsTextFile(`out${number++}`));
    const options = { session: { files: { "in.txt": text } } };
    const { cause, saved } = (await sweep(saving(halve), options)).counterexample;
    expect(cause).toBe("partitioning");
    expect(Object.keys(saved.expected)).toContain("/out0/part-00001");
    expect(Object.values(saved.actual)).not.toEqual(Object.values(saved.expected));
    expect((await sweep(saving(add), options)).ok).toBe(true);
  });
});

test("with faults of the user's, an accumulator is blamed and not a sound reducer", async () => {
  const session = { faults: [{ kind: "kill-container", container: 1, at: { progress: 0.6 } }] };
  const job = counting((rdd) => rdd.reduceByKey(add).collect());
  expect((await sweep(job, { session, vary: ["partitioning"] })).ok).toBe(false);
  const { counterexample, message } = await sweep(job, { session });
  expect([counterexample.cause, message]).toEqual(["faults", expect.stringMatching(/accumulator/)]);
  const unsound = onRdds((sc) => sc.parallelize(seq(6)).reduce(subtract));
  expect((await sweep(unsound, { session })).counterexample.cause).toBe("partitioning");
});

test.each([
  [[1, 2, 2], [2, 1, 2], true],
  [[1, 2, 2], [2, 1, 1], false],
  [[[1, 2]], [[2, 1]], false],
  [[1], ["1"], false],
  [0.1 + 0.2, 0.3, true],
  [0.1 + 0.2 - 0.3, 0, true],
  [0.3, 0.300001, false],
  [1700000000000, 1700000000001, false],
  [Infinity, 1e308, false],
  [NaN, NaN, true],
  [[0.0000005 + 1e-20, 7], [7, 0.0000005 - 1e-20], true],
  [["(a,0.30000000000000004)", "b"], ["b", "(a,0.3)"], true],
  ["version 1.10", "version 1.1", false],
  [{ a: new Set([1, 2]), b: 1n }, { b: 1n, a: new Set([2, 1]) }, true],
  [new Map([[1, 2]]), new Map([[2, 1]]), false],
  [new Date(1), new Date(2), false],
  [Uint8Array.of(1, 2), Uint8Array.of(2, 1), false],
])("sameAnswer: %#", (a, b, verdict) => {
  expect([sameAnswer(a, b), sameAnswer(b, a)]).toEqual([verdict, verdict]);
});
