// Keyed records of many shapes, so that no figure rests on the one shape that was tuned.
import { distinctKeys, seededIntegers } from "./inputs.js";
import { PARALLELISM } from "./session.js";

export const SIZES = [100, 100_000, 1_000_000];

const SYLLABLES = ["ка", "ло", "ñu", "ße", "δα", "東京", "水", "é", "ま", "한", "🙂", "ır"];

const inSyllables = (number) =>
  Array.from(number.toString(SYLLABLES.length), (digit) => SYLLABLES[parseInt(digit, 36)]).join("");

const byLessThan = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

const NUMBERS = {
  partitions: PARALLELISM,
  /** A key, from a number that no other key has. */
  key: (number) => number,
  keyCount: (records) => records / 10,
  /** Which key a row has. */
  pick: (below, keyCount) => below(keyCount),
  value: (amount) => amount,
  add: (a, b) => a + b,
  compare: (a, b) => a - b,
};

export const SHAPES = [
  { name: "number keys" },
  {
    name: "long strings",
    key: (number) => `/catalogue/departments/${number % 97}/items/${number}/reviews?order=newest`,
    compare: byLessThan,
  },
  { name: "non-ASCII strings", key: (number) => inSyllables(number), compare: byLessThan },
  {
    name: "tuple keys",
    key: (number) => [`region ${number % 50}`, number],
    /** A `Map` tells arrays apart by identity, so hand-written code gives it this. */
    spell: ([region, number]) => `${region}|${number}`,
    compare: (a, b) => byLessThan(a[0], b[0]) || a[1] - b[1],
  },
  {
    name: "object values",
    value: (amount) => ({ amount, orders: 1 }),
    add: (a, b) => ({ amount: a.amount + b.amount, orders: a.orders + b.orders }),
  },
  { name: "one hot key", pick: (below, keyCount) => (below(10) === 0 ? below(keyCount) : 0) },
  { name: "all keys distinct", keyCount: (records) => records, pick: (_, __, row) => row },
  { name: "1 partition", partitions: 1 },
  { name: "2,000 partitions", partitions: 2000 },
].map((shape) => ({ ...NUMBERS, ...shape }));

/**
 * `count` pairs, and `names`, which has one pair for each key. Each key comes through JSON, as data
 * from a file does, so no two records share a long string or an array.
 */
export function recordsOf({ key, keyCount, pick, value }, count) {
  const keys = distinctKeys(keyCount(count)).map((number) => JSON.stringify(key(number)));
  const below = seededIntegers(4);
  const pairs = Array.from({ length: count }, (_, row) => [
    JSON.parse(keys[pick(below, keys.length, row)]),
    value(below(1000)),
  ]);
  const names = keys.map((each, index) => [JSON.parse(each), `customer ${index}`]);
  return { pairs, names };
}
