// Spark's operators as the nodes that Spark makes for them. A node that Spark has and that has
// nothing left to do here passes its records on, so that ids and debug strings still agree.

import type { Values } from "../codec/layout.js";
import { ColumnWriter } from "../codec/writer.js";
import type { Placer } from "../generated/glue.js";
import { flatten, Pairs, type Stream, toPairs } from "./batch.js";
import { blame, type Call } from "./call.js";
import { type Plan, runJob } from "./job.js";
import type { Lineage } from "./lineage.js";
import * as narrow from "./narrow.js";
import type { Aggregator, Node } from "./node.js";
import { type Partitioning, toPlacer } from "./partitioner.js";
import { isInputSplit, splitAggregator } from "./split.js";
import type { Task } from "./task.js";
import * as wide from "./wide.js";

const same = (value: unknown): unknown => value;

export function reducing(reduce: (a: never, b: never) => unknown): Aggregator {
  return { create: same, add: reduce, merge: reduce } as Aggregator;
}

/** Makes the nodes of one call. */
export class Composer {
  constructor(
    readonly lineage: Lineage,
    readonly call: Call,
  ) {}

  narrow(
    parent: Node,
    operator: narrow.Operator,
    keepsPartitioner = false,
    className?: string,
  ): Node {
    return this.lineage.narrow(this.call, parent, operator, keepsPartitioner, className);
  }

  placer(partitioning: Partitioning, ...parents: Node[]): Placer {
    if (partitioning !== undefined) return toPlacer(this.lineage, this.call, partitioning);
    return this.lineage.ask((graph) =>
      graph.defaultPlacer(Uint32Array.from(parents, (parent) => parent.id)),
    );
  }

