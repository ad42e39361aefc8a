// Input past each limit that docs/api.md states. Each case runs in a capped process of its own.
import assert from "node:assert/strict";
import { createSession, loadHistory, toChromeTrace } from "dagling";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const nested = (depth, wrap = (inner) => [inner]) => times(depth, () => 0).reduce(wrap, 1);
const vertex = (name, parallelism = 1) => ({ name, parallelism });
const pairs = (sc, partitions = 2) => sc.parallelize([1, 2], partitions).map((n) => [n, n]);
const add = (a, b) => a + b;

/** The session must work afterwards. */
async function refuses(work, error, options) {
  const session = await createSession(options);
  await assert.rejects(async () => work(session), error);
  assert.equal(await session.sparkContext.parallelize([1, 2]).count(), 2);
}

const refusesDag = (dag, message, code = "INVALID_DAG", options = {}) =>
  refuses((session) => session.submitDAG(dag), { code, message }, options);

async function run(processor, parallelism = 1, options = {}) {
  const session = await createSession({ maxFailedAttempts: 1, ...options });
  const client = session.submitDAG({ vertices: [{ name: "A", parallelism, processor }] });
  const { state, diagnostics } = await client.waitForCompletion();
  return { ending: `${state} ${diagnostics}`, ...client.getTask("A", 0).attempts[0] };
}

const counting = (count, groupOf) => (ctx) => {
  for (let n = 0; n < count; n++) ctx.counter(groupOf(n), `${ctx.taskIndex} ${n}`).increment();
};

const TASKS = /1,?000,?000/;
const MB = { maxMemoryBytes: 1e6 };
const DEEP = { code: "BAD_INPUT", message: /128 deep/ };
const FULL = { code: "OUT_OF_MEMORY", message: /maxMemoryBytes/ };
/** Small, but for the 2^100 leaves that a walk through it finds. */
const doubled = () => nested(100, (inner) => [inner, inner]);

