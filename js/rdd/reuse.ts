// Detects a function that returns one object again and again, and changes it in between.
//
// Spark passes records on one at a time, so the next operator reads such an object before it
// changes. In a batch, every row would show its last state. So an operator's first results go on
// one at a time and are inspected, and an operator that reuses objects never gets a larger batch.

import { isPlainObject } from "../codec/writer.js";
import { DaglingError } from "../errors.js";
import { type Batch, Joined, Pairs, type Stream } from "./batch.js";
import { blame, type Call } from "./call.js";
import type { Task } from "./task.js";

/** How many results are probed: at least, if any has an object, and if any two share an object. */
const MIN_PROBE_COUNT = 4;
const OBJECT_PROBE_COUNT = 8;
const SHARED_PROBE_COUNT = 1024;
/** Bound the cost of inspecting records that reference large structures. */
const MAX_OBJECTS_PER_RECORD = 32;
const MAX_FIELDS_PER_OBJECT = 256;
const MAX_PROBED_FIELDS = 1 << 16;

/** One operator's state, shared by its tasks. */
export class ReuseDetector {
  readonly #call: Call;
  #isReusing = false;
  #probedCount = 0;
  #probeCount = MIN_PROBE_COUNT;
  #probedFieldCount = 0;

  constructor(call: Call) {
    this.#call = call;
  }

  /** The most results that the operator may put in its next batch. */
  getBatchRows(task: Task): number {
    return this.#isProbing ? 1 : task.batchRows;
  }

  get #isProbing(): boolean {
    return this.#probedCount < this.#probeCount && this.#probedFieldCount < MAX_PROBED_FIELDS;
  }

  /** Passes on the operator's `output`. Call it before the task reads any record. */
  watch(output: Stream, task: Task): Stream {
    if (this.#isReusing) task.batchRows = 1;
    return this.#inspect(output, task);
  }

  /** Compares the last record of each batch with those of the batches before it. */
  *#inspect(output: Stream, task: Task): Stream {
    const snapshots = new Map<object, unknown[]>();
    let isFirstBatch = true;
    for (const batch of output) {
      if (batch.length === 0) continue;
      const isProbing = this.#isProbing;
      const objects = this.#isReusing && task.reusedObjects ? [] : findObjects(batch);
      for (const object of objects) {
        const snapshot = snapshots.get(object);
        if (!snapshot) continue;
        if (isProbing) this.#probeCount = SHARED_PROBE_COUNT;
        if (hasChanged(object, snapshot) || (isProbing && hasHiddenState(object, snapshot)))
          this.#reportReuse(task, object, !isProbing && task.batchRows > 1 && batch.length > 1);
      }
      if (isProbing && objects.length > 0)
        this.#probeCount = Math.max(this.#probeCount, OBJECT_PROBE_COUNT);
      // A partition's first record has nothing to be compared with.
      if (isProbing && !isFirstBatch) this.#probedCount++;
      isFirstBatch = false;

      yield batch;

      // Taken now, so that changes by later operators are not attributed to this one.
      if (!isProbing) snapshots.clear();
      for (const object of objects) snapshots.set(object, readFields(object));
      if (isProbing)
        for (const object of objects) this.#probedFieldCount += snapshots.get(object)?.length ?? 0;
    }
  }

  #reportReuse(task: Task, object: object, isBatchCorrupt: boolean): void {
    this.#isReusing = true;
    task.batchRows = 1;
    task.reusedObjects ??= new Set();
    task.reusedObjects.add(object);
    if (!isBatchCorrupt) return;
    const message =
      "the function changed an object that it had already returned; return a new object for each record. A retry passes records on one at a time";
    throw blame(this.#call, new DaglingError("TASK_FAILED", message));
  }
}

/** For operators that buffer a partition where Spark does not. Throws if that has aliased its records. */
export function rejectReusedObjects(call: Call, batch: Batch | undefined, task: Task): void {
  const { reusedObjects } = task;
  if (!reusedObjects || !batch?.length) return;
  if (findObjects(batch).some((object) => reusedObjects.has(object))) {
    const message = `${call.name} buffers its input here, and an earlier function reuses one object for several records; return a new object for each record`;
    throw blame(call, new DaglingError("FATAL", message));
  }
}

/** The mutable objects that the last record of `batch` references, nearest first. */
function findObjects(batch: Batch): object[] {
  const row = batch.length - 1;
  let roots: unknown[];
  if (batch instanceof Pairs) roots = [batch.keys[row], batch.values[row]];
  else if (batch instanceof Joined)
    roots = [batch.keys[row], batch.firsts[row], batch.seconds[row]];
  else roots = [batch[row]];

  const objects = roots.filter(isObject);
  for (const object of objects) {
    for (const field of readFields(object))
      if (isObject(field) && objects.length < MAX_OBJECTS_PER_RECORD && !objects.includes(field))
        objects.push(field);
  }
  return objects;
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** A shallow snapshot. It calls no getter. */
function readFields(object: object): unknown[] {
  if (object instanceof Date) return [object.getTime()];
  const fields: unknown[] = [];
  if (object instanceof Map || object instanceof Set) {
    fields.push(object.size);
    for (const [key, value] of object.entries())
      if (fields.push(key, value) > MAX_FIELDS_PER_OBJECT) break;
  } else if (Array.isArray(object) || ArrayBuffer.isView(object)) {
    // Indexing would let V8 change the array's elements kind, and the codec would then slow down.
    const items: unknown[] = Array.prototype.slice.call(object, 0, MAX_FIELDS_PER_OBJECT);
    fields.push((object as unknown[]).length, ...items);
  } else if (!largeObjects.has(object)) {
    const names = Object.keys(object);
    if (names.length > MAX_FIELDS_PER_OBJECT) largeObjects.add(object);
    for (const name of names.length > MAX_FIELDS_PER_OBJECT ? [] : names)
      fields.push(name, Object.getOwnPropertyDescriptor(object, name)?.value);
  }
  return fields;
}

/** Lookup tables, whose names take too long to list again. */
const largeObjects = new WeakSet<object>();

function hasChanged(object: object, snapshot: unknown[]): boolean {
  const fields = readFields(object);
  return (
    fields.length !== snapshot.length ||
    fields.some((field, index) => !Object.is(field, snapshot[index]))
  );
}

/** An instance with only private fields may have changed without showing it. */
function hasHiddenState(object: object, snapshot: unknown[]): boolean {
  return snapshot.length === 0 && !isPlainObject(object);
}
