// The sweep's "split" partitioning: a task folds its first record, or the first value of each key,
// into a separate partial result. An associative reducer with a neutral zero gives the same answer.

import { type Stream, toRows } from "./batch.js";
import type { Call } from "./call.js";
import type { Lineage } from "./lineage.js";
import type { Aggregator } from "./node.js";

/** Call it once for each fold that `call` plans, as each call registers a site of the sweep. */
export function isInputSplit(lineage: Lineage, call: Call): boolean {
  return lineage.within(call, (graph) => graph.splitsReducerInput());
}

/** Returns a function that gives the parts of a partition that are folded separately. */
export function createSplitter(lineage: Lineage, call: Call): (partition: Stream) => Stream[] {
  if (!isInputSplit(lineage, call)) return (partition) => [partition];
  return (partition) => {
    const rows = Array.from(partition, toRows).flat();
    return [[rows.slice(0, 1)], [rows.slice(1)]];
  };
}

/** A map-side aggregator whose state is the first value's partial result, then that of the rest. */
export function splitAggregator({ create, add, merge }: Aggregator): Aggregator {
  return {
    create: (value) => [create(value)],
    add: (partials: unknown[], value) => [
      partials[0],
      partials.length === 1 ? create(value) : add(partials[1], value),
    ],
    finish: (partials: unknown[]) => partials.reduce((first, rest) => merge(first, rest)),
    merge,
  };
}