export default {
  "20,001 vertices": () => refusesDag({ vertices: times(20_001, (n) => vertex(`V${n}`)) }, /20000/),
  "200,001 edges": () => {
    const edge = (n) => ({ from: `V${n % 500}`, to: `V${500 + Math.floor(n / 500)}`, movement });
    const movement = "broadcast";
    const vertices = times(1000, (n) => vertex(`V${n}`));
    return refusesDag({ vertices, edges: times(200_001, edge) }, /200000/);
  },
  "90 million edges from one group": () => {
    const vertices = times(19_000, (n) => vertex(`V${n}`));
    const names = vertices.map(({ name }) => name);
    const edges = names.slice(9500).map((to) => ({ from: "All", to, movement: "broadcast" }));
    const groups = [{ name: "All", members: names.slice(0, 9500) }];
    return refusesDag({ vertices, groups, edges }, /200000/);
  },
  "a list of four billion vertices, all holes": () =>
    refuses((session) => session.submitDAG({ vertices: new Array(2 ** 32 - 1) }), /20000/),
  "1,000,001 tasks in a DAG": async () => {
    await refusesDag({ vertices: [vertex("A", 1e6), vertex("B")] }, TASKS);
    await refusesDag({ vertices: [{ ...vertex("A", 2 ** 32 - 1), source: [1] }] }, TASKS);
    const edges = [{ from: "A", to: "B", movement: "one-to-one" }];
    await refusesDag({ vertices: [vertex("A", 500_001), { name: "B" }], edges }, TASKS);
  },
  "1,000,001 partitions on a custom edge": () => {
    const edge = { from: "A", to: "B", movement: "custom", partitions: 1e6 + 1, route: () => [0] };
    return refusesDag({ vertices: [vertex("A"), vertex("B")], edges: [edge] }, TASKS);
  },
  "1,000,001 partitions of an RDD, or four billion": async () => {
    for (const many of [1e6 + 1, 2 ** 32 - 1]) {
      const ways = [
        (sc) => sc.parallelize([1], many),
        (sc) => sc.range(0, 10, 1, many),
        (sc) => sc.textFile("package-lock.json", many).union(sc.range(0, 1, 1, 1e6)),
        (sc) => pairs(sc).repartition(many),
        (sc) => pairs(sc).coalesce(many, true),
        (sc) => pairs(sc).reduceByKey(add, many),
        (sc) => pairs(sc).join(pairs(sc), many),
        (sc) => pairs(sc).sortByKey(true, many),
      ];
      for (const way of ways) await refuses((session) => way(session.sparkContext).count(), TASKS);
      const byDefault = async () =>
        (await createSession({ defaultParallelism: many })).sparkContext.parallelize([1]).count();
      await assert.rejects(byDefault, TASKS);
    }
  },
  "1,000,001 tasks that an RDD gets by adding or multiplying": async () => {
    const ways = [
      (sc) => pairs(sc, 1001).cartesian(pairs(sc, 1000)),
      (sc) => pairs(sc, 65_536).cartesian(pairs(sc, 65_536)),
      (sc) => times(40, () => 0).reduce((rdd) => rdd.union(rdd), pairs(sc)),
      (sc) => pairs(sc).repartition(1e6),
    ];
    for (const way of ways) await refuses((session) => way(session.sparkContext).count(), TASKS);
  },
  "20,001 stages": () =>
    refuses(
      ({ sparkContext: sc }) =>
        times(20_000, () => 0)
          .reduce((rdd) => rdd.repartition(1), pairs(sc, 1))
          .count(),
      /20,?000/,
    ),
  "a record 129 deep, or a million": async () => {
    const wraps = [(x) => [x], (x) => ({ x }), (x) => new Set([x]), (x) => new Map([[1, x]])];
    for (const record of [nested(1e6), ...wraps.map((wrap) => nested(129, wrap))]) {
      await refuses(
        (s) => s.submitDAG({ vertices: [{ ...vertex("A"), source: [record] }] }),
        /128 deep/,
      );
      await refuses(({ sparkContext: sc }) => sc.parallelize([record]).count(), DEEP);
      await refuses(({ sparkContext: sc }) => sc.broadcast(record), DEEP);
      assert.match((await run((ctx) => ctx.emit(record))).ending, /^FAILED.*128 deep/s);
    }
    assert.match((await run((ctx) => ctx.emit(nested(128)))).ending, /^SUCCEEDED/);
  },
  "options a million deep": () => assert.rejects(createSession({ faults: nested(1e6) }), DEEP),
  "maxMemoryBytes over 2 GiB": () =>
    assert.rejects(createSession({ maxMemoryBytes: 2 ** 31 + 1 }), /maxMemoryBytes/),
  "a source over maxMemoryBytes": async () => {
    const sources = [new Array(2 ** 32 - 1), [doubled()], [new Uint8Array(1e6 + 1)]];
    for (const source of [...sources, { text: "é".repeat(3e8) }, { text: new Uint8Array(2e8) }])
      await refuses((s) => s.submitDAG({ vertices: [{ ...vertex("A"), source }] }), FULL, MB);
    for (const source of sources)
      await refuses(({ sparkContext: sc }) => sc.parallelize(source).count(), FULL, MB);
    await refuses(({ sparkContext: sc }) => sc.broadcast(doubled()), FULL, MB);
  },
  "sources that are over maxMemoryBytes only together": async () => {
    for (const source of [times(1e5, Number), { text: "x".repeat(9e5) }]) {
      const vertices = times(20_000, (n) => ({ ...vertex(`V${n}`), source }));
      await refuses((session) => session.submitDAG({ vertices }), FULL, MB);
    }
  },
  "1,001 reruns": async () => {
    const session = await createSession();
    const client = session.submitDAG({ vertices: [vertex("A")] });
    while ((await client.waitForCompletion()).run < 1000) client.rerun();
    assert.throws(() => client.rerun(), { code: "ILLEGAL_STATE", message: /1000 reruns/ });
    const { traceEvents } = toChromeTrace(await loadHistory(session.exportHistory()));
    assert.equal(traceEvents.filter(({ cat }) => cat === "attempt").length, 1001);
  },
  "endless output, over maxMemoryBytes": async () => {
    const emit = (ctx) => {
      for (let n = 0; ; n++) ctx.emit(n);
    };
    assert.match((await run(emit, 1, MB)).ending, /^FAILED.*maxMemoryBytes/s);
    const ways = [
      (rdd) => rdd.collect(),
      (rdd) => rdd.cache().count(),
      (rdd) => rdd.repartition(2).count(),
      (rdd) => rdd.keyBy(String).groupByKey().count(),
      (rdd) =>
        rdd
          .map((n) => [n, n])
          .reduceByKey(add)
          .count(),
      (rdd) => rdd.distinct().count(),
    ];
    for (const way of ways)
      await refuses((s) => way(s.sparkContext.range(0, 1e12, 1, 1)), /maxMemoryBytes/, MB);
  },
  "1,201 counters, or 501 groups": async () => {
    const [one, each] = [() => "G", String];
    assert.match((await run(counting(1200, one))).ending, /^SUCCEEDED/);
    assert.match((await run(counting(1201, one))).ending, /^FAILED.*1200/s);
    assert.match((await run(counting(1000, one), 30)).ending, /^FAILED.*1200/s);
    assert.match((await run(counting(500, each))).ending, /^SUCCEEDED/);
    assert.match((await run(counting(501, each))).ending, /^FAILED.*500/s);
  },
  "a counter's long names": async () => {
    for (const [group, name] of [
      [257, 65],
      [2e7, 2e7],
    ]) {
      const { counters } = await run((ctx) =>
        ctx.counter("g".repeat(group), "n".repeat(name)).increment(),
      );
      assert.deepEqual(counters["g".repeat(255)], { ["n".repeat(63)]: 1 });
    }
  },
  "1,001 log lines, or 600 MB of them": async () => {
    for (const count of [1001, 1e5]) {
      const { logs } = await run((ctx) => {
        for (let line = 0; line < count; line++) ctx.log("x".repeat(6000));
      });
      assert.equal(logs.length, 1001);
      assert.match(logs[1000], new RegExp(`\\b${count - 1000} more`));
    }
  },
  "a log line or an error over 8 KiB": async () => {
    for (const length of [8193, 2e7]) {
      const { logs, diagnostics } = await run((ctx) => {
        ctx.log("x".repeat(length));
        throw new Error("x".repeat(length));
      });
      for (const text of [logs[0], diagnostics[0]]) assert.match(text, /^[^x]*x{8000,8192}[^x]*$/);
    }
  },
  "sampleRecords over 100": () => assert.rejects(createSession({ sampleRecords: 101 }), /100/),
};
