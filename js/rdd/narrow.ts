// The operators that need no shuffle, each as a function of a stream.

import { BATCH_ROWS, type Values } from "../codec/layout.js";
import { DaglingError } from "../errors.js";
import { isThenable, preview } from "../failure.js";
import { keepShape } from "../shapes.js";
import {
  type Batch,
  inBatches,
  isPair,
  Pairs,
  RowCursor,
  records,
  type Stream,
  sliceBatch,
  toArray,
  toPairs,
  toRows,
} from "./batch.js";
import { blame, type Call, MUST_BE_SYNC } from "./call.js";
import type { Compute } from "./node.js";
import { ReuseDetector, rejectReusedObjects } from "./reuse.js";
import type { Task } from "./task.js";

export type Unary = (record: unknown) => unknown;
export type Operator = (input: Stream, task: Task, partition: number, step: number) => Stream;

export function fromOperator(operator: Operator): Compute {
  return (inputs, ...rest) => operator(inputs[0] as Stream, ...rest);
}

export const passOn: Operator = (input) => input;

function eachBatch(change: (batch: Batch) => Batch): Operator {
  return function* (input) {
    for (const batch of input) yield change(batch);
  };
}

/** For an operator that calls a user's function once for each record. */
function mapBatches(call: Call, change: (batch: Batch, isShuffled: boolean) => Batch): Operator {
  const detector = new ReuseDetector(call);
  function* changeAll(input: Stream, task: Task, step: number): Stream {
    for (const batch of input) {
      for (let start = 0, end = 0; end < batch.length; start = end) {
        end = detector.getBatchRows(task) === 1 ? start + 1 : batch.length;
        yield change(sliceBatch(batch, start, end), step === task.shuffledStep);
      }
    }
  }
  return (input, task, _, step) => detector.watch(changeAll(input, task, step), task);
}

/** Only a batch's first result is looked at, which costs nothing and catches the usual mistake. */
export function refusePromise(result: unknown): void {
  if (!isThenable(result)) return;
  // The job fails for this; a rejection on top of that would be nobody's to handle.
  Promise.resolve(result).catch(() => {});
  throw new DaglingError("FATAL", MUST_BE_SYNC);
}

/** `keys` is given if `values` are those of pairs, so that a failure can show the whole record. */
export function mapEach(call: Call, code: Unary, values: Values, keys?: Values): unknown[] {
  const results = new Array<unknown>(values.length);
  let row = 0;
  try {
    for (; row < values.length; row++) {
      const result = code(values[row]);
      if (row === 0) refusePromise(result);
      results[row] = result;
    }
  } catch (thrown) {
    throw blame(call, thrown, { value: keys ? [keys[row], values[row]] : values[row] });
  }
  return results;
}

export function map(call: Call, code: Unary): Operator {
  return mapBatches(call, (batch, isShuffled) =>
    (isShuffled ? mapToPairs : mapEach)(call, code, toRows(batch)),
  );
}

/** Takes each pair apart as it comes, so that the engine need never allocate it. */
function mapToPairs(call: Call, code: Unary, rows: unknown[]): Batch {
  const keys = new Array<unknown>(rows.length);
  const values = new Array<unknown>(rows.length);
  let row = 0;
  try {
    for (; row < rows.length; row++) {
      const result = code(rows[row]);
      if (!isPair(result)) {
        refusePromise(result);
        return [result]; // The shuffle says what is wrong with it.
      }
      keys[row] = result[0];
      values[row] = result[1];
    }
  } catch (thrown) {
    throw blame(call, thrown, { value: rows[row] });
  }
  return new Pairs(keys, values);
}

export function mapValues(call: Call, code: Unary): Operator {
  return mapBatches(call, (batch) => {
    const { keys, values } = toPairs(call, batch);
    return new Pairs(keys, mapEach(call, code, values, keys));
  });
}

export function keyBy(call: Call, code: Unary): Operator {
  return mapBatches(call, (batch) => {
    const rows = toRows(batch);
    return new Pairs(mapEach(call, code, rows), rows);
  });
}

