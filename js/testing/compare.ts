// The default comparison of answers. It ignores the order of rows and floating-point rounding, and
// takes O(n log n) time: rows are paired by sorting both answers.

import {
  type Agreement,
  compareNumbers,
  DIFFERENT,
  Level,
  MAX_CANCELLATION_ERROR,
  SAME,
  selectWorse,
} from "./numbers.js";
import { Branch, createSnapshot, type Snapshot } from "./snapshot.js";

/** Splitting by it leaves the numerals at the odd indices. */
const NUMERAL = /(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)/;
/** Rounding error shows in text only if a number has six decimals or twelve digits, or is very small. */
const LONG_NUMERAL = /\.\d{6}|^(?=.*\.).{13}|[eE]-/;

/** Whether two answers are equal but for rounding error and the order of rows. For use in a `compare`. */
export function sameAnswer(expected: unknown, actual: unknown): boolean {
  const { level } = compareSnapshots(createSnapshot(expected), createSnapshot(actual));
  return level <= Level.cancellation;
}

export function compareSnapshots(expected: Snapshot, actual: Snapshot): Agreement {
  let best = compareInOrder(expected, actual);
  // The second pass also pairs rows whose numbers differ by cancellation.
  for (const absoluteTolerance of [0, MAX_CANCELLATION_ERROR]) {
    if (best.level === Level.same) break;
    const clusters = clusterNumbers([expected, actual], absoluteTolerance);
    const sorted = compareInOrder(
      sortRows(expected, clusters).value,
      sortRows(actual, clusters).value,
    );
    if (sorted.level < best.level) best = sorted;
  }
  return best;
}

function compareInOrder(a: Snapshot, b: Snapshot): Agreement {
  if (a === b) return SAME;
  if (typeof a === "number" && typeof b === "number") return compareNumbers(a, b);
  if (typeof a === "string" && typeof b === "string")
    return comparePairs(a.split(NUMERAL), b.split(NUMERAL), compareTextParts);
  if (!(a instanceof Branch && b instanceof Branch) || a.kind !== b.kind) return DIFFERENT;
  return comparePairs(a.items, b.items, compareInOrder);
}

function comparePairs<T>(
  a: T[],
  b: T[],
  compare: (a: T, b: T, index: number) => Agreement,
): Agreement {
  let worst = a.length === b.length ? SAME : DIFFERENT;
  for (let index = 0; index < a.length && worst !== DIFFERENT; index++)
    worst = selectWorse(worst, compare(a[index], b[index], index));
  return worst;
}

function compareTextParts(a: string, b: string, index: number): Agreement {
  if (a === b) return SAME;
  const mayBeRounded = index % 2 === 1 && (LONG_NUMERAL.test(a) || LONG_NUMERAL.test(b));
  return mayBeRounded ? compareNumbers(Number(a), Number(b)) : DIFFERENT;
}

/**
 * Gives each finite number the index of its cluster, within which neighbours may differ by rounding
 * error alone. Sorting by cluster puts rows that agree at equal indices, which sorting by value would not.
 */
function clusterNumbers(snapshots: Snapshot[], absoluteTolerance: number): Map<number, number> {
  const numbers = new Set<number>();
  const collectNumbers = (value: Snapshot): void => {
    if (value instanceof Branch) value.items.forEach(collectNumbers);
    else if (Number.isFinite(value)) numbers.add(value as number);
    else if (typeof value === "string")
      for (const [index, part] of value.split(NUMERAL).entries())
        if (index % 2 === 1) collectNumbers(Number(part));
  };
  snapshots.forEach(collectNumbers);
  const clusters = new Map<number, number>();
  let [previous, clusterIndex] = [Number.NaN, 0];
  for (const number of Float64Array.from(numbers).sort()) {
    const isClose =
      number - previous <= absoluteTolerance || compareNumbers(previous, number) === SAME;
    clusters.set(number, isClose ? clusterIndex : ++clusterIndex);
    previous = number;
  }
  return clusters;
}

interface SortedValue {
  value: Snapshot;
  /** Equal for values that agree. */
  key: string;
  /** These two order the values that share a key. */
  numbers: number[];
  text: string;
}

/** Copies a snapshot, with the items of every unordered branch sorted. */
function sortRows(value: Snapshot, clusters: Map<number, number>): SortedValue {
  const getNumberKey = (number: number): string => `#${clusters.get(number) ?? number}`;
  if (typeof value === "number")
    return { value, key: getNumberKey(value), numbers: [value], text: "" };
  if (typeof value === "string") {
    const parts = value.split(NUMERAL);
    const keys = parts.map((part, index) => (index % 2 === 1 ? getNumberKey(Number(part)) : part));
    const numbers = parts.filter((_, index) => index % 2 === 1).map(Number);
    return { value, key: JSON.stringify(keys), numbers, text: value };
  }
  if (!(value instanceof Branch)) return { value, key: String(value), numbers: [], text: "" };
  const items = value.items.map((item) => sortRows(item, clusters));
  if (!value.isOrdered) items.sort(compareSortedValues);
  return {
    value: new Branch(
      value.kind,
      items.map((item) => item.value),
      value.isOrdered,
    ),
    key: `${value.kind}(${items.map((item) => item.key)})`,
    numbers: items.flatMap((item) => item.numbers),
    text: items.map((item) => item.text).join(),
  };
}

function compareSortedValues(a: SortedValue, b: SortedValue): number {
  if (a.key !== b.key) return a.key < b.key ? -1 : 1;
  for (const [index, number] of a.numbers.entries()) {
    const difference = number - b.numbers[index];
    if (difference) return difference;
  }
  return a.text < b.text ? -1 : Number(a.text > b.text);
}
