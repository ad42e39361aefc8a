// Correct jobs, about which a sweep must raise no alarm.
import { readFileSync } from "node:fs";
import { createSession } from "dagling";
import { sweep } from "dagling/testing";
import { expect, test } from "vitest";

const RUNS = Number(process.env.SWEEP_RUNS ?? 20);
const seq = (length) => Array.from({ length }, (_, index) => index + 1);
const pairs = seq(60).map((n) => [`key${(n * n) % 11}`, n]);
const add = (a, b) => a + b;

async function expectNoAlarm(job, session) {
  expect(await sweep(job, { runs: RUNS, session })).toMatchObject({ ok: true, runs: RUNS });
}

const recorded = JSON.parse(
  readFileSync(new URL("recordings/spark.json", import.meta.url), "utf8"),
);
/** These count combiners, or count in a transformation, so their answers do depend on luck. */
const LUCKY = [
  "combineByKey-counts-combiners",
  "cache-computes-once-until-unpersist",
  "cache-fills-only-touched-partitions",
  "shuffle-reuse-skips-map-stage",
  "diamond-narrow-recomputes-source",
  "lab-log-analysis",
];

test.each(recorded.filter(({ throws }) => !throws))("recorded: $name", async ({ name, js }) => {
  const job = (session) => new Function(`return ${js}`)()(session.sparkContext);
  const session = { defaultParallelism: 2 };
  if (LUCKY.includes(name)) expect((await sweep(job, { session })).ok).toBe(false);
  else await expectNoAlarm(job, session);
});

const INPUTS = {
  "a source": (rdd) => rdd,
  reduceByKey: (rdd) => rdd.reduceByKey(add),
  "reduceByKey twice": (rdd) =>
    rdd
      .reduceByKey(add)
      .map(([key, n]) => [n % 5, key.length])
      .reduceByKey(add),
  "groups spread out": (rdd) => rdd.groupByKey().flatMapValues((all) => all),
  join: (rdd) => rdd.join(rdd.reduceByKey(add)).mapValues(([a, b]) => a + b),
  "a sort with ties": (rdd) => rdd.sortByKey(),
  repartition: (rdd) => rdd.repartition(3),
  "coalesce with a shuffle": (rdd) => rdd.coalesce(3, true),
  coalesce: (rdd) => rdd.coalesce(3),
  distinct: (rdd) => rdd.distinct(),
  subtract: (rdd) => rdd.subtract(rdd.filter(([, n]) => n % 2)),
  union: (rdd) => rdd.union(rdd),
  cartesian: (rdd) =>
    rdd
      .values()
      .filter((n) => n % 9 === 0)
      .cartesian(rdd.values().filter((n) => n % 20 === 0)),
  "a cache that is filled first": async (rdd) => {
    await rdd.cache().count();
    return rdd;
  },
  "a checkpoint": async (rdd) => {
    await rdd.checkpoint().count();
    return rdd;
  },
};

// As text, so that the comparison can forgive nothing.
const asText = (use) => async (rdd) => JSON.stringify(await use(rdd));
const USES = {
  collect: async (rdd) => ({ nested: await rdd.collect() }),
  glom: asText((rdd) => rdd.glom().collect()),
  mapPartitions: (rdd) => rdd.mapPartitions((all) => [[...all].length]).collect(),
  mapPartitionsWithIndex: asText((rdd) =>
    rdd.mapPartitionsWithIndex((index, all) => [[index, ...all]]).collect(),
  ),
  sample: asText((rdd) => rdd.sample(false, 0.5).collect()),
  randomSplit: asText((rdd) => rdd.randomSplit([1, 2], 7)[0].collect()),
  takeSample: asText((rdd) => rdd.takeSample(false, 3)),
  zip: (rdd) => rdd.zip(rdd.keys()).collect(),
  zipWithIndex: asText((rdd) => rdd.zipWithIndex().collect()),
  zipWithUniqueId: asText((rdd) => rdd.zipWithUniqueId().collect()),
  take: asText((rdd) => rdd.take(4)),
  first: asText((rdd) => rdd.first()),
  "top with ties": asText((rdd) => rdd.top(3, () => 0)),
  saveAsTextFile: (rdd) => rdd.saveAsTextFile("out"),
  getNumPartitions: (rdd) => rdd.getNumPartitions(),
  toDebugString: (rdd) => rdd.toDebugString(),
  "a sum of fractions": async (rdd) =>
    `${await rdd
      .values()
      .map((n) => 1 / n)
      .sum()}`,
  stats: (rdd) => rdd.values().stats(),
  countByKey: (rdd) => rdd.countByKey(),
  "accumulators in foreach": async (rdd) => {
    const [total, all] = [rdd.context.doubleAccumulator(), rdd.context.collectionAccumulator()];
    await rdd.foreach(([, n]) => [total.add(n / 7), all.add(n)]);
    return { total: total.value, all: all.value };
  },
};

test.each(Object.entries(INPUTS))("every use of %s", { timeout: 120_000 }, async (_, input) => {
  for (const [name, use] of Object.entries(USES)) {
    const job = async (session) => use(await input(session.sparkContext.parallelize(pairs)));
    const { message } = await sweep(job, { runs: RUNS / 2, session: { files: {} } });
    expect(message, name).toMatch(/^The answer was the same/);
  }
});

