import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import type { Files } from "../files/files.js";
import { type ReadOptions, readFiles, type TextFileOptions } from "../files/rdd.js";
import { Accumulator, createFoldRules, createMergeRules } from "./accumulator.js";
import { RddBase } from "./base.js";
import { inBatches, type Stream } from "./batch.js";
import { Broadcast } from "./broadcast.js";
import { badArgument, type Call } from "./call.js";
import { Composer } from "./compose.js";
import type { Deferred } from "./deferred.js";
import { type Frozen, freeze } from "./frozen.js";
import { Lineage } from "./lineage.js";
import { passOn } from "./narrow.js";
import type { Compute, Node } from "./node.js";
import { RDD } from "./rdd.js";

/** Where RDDs start. Get it from `session.sparkContext`. */
export class SparkContext {
  readonly #lineage: Lineage;

  /** @internal */
  constructor(driver: Driver, files: Files) {
    this.#lineage = new Lineage(driver, files);
  }

  /** @internal For the Python front end, whose jobs are numbered with these. */
  get lineage(): Lineage {
    return this.#lineage;
  }

  /** The session's `defaultParallelism`, or else its number of slots. */
  get defaultParallelism(): number {
    return this.#lineage.ask((graph) => graph.defaultParallelism());
  }

  #rdd<T>(call: Call, make: () => Node, inputs?: Deferred<Node>[]): RDD<T> {
    return new RDD(this, this.#lineage, this.#lineage.build(call, make, inputs));
  }

  #source(call: Call, className: string, partitions: number, compute: Compute): Node {
    return this.#lineage.add(
      call,
      [],
      (graph) => graph.source(className, partitions),
      () => compute,
    );
  }

  #sliced(call: Call, length: number, read: Frozen, numSlices: number | undefined): () => Node {
    const slices = this.#lineage.checkCount(
      call,
      numSlices === undefined ? this.defaultParallelism : numSlices,
    );
    const lineage = this.#lineage;
    return () => {
      const node: Node = this.#source(
        call,
        "ParallelCollectionRDD",
        lineage.within(call, (graph) => graph.sourcePartitions(slices)),
        sliceOf(read, (partition) =>
          lineage.ask((graph) => graph.slice(node.id, length, partition)),
        ),
      );
      return node;
    };
  }

  /** Takes a copy of the records as they are now. */
  parallelize<T extends readonly [unknown, unknown] | NonNullable<unknown> | null | undefined>(
    records: Iterable<T>,
    numSlices?: number,
  ): RDD<T> {
    const call = this.#lineage.begin("parallelize");
    if (typeof records?.[Symbol.iterator] !== "function")
      throw badArgument(call, "an array or another iterable", records);
    const all = Array.isArray(records) ? records : [...records];
    return this.#rdd(
      call,
      this.#sliced(call, all.length, freeze(all, this.#lineage.driver.maxBytes), numSlices),
    );
  }

  /** The whole numbers from `start` up to, and not including, `end`. */
  range(start: number, end: number, step = 1, numSlices?: number): RDD<number> {
    const call = this.#lineage.begin("range");
    if (![start, end, step, end - start].every(Number.isSafeInteger) || step === 0)
      throw badArgument(
        call,
        "a whole start and end, less than 2^53 apart, and a step other than 0",
        [start, end, step],
      );
    const read: Frozen = (from, to) => {
      const numbers = new Array<number>(to - from);
      for (let index = from; index < to; index++) numbers[index - from] = start + index * step;
      return numbers;
    };
    const source = this.#sliced(
      call,
      Math.max(0, Math.ceil((end - start) / step)),
      read,
      numSlices,
    );
    return this.#rdd(call, () => this.#lineage.narrow(call, source(), passOn));
  }

  /**
   * The lines of a file, a directory or a glob, or of several with commas between them. A number
   * as `options` is `minPartitions`.
   */
  textFile(path: string, options?: number | TextFileOptions): RDD<string> {
    const call = this.#lineage.begin("textFile");
    return new RDD(this, this.#lineage, readFiles(this.#lineage, call, path, options, false));
  }

  /** Each file as `["file:" + its absolute path, its text]`. */
  wholeTextFiles(path: string, options?: number | ReadOptions): RDD<[string, string]> {
    const call = this.#lineage.begin("wholeTextFiles");
    return new RDD(this, this.#lineage, readFiles(this.#lineage, call, path, options, true));
  }

  /** An RDD without partitions. */
  emptyRDD<T>(): RDD<T> {
    const call = this.#lineage.begin("emptyRDD");
    return this.#rdd(call, () => this.#source(call, "EmptyRDD", 0, () => []));
  }

  union<T>(rdds: readonly RDD<T>[]): RDD<T>;
  union<T>(...rdds: RDD<T>[]): RDD<T>;
  union(...args: unknown[]): RDD<unknown> {
    const call = this.#lineage.begin("union");
    const parents = args.flat().map((rdd) => RddBase.nodeOf(call, this.#lineage, rdd));
    return this.#rdd(
      call,
      () => new Composer(this.#lineage, call).union(parents.map((parent) => parent.result())),
      parents,
    );
  }

  broadcast<T>(value: T): Broadcast<T> {
    this.#lineage.begin("broadcast");
    return new Broadcast(value, this.#lineage.driver);
  }

  longAccumulator(name?: string): Accumulator<number> {
    return numberAccumulator(name, this.#lineage.driver);
  }

  doubleAccumulator(name?: string): Accumulator<number> {
    return numberAccumulator(name, this.#lineage.driver);
  }

  collectionAccumulator<T>(name?: string): Accumulator<T[], T> {
    const append = (all: T[], item: T): T[] => {
      all.push(item);
      return all;
    };
    const { driver } = this.#lineage;
    const merge = (all: T[], more: T[]): T[] => more.reduce(append, all);
    const rules = createFoldRules<T[], T>(() => driver.asRows([]), append, merge);
    return new Accumulator(name, driver, rules);
  }

  /** The total starts at `initial`, which is counted once. */
  accumulator<T>(initial: T, merge: (total: T, update: T) => T, name?: string): Accumulator<T> {
    this.#lineage.begin("accumulator", merge);
    const { driver } = this.#lineage;
    return new Accumulator(name, driver, createMergeRules(initial, merge, driver.maxBytes));
  }

  /** Accepted for Spark's sake. Checkpoints are kept in the session, so it needs no folder. */
  setCheckpointDir(_folder: string): void {}
}

function numberAccumulator(name: string | undefined, driver: Driver): Accumulator<number> {
  const add = (total: number, amount: number): number => {
    if (typeof amount !== "number")
      throw new DaglingError(
        "FATAL",
        `this accumulator adds numbers, and was given a ${typeof amount}`,
      );
    return total + amount;
  };
  return new Accumulator(
    name,
    driver,
    createFoldRules(() => 0, add, add),
  );
}

function sliceOf(read: Frozen, bounds: (partition: number) => Float64Array): Compute {
  return (_, task, partition): Stream => {
    const [first = 0, end = 0] = task.call(() => bounds(partition));
    task.fromSources ??= 0;
    const records = inBatches(end - first, task.batchRows, (from, to) => {
      task.fromSources = (task.fromSources ?? 0) + to - from;
      return read(first + from, first + to);
    });
    return task.sampled(records, "from source");
  };
}
