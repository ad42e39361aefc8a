// Both ends of a shuffle. Rust places, groups and sorts the keys; functions and their values stay here.

import type { Values } from "../codec/layout.js";
import { ColumnReader } from "../codec/reader.js";
import { ColumnWriter, encodeValues } from "../codec/writer.js";
import { toFailure } from "../failure.js";
import type { Encoded } from "../generated/glue.js";
import { keepShape } from "../shapes.js";
import { flatten, inBatches, Joined, Pairs, type Stream, toArray, toPairs } from "./batch.js";
import { blame, type Call } from "./call.js";
import { refusePromise } from "./narrow.js";
import type { Aggregator, Compute, Node } from "./node.js";
import type { Task } from "./task.js";

/** Appends one side of some pairs, and names the pair if one cannot cross. */
function encode(call: Call, writer: ColumnWriter, pairs: Pairs, side: Values): void {
  const before = writer.rows;
  try {
    writer.append(side);
  } catch (thrown) {
    const row = writer.rows - before;
    throw blame(call, thrown, { value: [pairs.keys[row], pairs.values[row]] });
  }
}

/** Writes a map task's partition to the shuffle that `reader` reads. */
export function writeShuffle(task: Task, { call, combine }: Node, input: Stream): void {
  const keys = new ColumnWriter("key", task.driver.maxBytes);
  const values = new ColumnWriter("value", task.driver.maxBytes);
  const send = (): void =>
    task.call((wasm, handle) => wasm.writePairs(handle, 0, keys.take(), values.take()));
  const combiner = combine && new MapSideCombiner(call, combine, task);
  for (const batch of input) {
    const pairs = toPairs(call, batch);
    encode(call, keys, pairs, pairs.keys);
    if (combiner) combiner.fold(pairs, send);
    else encode(call, values, pairs, pairs.values);
    if (keys.isFull || values.isFull) send();
  }
  if (keys.rows > 0) send();
}

/** Folds values by the ids that the engine gives their keys, so each is encoded once per key. */
class MapSideCombiner {
  /** It has room to spare, as growing it for each batch would cost as much as folding. */
  readonly #folded: unknown[];
  #keys = 0;
  #ids: Uint32Array = new Uint32Array(0);

  constructor(
    readonly call: Call,
    readonly aggregator: Aggregator,
    task: Task,
  ) {
    this.#folded = new Array(aggregator.expectedKeys ?? 0);
    const add = (ids: Uint32Array): void => {
      this.#ids = ids;
    };
    const finish = (): Encoded => {
      this.#folded.length = this.#keys;
      aggregator.expectedKeys = this.#keys + (this.#keys >> 4);
      try {
        const values = aggregator.finish ? this.#folded.map(aggregator.finish) : this.#folded;
        return encodeValues(values, task.driver.maxBytes);
      } catch (thrown) {
        throw toFailure(thrown, `${call.name} failed in partition ${task.partition}: `);
      }
    };
    task.call((wasm, handle) => wasm.combineShuffle(handle, { add, finish }));
  }

  fold(pairs: Pairs, sendKeys: () => void): void {
    if (pairs.length === 0) return;
    sendKeys();
    const { create, add } = this.aggregator;
    this.#keys = foldBatch(this.call, create, add, this.#folded, this.#keys, this.#ids, pairs);
  }
}

/**
 * Whether a row's key is new is a coin toss to a branch predictor. So the rows are first dealt,
 * without a branch, into those that start a key and those that add to one. Returns how many keys there are now.
 */
function foldBatch(
  call: Call,
  create: Aggregator["create"],
  add: Aggregator["add"],
  folded: unknown[],
  known: number,
  ids: Uint32Array,
  { keys, values }: Pairs,
): number {
  if (dealt.length <= 2 * ids.length) dealt = new Int32Array(4 * ids.length);
  const rows = dealt;
  let starts = 0;
  let addsEnd = ids.length;
  for (let row = 0; row < ids.length; row++) {
    // An id is at most the next unused one, so the sign of their difference tells.
    const isNew = 1 + (((ids[row] as number) - known - starts) >> 31);
    rows[starts] = row;
    rows[addsEnd] = row;
    starts += isNew;
    addsEnd += 1 - isNew;
  }
  if (folded.length < known + starts) folded.length = 3 * known + starts;
  let row = 0;
  try {
    for (let at = 0; at < starts; at++) {
      row = rows[at] as number;
      folded[known + at] = create(values[row]);
    }
    for (let at = ids.length; at < addsEnd; at++) {
      row = rows[at] as number;
      const id = ids[row] as number;
      folded[id] = add(folded[id], values[row]);
    }
    refusePromise(folded[ids[row] as number]);
  } catch (thrown) {
    throw blame(call, thrown, { value: [keys[row], values[row]] });
  }
  return known + starts;
}