/** Makes each record a key. */
export function withValue(value: unknown): Operator {
  return eachBatch((batch) => new Pairs(toRows(batch), new Array(batch.length).fill(value)));
}

export function column(call: Call, which: "keys" | "values"): Operator {
  return eachBatch((batch) => toArray(toPairs(call, batch)[which]));
}

export function filter(call: Call, keep: Unary): Operator {
  return eachBatch((batch) => {
    const rows = toRows(batch);
    const verdicts = mapEach(call, keep, rows);
    let kept = 0;
    for (let row = 0; row < rows.length; row++) if (verdicts[row]) rows[kept++] = rows[row];
    rows.length = kept;
    return rows;
  });
}

function iterable(result: unknown): Iterable<unknown> {
  if (
    typeof (result as Partial<Iterable<unknown>> | null | undefined)?.[Symbol.iterator] ===
    "function"
  )
    return result as Iterable<unknown>;
  refusePromise(result);
  throw new DaglingError(
    "FATAL",
    `the function must return an array or another iterable, but returned ${preview(result)}`,
  );
}

/** Gathers records into batches. After a full one the next starts with room, as growing it costs copies. */
class Filling {
  rows: unknown[] = [];
  count = 0;

  add(record: unknown): number {
    this.rows[this.count] = record;
    return ++this.count;
  }

  take(): unknown[] {
    const { rows, count } = this;
    rows.length = count;
    this.rows = new Array<unknown>(count < BATCH_ROWS ? 0 : BATCH_ROWS + 256);
    this.count = 0;
    return rows;
  }
}

/** Expands rows from the cursor into `out` until it is full or meets a result that is not an array. */
function expandArrays(
  code: Unary,
  rows: unknown[],
  out: Filling,
  limit: number,
  cursor: { row: number },
): Iterable<unknown> | undefined {
  const filled = out.rows;
  for (; cursor.row < rows.length && out.count < limit; cursor.row++) {
    const result = code(rows[cursor.row]);
    if (!Array.isArray(result)) return iterable(result);
    const start = out.count;
    for (let index = 0; index < result.length; index++) filled[start + index] = result[index];
    out.count += result.length;
  }
  return undefined;
}

export function flatMap(call: Call, code: Unary): Operator {
  const detector = new ReuseDetector(call);
  function* expandAll(input: Stream, task: Task): Stream {
    const out = new Filling();
    let limit = detector.getBatchRows(task);
    for (const batch of input) {
      const rows = toRows(batch);
      const cursor = { row: 0 };
      try {
        while (cursor.row < rows.length) {
          // Any other iterable may be lazy, or have no end, so it is read a batch at a time.
          const lazy = expandArrays(code, rows, out, limit, cursor);
          for (const record of lazy ?? []) {
            if (out.add(record) < limit) continue;
            yield out.take();
            limit = detector.getBatchRows(task);
          }
          if (lazy) cursor.row++;
          // An operator that passes on one record at a time may be about to change it.
          if (out.count >= limit || (out.count > 0 && rows.length === 1)) {
            yield out.take();
            limit = detector.getBatchRows(task);
          }
        }
      } catch (thrown) {
        throw blame(call, thrown, { value: rows[cursor.row] });
      }
    }
    yield out.take();
  }
  return (input, task) => detector.watch(expandAll(input, task), task);
}

export function flatMapValues(call: Call, code: Unary): Operator {
  function* lazily(key: unknown, values: Iterable<unknown>): Iterable<unknown> {
    for (const value of values) yield [key, value];
  }
  const expand = flatMap(call, (pair) => {
    const [key, value] = pair as [unknown, unknown];
    const values = iterable(code(value));
    if (!Array.isArray(values)) return lazily(key, values);
    // `map` would skip the holes of a sparse array.
    const pairs = new Array<unknown>(values.length);
    for (let at = 0; at < values.length; at++) pairs[at] = [key, values[at]];
    return pairs;
  });
  const check = eachBatch((batch) => toPairs(call, batch));
  return (input, ...rest) => expand(check(input, ...rest), ...rest);
}