test("a take that stops before a bad record", async () => {
  const invert = (n) => 1n / n;
  await expectNoAlarm(({ sparkContext }) =>
    sparkContext.parallelize([1n, 2n, 0n, 4n], 2).map(invert).take(2),
  );
});

test("PageRank, until it converges", async () => {
  await expectNoAlarm(async ({ sparkContext }) => {
    const edges = seq(60).map((n) => [n % 13, ((n * n + 3) % 17) % 13]);
    const links = sparkContext.parallelize(edges).distinct().groupByKey().cache();
    let ranks = links.mapValues(() => 1);
    for (let change = 1; change > 0.05;) {
      const shares = links
        .join(ranks)
        .values()
        .flatMap(([out, rank]) => out.map((to) => [to, rank / out.length]));
      const next = shares.reduceByKey(add).mapValues((sum) => 0.15 + 0.85 * sum);
      change = await next
        .join(ranks)
        .values()
        .map(([a, b]) => Math.abs(a - b))
        .max();
      ranks = next;
    }
    return ranks.collect();
  });
});

test("jobs that run at once and share a shuffle and a cache", async () => {
  await expectNoAlarm(({ sparkContext }) => {
    const sums = sparkContext.parallelize(pairs).reduceByKey(add).cache();
    return Promise.all([sums.count(), sums.sortByKey().collect(), sums.values().reduce(add)]);
  });
});

/** Runs "Source" over an edge into "Sink", and gives both outputs by task, and what was committed. */
const dag = (source, edge, sink) => async (session) => {
  const commits = [];
  const client = session.submitDAG({
    vertices: [
      { name: "Source", parallelism: 3, source: pairs, ...source },
      {
        name: "Sink",
        parallelism: 3,
        processor: sink,
        commit: (parts) => commits.push(parts.flat().length),
      },
    ],
    edges: [{ from: "Source", to: "Sink", movement: "scatter-gather", ...edge }],
  });
  const { state } = await client.waitForCompletion();
  return { state, commits, source: client.getOutput("Source"), sink: client.getOutput("Sink") };
};
const writing = (records) => ({
  processor(ctx) {
    for (const [key, value] of records(ctx)) ctx.output("Sink").write(key, value);
  },
});
const passOn = writing((ctx) => ctx.source);
const emitAll = (ctx) => [...ctx.input("Source")].forEach(ctx.emit);
const emitSums = (ctx) => {
  for (const [key, values] of ctx.input("Source")) ctx.emit([key, values.reduce(add)]);
};

test.each(
  Object.entries({
    "an ordered edge": dag(passOn, { ordered: true }, emitSums),
    "a combiner": dag(passOn, { ordered: true, combine: add }, emitSums),
    "an unordered edge": dag(passOn, {}, emitAll),
    "a broadcast": dag(passOn, { movement: "broadcast" }, emitAll),
    "one-to-one": dag(passOn, { movement: "one-to-one" }, emitAll),
    "a custom edge": dag(
      passOn,
      { movement: "custom", partitions: 6, route: (task) => [task, task + 3] },
      emitAll,
    ),
    "built-ins": dag(
      { source: { text: "to be\nor not\nto\nbe\nor" }, processor: { builtin: "tokenize" } },
      { ordered: true },
      { builtin: "sum" },
    ),
    "a source that emits": dag({ processor: (ctx) => ctx.emit(ctx.source.length) }, {}, emitAll),
    "a task's index as a key": dag(
      writing((ctx) => [[ctx.taskIndex, ctx.source.length]]),
      {},
      emitAll,
    ),
    "a seeded sample of a source": dag(
      writing((ctx) => ctx.source.filter(() => ctx.random() < 0.5)),
      {},
      emitAll,
    ),
    "a seeded sample of an input": dag(passOn, {}, (ctx) =>
      [...ctx.input("Source")].filter(() => ctx.random() < 0.5).forEach(ctx.emit),
    ),
    "one record for each task": dag(
      { source: [4, 5, 6], ...writing((ctx) => [[0, ctx.source[0] * 2]]) },
      {},
      emitAll,
    ),
    "one producer's order": dag({ ...passOn, parallelism: 1 }, {}, (ctx) =>
      ctx.emit([...ctx.input("Source")].join()),
    ),
    "tasks that sleep": dag(passOn, { ordered: true }, async (ctx) => {
      await ctx.sleep(10 * ctx.taskIndex);
      emitSums(ctx);
    }),
  }),
)("a DAG with %s", async (_, job) => {
  expect((await job(await createSession())).state).toBe("SUCCEEDED");
  await expectNoAlarm(job);
});

test.each([
  { maxFailedAttempts: 1 },
  { containers: 1 },
  { speculation: true, faults: [{ kind: "slow-attempt", vertex: "Source", task: 0, ms: 5000 }] },
  { faults: [{ kind: "fail-attempt", vertex: "Source", task: 1, attempts: [0, 1, 2] }] },
  { faults: [{ kind: "random", rate: 0.5 }] },
  { faults: [{ kind: "restart-master", downMs: 100, at: { progress: 0.6 } }] },
  {
    maxFailedAttempts: 1,
    faults: [{ kind: "restart-master", downMs: 100, at: { progress: 0.8 } }],
  },
])("injected faults spend no attempts: %j", async (session) => {
  await expectNoAlarm(dag(passOn, { ordered: true }, emitSums), session);
});
