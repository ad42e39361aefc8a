import { placeKeys } from "../dag/host.js";
import type { Untyped } from "../dag/types.js";
import { failingCleanly } from "../failure.js";
import type { Encoded, Placer } from "../generated/glue.js";
import { badArgument, type Call, describeCall } from "./call.js";
import type { Lineage } from "./lineage.js";

/** Places keys. Data on one partitioner object, or on an equal built-in one, needs no shuffle. */
export interface Partitioner {
  readonly numPartitions: number;
  getPartition?(key: Untyped): number;
}

/** Spark's hash partitioner. A plain count means the same. */
export class HashPartitioner implements Partitioner {
  constructor(readonly numPartitions: number) {}
}

/** A partition count, a partitioner, or nothing for Spark's default. */
export type Partitioning = number | Partitioner | undefined;

/** The partitioners that `rdd.partitioner` has handed out, and the identities of custom ones. */
const handedOut = new WeakMap<Partitioner, Placer>();
const identities = new WeakMap<Partitioner, number>();
let lastIdentity = 0;

export function handOut(lineage: Lineage, placer: Placer): Partitioner {
  const partitioner = {
    numPartitions: lineage.ask(() => placer.partitions()),
    getPartition: (key: unknown): number => lineage.place(placer, key),
  };
  handedOut.set(partitioner, placer);
  return partitioner;
}

export function toPlacer(
  lineage: Lineage,
  call: Call,
  partitioning: NonNullable<Partitioning>,
): Placer {
  const hash = (count: number): Placer => {
    const partitions = lineage.checkCount(call, count);
    return lineage.ask((_, wasm) => wasm.Placer.hash(partitions));
  };
  if (typeof partitioning === "number") return hash(partitioning);
  if (partitioning instanceof HashPartitioner && !("getPartition" in partitioning))
    return hash(partitioning.numPartitions);
  const known = handedOut.get(partitioning);
  if (known) return known;
  if (typeof partitioning?.getPartition !== "function")
    throw badArgument(call, "a partition count or a partitioner", partitioning);

  const partitions = lineage.checkCount(call, partitioning.numPartitions);
  const identity = identities.get(partitioning) ?? ++lastIdentity;
  identities.set(partitioning, identity);
  const place = placeWith(call, partitioning as Required<Partitioner>, partitions);
  return lineage.ask((_, wasm) => wasm.Placer.custom(partitions, place, identity));
}

/** Apart from its caller, so that the engine's hold on it keeps no lineage alive. */
function placeWith(
  call: Call,
  partitioner: Required<Partitioner>,
  partitions: number,
): (keys: Encoded) => Uint32Array {
  return (keys) =>
    failingCleanly(`The partitioner of ${describeCall(call)} failed: `, () =>
      placeKeys(keys, partitions, (key) => partitioner.getPartition(key)),
    );
}