/** An iterator over a partition, which remembers its latest record for an error to show. */
export function tracked(
  input: Stream,
  task: Task,
): {
  iterator: IterableIterator<unknown>;
  latest: () => { value: unknown } | undefined;
} {
  task.isCalledByUser = true;
  let latest: unknown;
  let reading = false;
  function* iterate(): IterableIterator<unknown> {
    for (const batch of input) {
      reading = true;
      for (latest of toRows(batch)) yield latest;
    }
    reading = false;
  }
  // With a `return`, `const [header] = records` or a `break` would drop the rest of the partition.
  const iterator = Object.assign(iterate(), { return: undefined });
  return { iterator, latest: () => (reading ? { value: latest } : undefined) };
}

export function mapPartitions(
  call: Call,
  code: (partition: number, records: IterableIterator<unknown>) => unknown,
): Operator {
  const detector = new ReuseDetector(call);
  function* changePartition(input: Stream, task: Task, partition: number): Stream {
    const { iterator, latest } = tracked(input, task);
    const out = new Filling();
    let limit = detector.getBatchRows(task);
    try {
      for (const record of iterable(code(partition, iterator))) {
        if (out.add(record) < limit) continue;
        yield out.take();
        limit = detector.getBatchRows(task);
      }
    } catch (thrown) {
      throw blame(call, thrown, latest());
    }
    yield out.take();
  }
  return (input, task, partition) => detector.watch(changePartition(input, task, partition), task);
}

export const glom: Operator = function* (input, task) {
  yield [task.collect(input)];
};

/** Gives `pair` each batch's rows with their positions in the partition. */
export function withPositions(
  change: (rows: unknown[], start: number, task: Task, partition: number) => Batch,
): Operator {
  return function* (input, task, partition) {
    let start = 0;
    for (const batch of input) {
      const { length } = batch;
      yield change(toRows(batch), start, task, partition);
      start += length;
    }
  };
}

/** With replacement, `high` is the mean number of copies; without, the draws from `low` up to it are kept. */
export function sample(
  withReplacement: boolean,
  low: number,
  high: number,
  seed: number,
): Operator {
  return withPositions((rows, start, task, partition) => {
    const copies = task.call((wasm) =>
      wasm.sampleCopies(withReplacement, low, high, seed, partition, start, rows.length),
    );
    const kept: unknown[] = [];
    for (let row = 0; row < rows.length; row++)
      for (let left = copies[row] as number; left > 0; left--) kept.push(rows[row]);
    return kept;
  });
}

export const concat: Compute = function* (inputs) {
  for (const input of inputs) yield* input;
};

export function zip(call: Call): Compute {
  return function* (inputs, task) {
    const [left, right] = inputs.map((input) => new RowCursor(input)) as [RowCursor, RowCursor];
    while (left.fill() > 0 && right.fill() > 0) {
      const count = Math.min(left.fill(), right.fill());
      yield new Pairs(left.take(count), right.take(count));
    }
    if (left.fill() + right.fill() === 0) return;
    // Reading the rest counts it. The memory budget stops a side that has no end.
    const [leftCount, rightCount] = [left, right].map(
      (side) => side.readCount + task.collect(side.remainingBatches).length,
    );
    const counts = `${leftCount} records on one side and ${rightCount} on the other`;
    throw blame(
      call,
      new DaglingError(
        "FATAL",
        `zip needs partitions of equal lengths, but this one has ${counts}`,
      ),
    );
  };
}

export function cartesian(call: Call): Compute {
  return function* ([left, right], task) {
    const seconds = task.collect(right as Stream);
    rejectReusedObjects(call, seconds, task);
    for (const first of records(left as Stream)) {
      yield* inBatches(
        seconds.length,
        task.batchRows,
        (start, end) => new Pairs(new Array(end - start).fill(first), seconds.slice(start, end)),
      );
    }
  };
}

keepShape(new Filling());
