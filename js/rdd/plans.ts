// What actions do, as programs that run jobs and merge their results.

import type { Values } from "../codec/layout.js";
import { ColumnWriter } from "../codec/writer.js";
import { DaglingError } from "../errors.js";
import { preview } from "../failure.js";
import {
  type Batch,
  flatten,
  Pairs,
  type Stream,
  toArray,
  toOneArray,
  toPairs,
  toRows,
} from "./batch.js";
import { blame, type Call } from "./call.js";
import { type Composer, range } from "./compose.js";
import { type Plan, runJob } from "./job.js";
import type { Lineage } from "./lineage.js";
import { refusePromise, withPositions } from "./narrow.js";
import type { Node } from "./node.js";
import { createSplitter } from "./split.js";
import type { Task } from "./task.js";

export type Fold = (folded: unknown, record: unknown) => unknown;
export type Comparator<T> = (a: T, b: T) => number;

function handOver(task: Task, rows: unknown[]): unknown[] {
  task.toAction = rows.length;
  return rows;
}

export function* collect(node: Node): Plan<unknown[]> {
  const each = (stream: Stream, task: Task): Batch[] => {
    const batches = task.batches(stream);
    task.toAction = batches.reduce((total, batch) => total + batch.length, 0);
    return batches;
  };
  return toOneArray(flatten(yield* runJob({ node, each })));
}

/** Folds each record of a partition into `folded`; without one, into the first record. */
function foldPartition(
  call: Call,
  stream: Stream,
  fold: Fold,
  start?: { value: unknown },
): { value: unknown } | undefined {
  let state = start;
  for (const batch of stream) {
    const rows = toRows(batch);
    if (rows.length === 0) continue;
    let row = state ? 0 : 1;
    let folded = state ? state.value : rows[0];
    try {
      for (; row < rows.length; row++) folded = fold(folded, rows[row]);
      row--;
      refusePromise(folded);
    } catch (thrown) {
      throw blame(call, thrown, { value: rows[row] });
    }
    state = { value: folded };
  }
  return state;
}

export function emptyError(call: Call): DaglingError {
  return new DaglingError(
    "BAD_INPUT",
    `${call.name} needs at least one record, but the RDD is empty`,
  );
}

export function* reduce({ call, lineage }: Composer, node: Node, fold: Fold): Plan<unknown> {
  const split = createSplitter(lineage, call);
  const partials = (yield* runJob({
    node,
    each: (stream) => split(stream).map((part) => foldPartition(call, part, fold)),
  }))
    .flat()
    .flatMap((partial) => (partial ? [partial.value] : []));
  if (partials.length === 0) throw emptyError(call);
  return partials.reduce((folded, partial) => fold(folded, partial));
}

/** The zero is used once for each partition, and once more to merge them. */
export function* aggregate(
  { call, lineage }: Composer,
  node: Node,
  zero: () => unknown,
  add: Fold,
  merge: Fold,
): Plan<unknown> {
  const split = createSplitter(lineage, call);
  const partials = yield* runJob({
    node,
    each: (stream) =>
      split(stream).map((part) => foldPartition(call, part, add, { value: zero() })?.value),
  });
  return partials.flat().reduce((folded, partial) => merge(folded, partial), zero());
}

export function* treeAggregate(
  compose: Composer,
  parent: Node,
  zero: () => unknown,
  add: Fold,
  merge: Fold,
  depth: number,
): Plan<unknown> {
  const { call, lineage } = compose;
  const split = createSplitter(lineage, call);
  let node = compose.narrow(parent, function* (input) {
    yield split(input).map((part) => foldPartition(call, part, add, { value: zero() })?.value);
  });
  for (const count of lineage.ask((_, wasm) =>
    wasm.treeLevels(parent.partitions, Math.min(depth, 32)),
  )) {
    const keyed = compose.narrow(
      node,
      withPositions(
        (rows, _, __, partition) =>
          new Pairs(
            rows.map(() => partition % count),
            rows,
          ),
      ),
    );
    const folded = compose.combine(keyed, compose.placer(count), {
      create: (value) => merge(zero(), value),
      add: merge,
      merge,
    });
    node = compose.narrow(folded, function* (input) {
      for (const batch of input) yield toArray(toPairs(call, batch).values);
    });
  }
  return yield* aggregate(compose, node, zero, merge, merge);
}

/** Beyond this, calling functions one record at a time would cost more than it could save. */
const LARGEST_LAZY_TAKE = 1000;

export function* take(lineage: Lineage, node: Node, wanted: number): Plan<unknown[]> {
  let found: unknown[] = [];
  for (let scanned = 0; found.length < wanted && scanned < node.partitions;) {
    const left = wanted - found.length;
    const end = Math.min(
      node.partitions,
      scanned + lineage.ask((_, wasm) => wasm.partitionsToTake(wanted, found.length, scanned)),
    );
    const each = (stream: Stream, task: Task): unknown[] =>
      handOver(task, task.collect(upTo(stream, left)).slice(0, left));
    found = flatten([
      found,
      ...(yield* runJob({
        node,
        partitions: range(scanned, end),
        each,
        lazy: left <= LARGEST_LAZY_TAKE,
      })),
    ]);
    scanned = end;
  }
  return found.slice(0, wanted);
}

function* upTo(stream: Stream, wanted: number): Stream {
  let left = wanted;
  for (const batch of stream) {
    left -= batch.length;
    yield batch;
    if (left <= 0) return;
  }
}