/** Reused, as a task's functions cannot run another task. */
let dealt = new Int32Array(0);

/** Reads a shuffle as it was written, or sorted by key. */
export function readShuffle(sortDescending?: boolean): Compute {
  return function* (_, task, __, step) {
    yield* task.decode(task.call((wasm, handle) => wasm.readShuffle(handle, step, sortDescending)));
  };
}

/** One parent's values, by key. */
class Side {
  constructor(
    readonly values: ColumnReader,
    readonly ends: Uint32Array,
    /** For a narrow parent, `values` are positions in this. */
    readonly local: unknown[] | undefined,
  ) {}

  start(group: number): number {
    return group === 0 ? 0 : (this.ends[group - 1] as number);
  }

  end(group: number): number {
    return this.ends[group] as number;
  }

  count(group: number): number {
    return this.end(group) - this.start(group);
  }

  get(row: number): unknown {
    return this.local ? this.local[this.values.get(row) as number] : this.values.get(row);
  }

  run(start: number, end: number): Values {
    const values = this.values.column(start, end);
    const { local } = this;
    return local ? toArray(values).map((row) => local[row as number]) : values;
  }

  all(group: number): unknown[] {
    const values = this.values.slice(this.start(group), this.end(group));
    const { local } = this;
    return local ? values.map((row) => local[row as number]) : values;
  }
}

type FromGroups = (keys: ColumnReader, sides: Side[], batchRows: number) => Stream;
/** Needs to know which parents are shuffled, which the engine decides as it makes the node. */
export type Grouping = (shuffled: readonly boolean[]) => Compute;

function grouping(call: Call, fromGroups: FromGroups): Grouping {
  return (shuffled) =>
    function* (inputs, task, _, step) {
      const narrowKeys: Encoded[] = [];
      const locals = inputs.map((input) => {
        const keys = new ColumnWriter("key", task.driver.maxBytes);
        const batches = task.batches(input).map((batch) => toPairs(call, batch));
        for (const pairs of batches) encode(call, keys, pairs, pairs.keys);
        narrowKeys.push(keys.take());
        return flatten(batches.map((pairs) => toArray(pairs.values)));
      });
      const [keys, ...runs] = task.call((wasm, handle) =>
        wasm.readCogroups(handle, step, narrowKeys),
      );
      const sides = runs.map(
        ([values, ends], parent) =>
          new Side(new ColumnReader(values), ends, shuffled[parent] ? undefined : locals.shift()),
      );
      yield* fromGroups(new ColumnReader(keys), sides, task.batchRows);
    };
}

function eachGroup(call: Call, value: (group: number, sides: Side[]) => unknown): Grouping {
  return grouping(call, (allKeys, sides, batchRows) =>
    inBatches(allKeys.rows, batchRows, (start, end) => {
      const values = new Array<unknown>(end - start);
      for (let group = start; group < end; group++) values[group - start] = value(group, sides);
      return new Pairs(allKeys.column(start, end), values);
    }),
  );
}

export function groupValues(call: Call): Grouping {
  return eachGroup(call, (group, sides) => (sides[0] as Side).all(group));
}

export function cogroup(call: Call): Grouping {
  return eachGroup(call, (group, sides) => sides.map((side) => side.all(group)));
}

/** Merges what the map side folded; or, if the keys were in place already, does all the folding. */
export function foldValues(call: Call, { create, add, merge }: Aggregator): Grouping {
  return grouping(call, (keys, sides, batchRows) => {
    const side = sides[0] as Side;
    return inBatches(keys.rows, batchRows, (start, end) => {
      const first = side.start(start);
      const values = side.run(first, side.end(end - 1));
      const cursor = { group: start, row: 0 };
      try {
        const folded = foldRuns(
          values,
          side.ends.subarray(start, end),
          first,
          side.local && create,
          side.local ? add : merge,
          cursor,
        );
        return new Pairs(keys.column(start, end), folded);
      } catch (thrown) {
        throw blame(call, thrown, { value: [keys.get(cursor.group), values[cursor.row]] });
      }
    });
  });
}

