// Records move through a task in batches, so that each operator is a tight loop.

import type { Values } from "../codec/layout.js";
import { DaglingError } from "../errors.js";
import { keepShape } from "../shapes.js";
import { blame, type Call } from "./call.js";

/** Pairs kept as two arrays, which spares an allocation for each until something needs it. */
export class Pairs {
  constructor(
    readonly keys: Values,
    readonly values: Values,
  ) {}

  get length(): number {
    return this.keys.length;
  }
}

/** The rows `[key, [first, second]]` of a join, kept as three arrays for the same reason. */
export class Joined {
  constructor(
    readonly keys: unknown[],
    readonly firsts: unknown[],
    readonly seconds: unknown[],
  ) {}

  get length(): number {
    return this.keys.length;
  }

  toPairs(): Pairs {
    return new Pairs(this.keys, toRows(new Pairs(this.firsts, this.seconds)));
  }
}

/** It belongs to whoever receives it. */
export type Batch = unknown[] | Pairs | Joined;
export type Stream = Iterable<Batch>;

export function toArray(values: Values): unknown[] {
  if (Array.isArray(values)) return values;
  const array = new Array<unknown>(values.length);
  for (let row = 0; row < values.length; row++) array[row] = values[row];
  return array;
}

export function toRows(batch: Batch): unknown[] {
  if (Array.isArray(batch)) return batch;
  const { keys, values } = batch instanceof Joined ? batch.toPairs() : batch;
  const rows = new Array<unknown>(keys.length);
  for (let row = 0; row < keys.length; row++) rows[row] = [keys[row], values[row]];
  return rows;
}

/** All the records of some batches, which are there to stay. */
export function toOneArray(batches: readonly Batch[]): unknown[] {
  if (batches.every(Array.isArray)) return flatten(batches);
  const rows = new Array<unknown>(batches.reduce((total, batch) => total + batch.length, 0));
  let end = 0;
  for (const batch of batches) {
    copyLastingRows(batch, rows, end);
    end += batch.length;
  }
  return rows;
}

/** V8 decides by place in the code whether arrays are born old, so this is not `toRows`. */
function copyLastingRows(batch: Batch, rows: unknown[], start: number): void {
  if (batch instanceof Pairs) {
    const { keys, values } = batch;
    for (let row = 0; row < keys.length; row++) rows[start + row] = [keys[row], values[row]];
  } else if (batch instanceof Joined) {
    const { keys, firsts, seconds } = batch;
    for (let row = 0; row < keys.length; row++) {
      const value = [firsts[row], seconds[row]];
      rows[start + row] = [keys[row], value];
    }
  } else {
    for (let row = 0; row < batch.length; row++) rows[start + row] = batch[row];
  }
}

export function isPair(record: unknown): record is [unknown, unknown] {
  return Array.isArray(record) && record.length === 2;
}

export function toPairs(call: Call, batch: Batch): Pairs {
  if (batch instanceof Pairs) return batch;
  if (batch instanceof Joined) return batch.toPairs();
  const keys = new Array<unknown>(batch.length);
  const values = new Array<unknown>(batch.length);
  for (let row = 0; row < batch.length; row++) {
    const record = batch[row];
    if (!isPair(record)) {
      const advice = `${call.name} needs [key, value] pairs; make them first with map or keyBy`;
      throw blame(call, new DaglingError("FATAL", advice), { value: record });
    }
    keys[row] = record[0];
    values[row] = record[1];
  }
  return new Pairs(keys, values);
}

/** The engine accepts only so many arguments. */
const MOST_SPREAD = 10_000;

export function flatten<T>(arrays: readonly T[][]): T[] {
  if (arrays.length === 1) return arrays[0] as T[];
  if (arrays.length <= MOST_SPREAD) return ([] as T[]).concat(...arrays);
  const groups: T[][] = [];
  for (let start = 0; start < arrays.length; start += MOST_SPREAD)
    groups.push(flatten(arrays.slice(start, start + MOST_SPREAD)));
  return flatten(groups);
}

export function* inBatches(
  length: number,
  size: number,
  read: (start: number, end: number) => Batch,
): Stream {
  for (let start = 0; start < length; start += size)
    yield read(start, Math.min(start + size, length));
}

/** Returns `batch` itself if the range covers it. */
export function sliceBatch(batch: Batch, start: number, end: number): Batch {
  if (end - start === batch.length) return batch;
  if (Array.isArray(batch)) return batch.slice(start, end);
  if (batch instanceof Pairs)
    return new Pairs(batch.keys.slice(start, end), batch.values.slice(start, end));
  const { keys, firsts, seconds } = batch;
  return new Joined(keys.slice(start, end), firsts.slice(start, end), seconds.slice(start, end));
}

/** Reads a stream in runs of any length, without reading ahead of its current batch. */
export class RowCursor {
  readonly #batches: Iterator<Batch>;
  #rows: unknown[] = [];
  #index = 0;
  #readCount = 0;

  constructor(stream: Stream) {
    this.#batches = stream[Symbol.iterator]();
  }

  /** Returns how many rows `take` can return now, which is 0 only at the end of the stream. */
  fill(): number {
    while (this.#index === this.#rows.length) {
      const next = this.#batches.next();
      if (next.done) break;
      this.#rows = toRows(next.value);
      this.#index = 0;
      this.#readCount += this.#rows.length;
    }
    return this.#rows.length - this.#index;
  }

  take(count: number): unknown[] {
    this.#index += count;
    return this.#rows.slice(this.#index - count, this.#index);
  }

  get remainingBatches(): Stream {
    return { [Symbol.iterator]: () => this.#batches };
  }

  /** How many rows it has read from the stream, taken or not. */
  get readCount(): number {
    return this.#readCount;
  }
}

export function* records(stream: Stream): Generator<unknown, void> {
  for (const batch of stream) yield* toRows(batch);
}

keepShape(new Pairs([], []));
keepShape(new Joined([], [], []));