/** `sort` would take a key function or a yes and no without complaint, and give a wrong order. */
function toOrder(
  call: Call,
  compare: Comparator<unknown>,
  descending: boolean,
): Comparator<unknown> {
  const needs = `${call.name} needs a comparator, which gives a negative number, 0 or a positive one for two records`;
  if (compare.length === 1) throw new DaglingError("BAD_INPUT", needs);
  return (a, b) => {
    const sign: unknown = descending ? compare(b, a) : compare(a, b);
    if (typeof sign === "number" || typeof sign === "bigint") return Number(sign);
    throw new DaglingError("FATAL", `${needs}, not ${preview(sign)}`);
  };
}

/** The first `wanted` records in order: that of sort keys, unless there is a comparator. */
export function* ordered(
  { call, lineage }: Composer,
  node: Node,
  wanted: number,
  descending: boolean,
  compare?: Comparator<unknown>,
): Plan<unknown[]> {
  const order = compare && toOrder(call, compare, descending);
  const best = (rows: unknown[]): unknown[] => {
    if (order) return rows.sort(order).slice(0, wanted);
    const keys = new ColumnWriter("key", lineage.driver.maxBytes, rows.length).pushAll(rows).take();
    return Array.from(
      lineage.ask((_, wasm) => wasm.sortedRows(keys, descending)).subarray(0, wanted),
      (row) => rows[row],
    );
  };
  const each = (stream: Stream, task: Task): unknown[] => {
    try {
      let leaders: unknown[] = [];
      let last: { record: unknown } | undefined;
      for (const batch of stream) {
        for (const record of toRows(batch))
          if (!order || !last || order(record, last.record) < 0) leaders.push(record);
        if (leaders.length < 2 * wanted) continue;
        leaders = best(leaders);
        last = { record: leaders.at(-1) };
      }
      return handOver(task, best(leaders));
    } catch (thrown) {
      throw blame(call, thrown);
    }
  };
  return wanted === 0 ? [] : best(flatten(yield* runJob({ node, each })));
}

/** Counts the partitions, draws positions among all their records, and fetches those. */
export function* takeSample(
  compose: Composer,
  node: Node,
  withReplacement: boolean,
  wanted: number,
  seed: number,
): Plan<unknown[]> {
  if (wanted === 0) return [];
  const starts = [0];
  for (const size of yield* compose.sizes(node)) starts.push((starts.at(-1) as number) + size);
  const total = starts.at(-1) as number;
  if (total === 0) return [];
  const count = withReplacement ? wanted : Math.min(wanted, total);
  if (count * 16 > compose.lineage.driver.maxBytes)
    throw new DaglingError(
      "OUT_OF_MEMORY",
      `a sample of ${count} records does not fit maxMemoryBytes`,
    );
  const drawn = compose.lineage.ask((_, wasm) =>
    wasm.samplePositions(total, count, withReplacement, seed),
  );
  const chosen = new Set(drawn);
  const each = (stream: Stream, task: Task): Array<[number, unknown]> => {
    const start = starts[task.partition] as number;
    return task
      .collect(stream)
      .flatMap((record, row) =>
        chosen.has(start + row) ? [[start + row, record] as [number, unknown]] : [],
      );
  };
  const fetched = new Map(flatten(yield* runJob({ node, each })));
  return Array.from(drawn, (position) => fetched.get(position));
}

export function* lookup({ call, lineage }: Composer, node: Node, key: unknown): Plan<unknown[]> {
  const placer = lineage.placerOf(node);
  const spelling = speller(lineage);
  const wanted = spelling(key).slice();
  const isWanted = (bytes: Uint8Array): boolean =>
    bytes.length === wanted.length && bytes.every((byte, at) => byte === wanted[at]);
  const matches =
    typeof key === "object" && key !== null
      ? (other: unknown) => typeof other === "object" && isWanted(spelling(other))
      : (other: unknown) => other === key || Object.is(other, key);
  const each = (stream: Stream, task: Task): unknown[] => {
    const found: unknown[][] = [];
    for (const batch of stream) {
      const { keys, values } = toPairs(call, batch);
      found.push(toArray(values).filter((_, row) => matches(keys[row])));
    }
    return handOver(task, flatten(found));
  };
  return flatten(
    yield* runJob({
      node,
      each,
      ...(placer && node.partitions > 0 && { partitions: [lineage.place(placer, key)] }),
    }),
  );
}

export function toNumber(call: Call, record: unknown): number {
  if (typeof record === "number") return record;
  throw new DaglingError("FATAL", `${call.name} needs numbers, not ${preview(record)}`);
}

/** Gives the bytes of an array or an object, which are equal for equal keys, until its next call. */
function speller(lineage: Lineage): (key: unknown) => Uint8Array {
  const writer = new ColumnWriter("key", lineage.driver.maxBytes, 1);
  return (key) => writer.pushAll([key]).take()[1];
}

/** A `Map` tells arrays and objects apart by identity, so equal ones are made one object first. */
export function toMap(lineage: Lineage, keys: Values, values: Values): Map<unknown, unknown> {
  const spelling = speller(lineage);
  const firstSeen = new Map<string, unknown>();
  const map = new Map<unknown, unknown>();
  for (const [row, key] of keys.entries()) {
    const text = typeof key === "object" && key !== null ? spelling(key).join() : undefined;
    if (text !== undefined && !firstSeen.has(text)) firstSeen.set(text, key);
    map.set(text === undefined ? key : firstSeen.get(text), values[row]);
  }
  return map;
}
