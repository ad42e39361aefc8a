import type { RddGraph } from "../generated/glue.js";
import { badArgument, type Call } from "./call.js";
import { Composer } from "./compose.js";
import type { SparkContext } from "./context.js";
import type { Deferred, Lineage } from "./lineage.js";
import type { Node } from "./node.js";
import { handOut, type Partitioner } from "./partitioner.js";

/** What every RDD says of itself, and how it is kept. */
export class RddBase {
  #name: string | undefined;
  #isCached = false;

  /** @internal */
  constructor(
    readonly context: SparkContext,
    /** @internal */ protected readonly lineage: Lineage,
    /** @internal */ protected readonly node: Deferred<Node>,
  ) {}

  /**
   * Checks now that `other` belongs here. Its node can be had once the call is being built.
   * @internal
   */
  static nodeOf(call: Call, lineage: Lineage, other: unknown): Deferred<Node> {
    if (!(other instanceof RddBase)) throw badArgument(call, "an RDD", other);
    if (other.lineage !== lineage)
      throw badArgument(call, "an RDD of the same session", "one of another");
    return other.node;
  }

  /** @internal */
  protected composer(call: Call): Composer {
    return new Composer(this.lineage, call);
  }

  #now(): Node {
    return this.lineage.buildNow(this.node);
  }

  /** A sweep must not change a partition count that the job has seen. */
  #shown(): Node {
    const node = this.#now();
    this.lineage.ask((graph) => graph.showCount(node.id));
    return node;
  }

  /** Like the other calls that answer at once, it first runs any sampling job that is waiting. */
  getNumPartitions(): number {
    this.lineage.begin("getNumPartitions");
    return this.#shown().partitions;
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return "RDD";
  }

  /** @internal Without it, an RDD that is logged or nested in a result would list its internal fields. */
  toJSON(): string {
    return "[RDD: call an action, such as collect(), for its records]";
  }

  toDebugString(): string {
    this.lineage.begin("toDebugString");
    const { id } = this.#now();
    return this.lineage.ask((graph) => graph.debugString(id));
  }

  get id(): number {
    this.lineage.begin("id");
    return this.#now().id;
  }

  /** Null unless its keys are known to be placed by one. */
  get partitioner(): Partitioner | null {
    this.lineage.begin("partitioner");
    const placer = this.lineage.placerOf(this.#shown());
    return placer ? handOut(this.lineage, placer) : null;
  }

  get name(): string | null {
    return this.#name ?? null;
  }

  get isCached(): boolean {
    return this.#isCached;
  }

  isCheckpointed(): boolean {
    this.lineage.begin("isCheckpointed");
    return this.#now().isCheckpointed;
  }

  #change(call: Call, change: (graph: RddGraph, id: number) => void): this {
    this.lineage.modify(call, this.node, () =>
      this.lineage.ask((graph) => change(graph, this.node.result().id)),
    );
    return this;
  }

  setName(name: string): this {
    const label = String(name);
    this.#name = label;
    return this.#change(this.lineage.begin("setName"), (graph, id) => graph.setName(id, label));
  }

  #setCached(call: Call, cached: boolean): this {
    this.#isCached = cached;
    return this.#change(call, (graph, id) => graph.setCached(id, cached));
  }

  /** Keeps each partition that a job computes, in the container that computed it. */
  cache(): this {
    return this.#setCached(this.lineage.begin("cache"), true);
  }

  /** The same as `cache`: every storage level is kept in memory. */
  persist(_storageLevel?: string): this {
    return this.#setCached(this.lineage.begin("persist"), true);
  }

  unpersist(_blocking?: boolean): this {
    return this.#setCached(this.lineage.begin("unpersist"), false);
  }

  /** After the next job that uses it, one more job stores it where no fault can reach, and its lineage is cut. */
  checkpoint(): this {
    return this.#change(this.lineage.begin("checkpoint"), (graph, id) =>
      graph.requestCheckpoint(id),
    );
  }
}
