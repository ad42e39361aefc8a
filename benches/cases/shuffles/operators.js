// The RDD operators that the shuffle workloads leave out, at every size. The ratio is that of the
// largest, where a cost that grows faster than the work would show.
import { race, sameRecords } from "../../harness/race.js";
import { inSession, PARALLELISM } from "../../harness/session.js";
import { recordsOf, SHAPES, SIZES } from "../../harness/shapes.js";
import { formatNumber } from "../../harness/table.js";

const add = (a, b) => a + b;
const descending = (a, b) => b - a;

function tally(items, spell = (item) => item) {
  const counts = new Map();
  for (const item of items) {
    const count = counts.get(spell(item));
    if (count) count[1]++;
    else counts.set(spell(item), [item, 1]);
  }
  return [...counts.values()];
}

/** Each has the job, from a function that makes an RDD, and the same by hand. Both give arrays. */
const OPERATORS = {
  "map, filter, reduce": [
    async (rdd, { keys }) => [
      await rdd(keys)
        .map((n) => n % 1000)
        .filter((n) => n > 99)
        .reduce(add),
    ],
    ({ keys }) => [
      keys
        .map((n) => n % 1000)
        .filter((n) => n > 99)
        .reduce(add),
    ],
  ],
  mapPartitions: [
    (rdd, { keys }) =>
      rdd(keys)
        .mapPartitions(function* (all) {
          for (const n of all) yield n + 1;
        })
        .collect(),
    ({ keys }) => keys.map((n) => n + 1),
  ],
  flatMapValues: [
    (rdd, { pairs }) =>
      rdd(pairs)
        .flatMapValues((n) => (n % 2 ? [n, -n] : []))
        .collect(),
    ({ pairs }) =>
      pairs.flatMap(([key, n]) =>
        n % 2
          ? [
              [key, n],
              [key, -n],
            ]
          : [],
      ),
  ],
  distinct: [(rdd, { keys }) => rdd(keys).distinct().collect(), ({ keys }) => [...new Set(keys)]],
  "countByValue of tuples": [
    async (rdd, { tuples }) => [...(await rdd(tuples).countByValue())],
    ({ tuples }) => tally(tuples, ([a, b]) => `${a}|${b}`),
  ],
  "lookup of a tuple": [
    (rdd, { tuples }) =>
      rdd(tuples)
        .keyBy((tuple) => tuple)
        .lookup(tuples[0]),
    ({ tuples }) => tuples.filter(([a, b]) => a === tuples[0][0] && b === tuples[0][1]),
  ],
  "aggregateByKey into arrays": [
    (rdd, { pairs }) =>
      rdd(pairs)
        .aggregateByKey(
          [0, 0],
          ([sum, count], n) => [sum + n, count + 1],
          (a, b) => [a[0] + b[0], a[1] + b[1]],
        )
        .collect(),
    ({ pairs }) => {
      const totals = new Map();
      for (const [key, n] of pairs) {
        const [sum, count] = totals.get(key) ?? [0, 0];
        totals.set(key, [sum + n, count + 1]);
      }
      return [...totals];
    },
  ],
  subtract: [
    (rdd, { keys, some }) => rdd(keys).subtract(rdd(some)).collect(),
    ({ keys, some }) => {
      const unwanted = new Set(some);
      return keys.filter((key) => !unwanted.has(key));
    },
  ],
  sortBy: [
    (rdd, { keys }) =>
      rdd(keys)
        .sortBy((n) => -n)
        .collect(),
    ({ keys }) => keys.toSorted(descending),
  ],
  top: [
    (rdd, { keys }) => rdd(keys).top(10),
    ({ keys }) => [...Float64Array.from(keys).sort().slice(-10)],
  ],
  max: [
    async (rdd, { keys }) => [await rdd(keys).max()],
    ({ keys }) => [keys.reduce((a, b) => Math.max(a, b))],
  ],
  "max with a comparator": [
    async (rdd, { pairs }) => [(await rdd(pairs).max((a, b) => a[0] - b[0]))[0]],
    ({ pairs }) => [pairs.reduce((a, b) => (b[0] > a[0] ? b : a))[0]],
  ],
  zipWithIndex: [
    (rdd, { keys }) => rdd(keys).zipWithIndex().collect(),
    ({ keys }) => keys.map((key, index) => [key, index]),
  ],
  repartition: [(rdd, { keys }) => rdd(keys).repartition(16).collect(), ({ keys }) => [...keys]],
  "cache, and three actions": [
    async (rdd, { pairs }) => {
      const cached = rdd(pairs)
        .mapValues((n) => n + 1)
        .cache();
      return [
        await cached.count(),
        await cached.values().sum(),
        await cached.keys().reduce((a, b) => a ^ b),
      ];
    },
    ({ pairs }) => {
      const cached = pairs.map(([key, n]) => [key, n + 1]);
      return [
        cached.length,
        cached.reduce((sum, pair) => sum + pair[1], 0),
        cached.reduce((bits, pair) => bits ^ pair[0], 0),
      ];
    },
  ],
};

function inputsOf(size) {
  const { pairs, names } = recordsOf(SHAPES[0], size);
  return {
    pairs,
    keys: pairs.map(([key]) => key),
    some: names.slice(0, names.length / 2).map(([key]) => key),
    tuples: pairs.map(([key]) => [key % 7, key]),
  };
}

export default async function operators() {
  const inputs = SIZES.map(inputsOf);
  const rows = [];
  for (const [name, [job, byHand]] of Object.entries(OPERATORS)) {
    const times = [];
    for (const input of inputs) {
      const dagling = () =>
        inSession(({ sparkContext }) =>
          job((records) => sparkContext.parallelize(records, PARALLELISM), input),
        );
      const options = { check: sameRecords(), warmUps: 0, rounds: 3 };
      times.push(await race({ dagling, byHand: () => byHand(input) }, options));
    }
    const list = (who) => `${times.map((each) => formatNumber(each[who])).join(", ")} ms`;
    rows.push({
      work: `${name}, of 100, 100,000 and 1M records`,
      ours: list("dagling"),
      against: `hand-written JS ${list("byHand")}`,
      ratio: times.at(-1).byHand / times.at(-1).dagling,
    });
  }
  return rows;
}
