// Random pipelines against plain arrays. Every step takes and gives pairs of small whole numbers.
import { createSession } from "dagling";
import * as fc from "fast-check";
import { expect, test } from "vitest";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const valuesOf = (pairs, key) => pairs.filter(([other]) => other === key).map(([, value]) => value);
const keysOf = (...sides) => [...new Set(sides.flat().map(([key]) => key))];
const byKey = (pairs, fold) => keysOf(pairs).map((key) => [key, fold(valuesOf(pairs, key))]);
const has = (pairs, [key, value]) => valuesOf(pairs, key).includes(value);
const unique = (pairs) => pairs.filter((pair, index) => !has(pairs.slice(0, index), pair));
const mix = ([a, b]) => ((a ?? 3) * 7 + (b ?? 5)) % 11;
const inOrder = (a, b) => a[0] - b[0] || a[1] - b[1];

function join(leftOptional, rightOptional) {
  const orNull = (values, optional) => (values.length === 0 && optional ? [null] : values);
  return (left, right) =>
    keysOf(left, right).flatMap((key) =>
      orNull(valuesOf(left, key), leftOptional).flatMap((a) =>
        orNull(valuesOf(right, key), rightOptional).map((b) => [key, mix([a, b])]),
      ),
    );
}

const rekey = ([key, value]) => [(key + value) % 7, value];
const isKept = ([key, value]) => (key + value) % 3 !== 0;
const upTo = (value) => Array.from({ length: value % 3 }, (_, index) => index);
const same = (pairs) => pairs;

/** Each operator on an RDD, another RDD and a count or nothing; then the same on arrays. */
const OPERATORS = {
  map: [(rdd) => rdd.map(rekey), (pairs) => pairs.map(rekey)],
  filter: [(rdd) => rdd.filter(isKept), (pairs) => pairs.filter(isKept)],
  mapValues: [
    (rdd) => rdd.mapValues((value) => value + 1),
    (pairs) => pairs.map(([key, value]) => [key, value + 1]),
  ],
  flatMapValues: [
    (rdd) => rdd.flatMapValues(upTo),
    (pairs) => pairs.flatMap(([key, value]) => upTo(value).map((each) => [key, each])),
  ],
  mapPartitions: [
    (rdd) => rdd.mapPartitions((records) => [...records].map(rekey)),
    (pairs) => pairs.map(rekey),
  ],
  reduceByKey: [(rdd, _, n) => rdd.reduceByKey((a, b) => a + b, n), (pairs) => byKey(pairs, sum)],
  aggregateByKey: [
    (rdd, _, n) =>
      rdd.aggregateByKey(
        0,
        n,
        (count) => count + 1,
        (a, b) => a + b,
      ),
    (pairs) => byKey(pairs, (values) => values.length),
  ],
  groupByKey: [(rdd, _, n) => rdd.groupByKey(n).mapValues(sum), (pairs) => byKey(pairs, sum)],
  distinct: [(rdd, _, n) => rdd.distinct(n), unique],
  partitionBy: [(rdd, _, n) => rdd.partitionBy(n ?? 3), same],
  repartition: [(rdd, _, n) => rdd.repartition(n ?? 3), same],
  coalesce: [(rdd, _, n) => rdd.coalesce(n ?? 2), same],
  sortByKey: [(rdd, _, n) => rdd.sortByKey(n !== 2, n), same],
  zipWithIndex: [(rdd) => rdd.zipWithIndex().keys(), same],
  randomSplit: [(rdd) => rdd.context.union(rdd.randomSplit([1, 2])), same],
  cache: [(rdd) => rdd.cache(), same],
  unpersist: [(rdd) => rdd.unpersist(), same],
  checkpoint: [(rdd) => rdd.checkpoint(), same],
  union: [(rdd, other) => rdd.union(other), (left, right) => [...left, ...right]],
  join: [(rdd, other, n) => rdd.join(other, n).mapValues(mix), join(false, false)],
  leftOuterJoin: [(rdd, other, n) => rdd.leftOuterJoin(other, n).mapValues(mix), join(false, true)],
  rightOuterJoin: [
    (rdd, other, n) => rdd.rightOuterJoin(other, n).mapValues(mix),
    join(true, false),
  ],
  fullOuterJoin: [(rdd, other, n) => rdd.fullOuterJoin(other, n).mapValues(mix), join(true, true)],
  cogroup: [
    (rdd, other, n) => rdd.cogroup(other, n).mapValues((sides) => mix(sides.map(sum))),
    (left, right) =>
      keysOf(left, right).map((key) => [
        key,
        mix([left, right].map((side) => sum(valuesOf(side, key)))),
      ]),
  ],
  intersection: [
    (rdd, other, n) => rdd.intersection(other, n),
    (left, right) => unique(left).filter((pair) => has(right, pair)),
  ],
  subtract: [
    (rdd, other, n) => rdd.subtract(other, n),
    (left, right) => left.filter((pair) => !has(right, pair)),
  ],
  subtractByKey: [
    (rdd, other, n) => rdd.subtractByKey(other, n),
    (left, right) => left.filter(([key]) => valuesOf(right, key).length === 0),
  ],
};

