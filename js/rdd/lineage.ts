import { ColumnWriter } from "../codec/writer.js";
import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import type { Files } from "../files/files.js";
import { TextFiles } from "../files/text.js";
import type { Placer, RddGraph } from "../generated/glue.js";
import type { Wasm } from "../runtime.js";
import { badArgument, type Call, captureCall, checkFunctions } from "./call.js";
import { BuildQueue, type Deferred } from "./deferred.js";
import { type Job, type Plan, PlanRun } from "./job.js";
import { fromOperator, type Operator } from "./narrow.js";
import type { Aggregator, Compute, Node } from "./node.js";
import { runningTask } from "./task.js";

export type { Deferred };

/** One session's nodes, and the calls that wait to be turned into nodes. */
export class Lineage {
  readonly driver: Driver;
  readonly textFiles: TextFiles;
  readonly #graph: RddGraph;
  /** Weak, so that an RDD that the user has dropped takes its functions and data with it. */
  readonly #nodes = new Map<number, WeakRef<Node>>();
  readonly #dropped = new FinalizationRegistry<number>((id) => {
    if (this.#nodes.delete(id) && !this.driver.closed && !this.driver.runtime.trap)
      this.ask((graph) => graph.release(id));
  });
  readonly #queue = new BuildQueue(this);
  readonly #jobs = new Set<Job>();

  constructor(driver: Driver, files: Files) {
    this.driver = driver;
    this.textFiles = new TextFiles(driver, files);
    this.#graph = driver.ask((engine) => driver.runtime.call((wasm) => new wasm.RddGraph(engine)));
    driver.onClose(() => this.#graph.free());
  }

  /** Every public method starts here, and directly, as the user's frame is found by its depth. */
  begin(name: string, ...functions: unknown[]): Call {
    if (runningTask()) {
      const advice = "collect or broadcast the other RDD first, or use a join";
      throw new DaglingError(
        "FATAL",
        `${name} was called inside a task, but an RDD can be used only by the driver (SPARK-5063); ${advice}`,
      );
    }
    const call = captureCall(name);
    checkFunctions(call, functions);
    return call;
  }

  ask<T>(question: (graph: RddGraph, wasm: Wasm) => T): T {
    return this.driver.ask(() => this.driver.runtime.call((wasm) => question(this.#graph, wasm)));
  }

  within<T>(call: Call, change: (graph: RddGraph, wasm: Wasm) => T): T {
    return this.ask((graph, wasm) => {
      if (this.#current !== call) graph.beginCall(call.name, call.file, call.line);
      this.#current = call;
      return change(graph, wasm);
    });
  }

  #current: Call | undefined;

  checkCount(call: Call, count: number): number {
    if (typeof count !== "number") throw badArgument(call, "a number of partitions", count);
    return this.within(call, (graph) => graph.checkCount(count));
  }

  place(placer: Placer, key: unknown): number {
    const keys = new ColumnWriter("key", this.driver.maxBytes, 1).pushAll([key]).take();
    return this.ask(() => placer.place(keys))[0] as number;
  }

  placerOf(node: Node): Placer | undefined {
    return this.ask((graph) => graph.placer(node.id));
  }

  node(id: number): Node {
    return this.#nodes.get(id)?.deref() as Node;
  }

  /** `make` adds the node to the graph in Rust, and `compute` is then told which parents are shuffled. */
  add(
    call: Call,
    parents: readonly Node[],
    make: (graph: RddGraph, parents: Uint32Array) => number,
    compute: (shuffled: readonly boolean[]) => Compute,
    combine?: Aggregator,
  ): Node {
    const id = this.within(call, (graph) =>
      make(
        graph,
        Uint32Array.from(parents, (parent) => parent.id),
      ),
    );
    const [partitions = 0, ...flags] = this.ask((graph) => graph.shape(id));
    const shuffled = flags.map(Boolean);
    const node: Node = {
      id,
      call,
      partitions,
      shuffled,
      parents,
      compute: compute(shuffled),
      combine,
      isCheckpointed: false,
    };
    this.#nodes.set(id, new WeakRef(node));
    this.#dropped.register(node, id);
    return node;
  }

  /** A node that changes each partition of its one parent. */
  narrow(
    call: Call,
    parent: Node,
    operator: Operator,
    keepsPartitioner = false,
    className = "MapPartitionsRDD",
  ): Node {
    return this.add(
      call,
      [parent],
      (graph, ids) => graph.aligned(className, ids, keepsPartitioner),
      () => fromOperator(operator),
    );
  }

  /** After a checkpoint. Jobs that are still running may need the ancestors' functions until they end. */
  cut(node: Node): void {
    for (const job of this.#jobs) job.ended.then(keepAlive(node.parents));
    node.parents = [];
    node.isCheckpointed = true;
  }

  /** Builds now if nothing is waiting, in which case an error is thrown at once. */
  build<T>(call: Call, make: () => T, inputs: readonly Deferred<unknown>[] = []): Deferred<T> {
    if (this.#queue.mustWait(inputs)) return this.buildLater(call, () => withoutJobs(make), inputs);
    const value = make();
    return { result: () => value };
  }

  /** Builds at the next action. An error is thrown by whatever uses the result, and the next use retries. */
  buildLater<T>(
    call: Call,
    createPlan: () => Plan<T>,
    inputs: readonly Deferred<unknown>[] = [],
  ): Deferred<T> {
    return this.ask(() => this.#queue.add(call, inputs, createPlan));
  }

  /** Applies `change` to a node as soon as it has been built. */
  modify(call: Call, node: Deferred<Node>, change: () => void): void {
    this.#queue.linkModification(node, this.build(call, change, [node]));
  }

  /** For the few calls that answer at once: runs the jobs that are waiting, on the spot. */
  buildNow(node: Deferred<Node>): Node {
    const queue = this.#queue;
    queue.requeueFailed(node);
    for (let job = queue.advance(); job; job = queue.advance()) job.block();
    return node.result();
  }

  act<T>(call: Call, node: Deferred<Node>, plan: Plan<T>): Promise<T> {
    return this.driver.deadlocks.trackWait(this.#runAction(call, node, plan));
  }

  async #runAction<T>(call: Call, node: Deferred<Node>, plan: Plan<T>): Promise<T> {
    const queue = this.#queue;
    queue.requeueFailed(node);
    for (let job = queue.advance(); job; job = queue.advance()) await this.#wait(job);
    const run = new PlanRun(this, call, plan);
    for (let job = run.advance(); job; job = run.advance()) await this.#wait(job);
    return run.result();
  }

  async #wait(job: Job): Promise<void> {
    this.#jobs.add(job);
    await job.ended;
    this.#jobs.delete(job);
  }
}

function keepAlive(value: unknown): () => unknown {
  return () => value;
}

function* withoutJobs<T>(make: () => T): Plan<T> {
  yield* [];
  return make();
}
