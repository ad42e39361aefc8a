import type { Stream } from "./batch.js";
import type { Call } from "./call.js";
import type { Task } from "./task.js";

/** Computes a partition of a node from the partitions of its narrow parents. */
export type Compute = (inputs: Stream[], task: Task, partition: number, step: number) => Stream;

/** How a ByKey aggregation folds values. */
export interface Aggregator {
  create(value: unknown): unknown;
  add(folded: unknown, value: unknown): unknown;
  merge(folded: unknown, other: unknown): unknown;
  /** Converts a map task's folded value for a key to the value that it writes. */
  finish?(folded: unknown): unknown;
  /** A little more than the last map task met, as the next is likely to meet as many. */
  expectedKeys?: number;
}

/** The JavaScript half of a node of the lineage: its functions. The graph itself is in Rust. */
export interface Node {
  readonly id: number;
  readonly call: Call;
  readonly partitions: number;
  /** For each parent, whether it is read through a shuffle. */
  readonly shuffled: readonly boolean[];
  /** Held so that their functions live as long as this node does. */
  parents: readonly Node[];
  readonly compute: Compute;
  /** Set if the node's shuffle is combined on the map side. */
  readonly combine: Aggregator | undefined;
  isCheckpointed: boolean;
}