const count = fc.integer({ min: 1, max: 4 });
const source = fc.record({
  pairs: fc.array(fc.tuple(fc.nat(6), fc.nat(9)), { maxLength: 14, size: "max" }),
  slices: count,
});
const step = fc.record({
  operator: fc.constantFrom(...Object.keys(OPERATORS), "cache", "reduceByKey"),
  back: fc.nat(2),
  other: fc.nat(),
  partitions: fc.option(count, { nil: undefined }),
  collects: fc.boolean(),
});
const fault = fc.oneof(
  fc.record({
    kind: fc.constant("kill-container"),
    container: fc.nat(5),
    at: fc.record({ ms: fc.integer({ min: 500, max: 2500 }) }),
  }),
  fc.record({
    kind: fc.constant("restart-master"),
    downMs: fc.nat(200),
    at: fc.record({ ms: fc.integer({ min: 500, max: 2500 }) }),
  }),
  fc.constant({ kind: "random", rate: 0.25 }),
);

async function check(sources, steps, faults, together) {
  const session = await createSession({ faults, maxFailedAttempts: 30 });
  const made = sources.map(({ pairs, slices }) => ({
    pairs,
    rdd: session.sparkContext.parallelize(pairs, slices),
  }));
  const compare = async ({ rdd, pairs }) =>
    expect((await rdd.collect()).sort(inOrder)).toEqual(pairs.toSorted(inOrder));
  const running = [];
  for (const { operator, back, other, partitions, collects } of steps) {
    const [left, right] = [made.at(-1 - back) ?? made[0], made[other % made.length]];
    if (left.pairs.length * right.pairs.length > 2000) continue;
    const [onRdd, onArrays] = OPERATORS[operator];
    made.push({
      rdd: onRdd(left.rdd, right.rdd, partitions),
      pairs: onArrays(left.pairs, right.pairs),
    });
    if (collects) running.push(compare(made.at(-1)));
    if (!together) await Promise.all(running);
  }
  await Promise.all([...running, compare(made.at(-1))]);
  expect(session.getMetrics()).toMatchObject({ busySlots: 0, dagsUnfinished: 0 });
  session.close();
  expect(session.getMetrics().storedBytes).toBe(0);
}

const pipeline = [
  fc.array(source, { minLength: 1, maxLength: 2 }),
  fc.array(step, { maxLength: 12, size: "max" }),
];
const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) };

test("random pipelines agree with plain evaluation", { timeout: 600_000 }, () =>
  fc.assert(fc.property(...pipeline, fc.constant([]), fc.boolean(), check), settings),
);

test("they still agree when machines are lost", { timeout: 600_000 }, () =>
  fc.assert(
    fc.property(...pipeline, fc.array(fault, { maxLength: 5 }), fc.boolean(), check),
    settings,
  ),
);