  /** For the operators that keep their receiver's count. An RDD may have no partitions at all. */
  #hashLike(parent: Node): Placer {
    return this.lineage.ask((_, wasm) => wasm.Placer.hash(parent.partitions));
  }

  #isOn(node: Node, placer: Placer): boolean {
    const own = this.lineage.placerOf(node);
    return own !== undefined && this.lineage.ask(() => own.equals(placer));
  }

  #shuffled(parent: Node, placer: Placer, sortDescending?: boolean): Node {
    return this.lineage.add(
      this.call,
      [parent],
      (graph, ids) => graph.partitioned("ShuffledRDD", ids, placer, true),
      () => wide.readShuffle(sortDescending),
    );
  }

  #cogrouped(className: string, parents: Node[], placer: Placer, grouping: wide.Grouping): Node {
    return this.lineage.add(
      this.call,
      parents,
      (graph, ids) => graph.partitioned(className, ids, placer, false),
      grouping,
    );
  }

  partitionBy(parent: Node, placer: Placer): Node {
    return this.#isOn(parent, placer) ? parent : this.#shuffled(parent, placer);
  }

  sortWithin(parent: Node, placer: Placer, descending = false): Node {
    return this.#shuffled(parent, placer, descending);
  }

  combine(parent: Node, placer: Placer, aggregator: Aggregator): Node {
    return this.lineage.add(
      this.call,
      [parent],
      (graph) => graph.byKey(parent.id, placer),
      wide.foldValues(this.call, aggregator),
      isInputSplit(this.lineage, this.call) ? splitAggregator(aggregator) : aggregator,
    );
  }

  group(parent: Node, placer: Placer): Node {
    return this.lineage.add(
      this.call,
      [parent],
      (graph) => graph.byKey(parent.id, placer),
      wide.groupValues(this.call),
    );
  }

  count(pairs: Node): Node {
    return this.combine(
      pairs,
      this.placer(undefined, pairs),
      reducing((a: number, b: number) => a + b),
    );
  }

  cogroup(parents: Node[], partitioning: Partitioning, grouping = wide.cogroup(this.call)): Node {
    const grouped = this.#cogrouped(
      "CoGroupedRDD",
      parents,
      this.placer(partitioning, ...parents),
      grouping,
    );
    return this.narrow(grouped, narrow.passOn, true);
  }

  join(
    parents: Node[],
    partitioning: Partitioning,
    leftOptional: boolean,
    rightOptional: boolean,
  ): Node {
    return this.narrow(
      this.cogroup(parents, partitioning, wide.join(this.call, leftOptional, rightOptional)),
      narrow.passOn,
      true,
    );
  }

  #asKeys(parent: Node): Node {
    return this.narrow(parent, narrow.withValue(null));
  }

  #keys(parent: Node): Node {
    return this.narrow(parent, narrow.column(this.call, "keys"));
  }

  intersection(parents: Node[], partitioning: Partitioning): Node {
    const common = this.cogroup(
      parents.map((parent) => this.#asKeys(parent)),
      partitioning,
      wide.intersect(this.call),
    );
    return this.narrow(this.narrow(common, narrow.passOn, true), narrow.passOn);
  }

  #placerToSubtract(left: Node, partitioning: Partitioning): Placer {
    return partitioning === undefined
      ? (this.lineage.placerOf(left) ?? this.#hashLike(left))
      : this.placer(partitioning);
  }

  subtractByKey(left: Node, right: Node, partitioning: Partitioning): Node {
    return this.#cogrouped(
      "SubtractedRDD",
      [left, right],
      this.#placerToSubtract(left, partitioning),
      wide.subtract(this.call),
    );
  }

  subtract(left: Node, right: Node, partitioning: Partitioning): Node {
    const chosen = this.#placerToSubtract(left, partitioning);
    // The receiver's partitioner places keys, and here whole pairs have become the keys.
    const placer = this.#isOn(left, chosen) ? this.lineage.ask(() => chosen.ofFirstItem()) : chosen;
    return this.#keys(
      this.#cogrouped(
        "SubtractedRDD",
        [this.#asKeys(left), this.#asKeys(right)],
        placer,
        wide.subtract(this.call),
      ),
    );
  }

  distinct(parent: Node, count: number | undefined): Node {
    const placer = count === undefined ? this.#hashLike(parent) : this.placer(count);
    if (!this.lineage.placerOf(parent) || (count ?? parent.partitions) !== parent.partitions) {
      return this.#keys(this.combine(this.#asKeys(parent), placer, reducing(same)));
    }
    // Equal records are in one partition already.
    const unique = wide.intersect(this.call)([false]);
    const asKeys = narrow.withValue(null);
    return this.lineage.add(
      this.call,
      [parent],
      (graph, ids) => graph.aligned("MapPartitionsRDD", ids, true),
      () => (inputs, task, partition, step) =>
        unique([asKeys(inputs[0] as Stream, task, partition, step)], task, partition, step),
    );
  }

  union(parents: Node[]): Node {
    return this.lineage.add(
      this.call,
      parents,
      (graph, ids) => graph.union(ids),
      () => narrow.concat,
    );
  }

  zip(left: Node, right: Node): Node {
    return this.lineage.add(
      this.call,
      [left, right],
      (graph, ids) => graph.aligned("ZippedPartitionsRDD2", ids, false),
      () => narrow.zip(this.call),
    );
  }

  cartesian(left: Node, right: Node): Node {
    return this.lineage.add(
      this.call,
      [left, right],
      (graph) => graph.cartesian(left.id, right.id),
      () => narrow.cartesian(this.call),
    );
  }

  coalesce(parent: Node, count: number): Node {
    const partitions = this.lineage.checkCount(this.call, count);
    return this.lineage.add(
      this.call,
      [parent],
      (graph) => graph.coalesce(parent.id, partitions),
      () => narrow.concat,
    );
  }

  repartition(parent: Node, count: number): Node {
    const placer = this.placer(count);
    const deal = narrow.withPositions((rows, start, task, partition) => {
      const first = task.call((wasm) => wasm.firstDeal(partition, count)) + start + 1;
      return new Pairs(
        rows.map((_, row) => (first + row) % count),
        rows,
      );
    });
    return this.narrow(
      this.coalesce(this.#shuffled(this.narrow(parent, deal), placer), count),
      narrow.column(this.call, "values"),
    );
  }

  /** The size of each of these partitions, or of all. */
  *sizes(node: Node, partitions?: number[]): Plan<number[]> {
    const each = (stream: Stream): number => {
      let size = 0;
      for (const batch of stream) size += batch.length;
      return size;
    };
    return yield* runJob({ node, each, ...(partitions && { partitions }) });
  }

  *zipWithIndex(parent: Node): Plan<Node> {
    const starts = [0];
    const sizes =
      parent.partitions > 1 ? yield* this.sizes(parent, range(0, parent.partitions - 1)) : [];
    for (const size of sizes) starts.push((starts.at(-1) as number) + size);
    const number = narrow.withPositions(
      (rows, start, _, partition) =>
        new Pairs(
          rows,
          rows.map((_, row) => (starts[partition] as number) + start + row),
        ),
    );
    return this.narrow(parent, number, false, "ZippedWithIndexRDD");
  }

  *sortByKey(parent: Node, ascending: boolean, count: number | undefined): Plan<Node> {
    const partitions = count ?? parent.partitions;
    const samples =
      partitions > 1 && parent.partitions > 0 ? yield* this.#sampleKeys(parent, partitions) : [];
    const keys = new ColumnWriter("key", this.lineage.driver.maxBytes)
      .pushAll(flatten(samples.map((sample) => sample.keys)))
      .take();
    const sampled = Uint32Array.from(samples, (sample) => sample.keys.length);
    const sizes = Uint32Array.from(samples, (sample) => sample.size);
    return this.sortWithin(
      parent,
      this.lineage.ask((_, wasm) =>
        wasm.Placer.range(partitions, keys, sampled, sizes, !ascending),
      ),
      !ascending,
    );
  }

  *#sampleKeys(node: Node, partitions: number): Plan<Array<{ size: number; keys: unknown[] }>> {
    const { call, lineage } = this;
    const sample = (wanted: (partition: number) => number) => (stream: Stream, task: Task) => {
      const batches = task.batches(stream).map((batch) => toPairs(call, batch).keys);
      const size = batches.reduce((total, keys) => total + keys.length, 0);
      const rows = task.call((wasm) =>
        wasm.samplePositions(size, wanted(task.partition), false, task.partition),
      );
      const keys = pick(batches, rows.sort());
      try {
        new ColumnWriter("key", task.driver.maxBytes).pushAll(keys);
      } catch (thrown) {
        throw blame(call, thrown);
      }
      return { size, keys };
    };
    const limit = lineage.ask((_, wasm) => wasm.keysToSample(partitions, node.partitions));
    lineage.ask((graph) => graph.skipIds(2));
    const samples = yield* runJob({ node, each: sample(() => limit) });
    const more = lineage.ask((_, wasm) =>
      wasm.keysToResample(
        partitions,
        Uint32Array.from(samples, ({ size }) => size),
      ),
    );
    const skewed = range(0, node.partitions).filter((partition) => more[partition]);
    if (skewed.length === 0) return samples;
    lineage.ask((graph) => graph.skipIds(3));
    const again = yield* runJob({
      node,
      partitions: skewed,
      each: sample((partition) => more[partition] as number),
    });
    for (const [index, partition] of skewed.entries())
      samples[partition] = again[index] as (typeof again)[number];
    return samples;
  }
}

/** The values at these ascending positions of some batches. */
function pick(batches: readonly Values[], positions: Uint32Array): unknown[] {
  const picked: unknown[] = [];
  let start = 0;
  for (const batch of batches) {
    while ((positions[picked.length] as number) < start + batch.length)
      picked.push(batch[(positions[picked.length] as number) - start]);
    start += batch.length;
  }
  return picked;
}

export function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index);
}