/** Folds each run of `values`, whose `ends` count from `offset`. A failure leaves `cursor` at its record. */
function foldRuns(
  values: Values,
  ends: Uint32Array,
  offset: number,
  create: Aggregator["create"] | undefined,
  fold: Aggregator["add"],
  cursor: { group: number; row: number },
): unknown[] {
  const results = new Array<unknown>(ends.length);
  let run = 0;
  let row = 0;
  try {
    for (; run < ends.length; run++) {
      let folded = create ? create(values[row]) : values[row];
      for (const end = (ends[run] as number) - offset; ++row < end;)
        folded = fold(folded, values[row]);
      results[run] = folded;
    }
  } catch (thrown) {
    cursor.group += run;
    cursor.row = row;
    throw thrown;
  }
  return results;
}

/** The matches of a join, by key. A side that is `optional` stands in with null where it lacks the key. */
class Matches {
  constructor(
    readonly keys: ColumnReader,
    readonly left: Side,
    readonly right: Side,
    readonly leftOptional: boolean,
    readonly rightOptional: boolean,
  ) {}

  #count(group: number): number {
    const lefts = this.left.count(group) || Number(this.leftOptional);
    return lefts * (this.right.count(group) || Number(this.rightOptional));
  }

  /** A batch may end inside a group, so that a hot key's product is never whole. */
  *batches(batchRows: number): Stream {
    for (let group = 0, given = 0; group < this.keys.rows;) {
      const [firstGroup, firstMatch] = [group, given];
      let rows = 0;
      while (rows < batchRows && group < this.keys.rows) {
        const left = this.#count(group) - given;
        const taken = Math.min(left, batchRows - rows);
        rows += taken;
        given = taken < left ? given + taken : 0;
        if (taken === left) group++;
      }
      yield this.#read(firstGroup, firstMatch, rows);
    }
  }

  #read(firstGroup: number, firstMatch: number, rows: number): Joined {
    const { left, right } = this;
    const keys = new Array<unknown>(rows);
    const firsts = new Array<unknown>(rows);
    const seconds = new Array<unknown>(rows);
    for (let row = 0, group = firstGroup, match = firstMatch; row < rows; group++, match = 0) {
      const end = Math.min(this.#count(group), match + rows - row);
      if (end === 0) continue;
      const leftStart = left.count(group) > 0 ? left.start(group) : -1;
      const rightStart = right.start(group);
      const rights = right.count(group);
      const key = this.keys.get(group);
      const only = rights === 1 ? right.get(rightStart) : null;
      // Each row gets its own copy of an object, as it does of the left side's.
      const isShared = rights < 2 && (only === null || typeof only !== "object");
      for (; match < end; match++, row++) {
        const nthLeft = rights > 1 ? Math.floor(match / rights) : match;
        keys[row] = key;
        firsts[row] = leftStart < 0 ? null : left.get(leftStart + nthLeft);
        seconds[row] = isShared ? only : right.get(rightStart + (match % rights));
      }
    }
    return new Joined(keys, firsts, seconds);
  }
}

export function join(call: Call, leftOptional: boolean, rightOptional: boolean): Grouping {
  return grouping(call, (keys, sides, batchRows) =>
    new Matches(keys, ...(sides as [Side, Side]), leftOptional, rightOptional).batches(batchRows),
  );
}

/** The left pairs whose key the right lacks. */
export function subtract(call: Call): Grouping {
  return grouping(call, (keys, sides, batchRows) => {
    const [left, right] = sides as [Side, Side];
    return inBatches(keys.rows, batchRows, (start, end) => {
      const kept: unknown[] = [];
      for (let group = start; group < end; group++) {
        if (right.count(group) > 0) continue;
        for (const value of left.all(group)) kept.push([keys.get(group), value]);
      }
      return kept;
    });
  });
}

/** The keys that both sides have, as plain records. */
export function intersect(call: Call): Grouping {
  return grouping(call, (keys, sides, batchRows) =>
    inBatches(keys.rows, batchRows, (start, end) =>
      keys.slice(start, end).filter((_, row) => sides.every((side) => side.count(start + row) > 0)),
    ),
  );
}

const noColumn = new ColumnReader([new Uint8Array(0), new Uint8Array(0)]);
const noSide = new Side(noColumn, new Uint32Array(0), undefined);
keepShape(new Matches(noColumn, noSide, noSide, false, false));
