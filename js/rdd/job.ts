import { HostedWork } from "../attempt.js";
import { DaglingError } from "../errors.js";
import { toFailure } from "../failure.js";
import type { Client, JobHost, RddJob } from "../generated/glue.js";
import type { Stream } from "./batch.js";
import { type Call, describeCall } from "./call.js";
import { describeFailure } from "./failure.js";
import type { Lineage } from "./lineage.js";
import type { Node } from "./node.js";
import { Task } from "./task.js";
import { writeShuffle } from "./wide.js";

/** What an action asks the engine to run. */
export interface JobRequest<R = unknown> {
  node: Node;
  /** Omitted: all of them. */
  partitions?: readonly number[];
  /** Reduces a partition to the task's result. */
  each(partition: Stream, task: Task): R;
  /** Runs once every task has succeeded, and can still fail the job. */
  commit?(results: R[]): unknown;
  /** Functions are called for one record at a time, and so for no more than are needed. */
  lazy?: boolean;
  writesCheckpoint?: boolean;
}

/** A program that runs jobs. It is a generator so that it can be run with or without blocking. */
export type Plan<T> = Generator<JobRequest, T, unknown[]>;

/** Runs one job, and gives each task's result in the order of the partitions. */
export function* runJob<R>(request: JobRequest<R>): Plan<R[]> {
  return (yield request as JobRequest) as R[];
}

/** One submitted job. */
export class Job implements JobHost {
  /** Set when it has ended. */
  outcome: { results: unknown[] } | { error: unknown } | undefined;
  wantedCheckpoints: Node[] = [];
  readonly ended: Promise<void>;
  readonly #lineage: Lineage;
  readonly #call: Call;
  readonly #request: JobRequest;
  readonly #results: unknown[] = [];
  readonly #handle: RddJob;
  #thrown: { value: unknown } | undefined;
  #mergeError: DaglingError | undefined;

  constructor(lineage: Lineage, call: Call, request: JobRequest) {
    this.#lineage = lineage;
    this.#call = call;
    this.#request = request;
    const { node, commit, writesCheckpoint = false } = request;
    const partitions = request.partitions
      ? Uint32Array.from(request.partitions)
      : new Uint32Array(node.partitions).map((_, index) => index);
    this.#handle = lineage.within(call, (graph) =>
      graph.submit(node.id, partitions, this, commit !== undefined, writesCheckpoint),
    );
    this.ended = lineage.driver.promise<void>(
      (resolve) =>
        lineage.driver.runtime.call(() =>
          this.#handle.watch((succeeded) => resolve(this.#end(succeeded))),
        ),
      (error) => {
        this.outcome = { error };
      },
    );
  }

  run(
    handle: number,
    steps: Uint32Array,
    index: number,
    partition: number,
    shuffleReader: number | undefined,
  ): void {
    const task = new Task(this.#lineage.driver, handle, partition, this.#failMerge);
    const nodeById = (id: number): Node => this.#lineage.node(id);
    task.run(() => {
      if (shuffleReader !== undefined)
        return writeShuffle(task, nodeById(shuffleReader), task.evaluate(steps, nodeById, true));
      if (this.#request.lazy) task.batchRows = 1;
      const records = task.sampled(task.evaluate(steps, nodeById), "to action");
      const result = this.#request.each(records, task);
      task.onAccepted(() => {
        this.#results[index] = result;
      });
    });
    this.#thrown = task.thrown ?? this.#thrown;
  }

  readonly #failMerge = (cause: unknown): void => {
    const what = `An accumulator's merge failed in ${describeCall(this.#call)}: `;
    this.#mergeError ??= new DaglingError("TASK_FAILED", toFailure(cause, what).message, { cause });
  };

  commit(handle: number): void {
    new HostedWork(this.#lineage.driver, handle).run(() => this.#request.commit?.(this.#results));
  }

  #withClient<T>(use: (client: Client) => T): T {
    return this.#lineage.driver.runtime.call(() => {
      const client = this.#handle.client();
      try {
        return use(client);
      } finally {
        client.free();
      }
    });
  }

  /** Runs the session on the spot until the job has ended. */
  block(): void {
    const { driver } = this.#lineage;
    driver.tell((engine) =>
      this.#withClient((client) => driver.runTaskCode(() => engine.runUntilEnded(client))),
    );
    if (!this.outcome)
      throw new DaglingError(
        "ILLEGAL_STATE",
        `the job of ${describeCall(this.#call)} cannot run now; see session.getQueue()`,
      );
  }

  #end(succeeded: boolean): void {
    const lineage = this.#lineage;
    const error = succeeded ? this.#mergeError : this.#failure();
    this.outcome = error ? { error } : { results: this.#results };
    if (succeeded && !lineage.driver.closed) {
      lineage.ask((graph) => this.#handle.cutLineage(graph));
      this.wantedCheckpoints = Array.from(
        lineage.ask(() => this.#handle.wantedCheckpoints()),
        (id) => lineage.node(id),
      );
    }
    lineage.driver.runtime.call(() => this.#handle.free());
  }

  #failure(): DaglingError {
    const { message, inTask } = this.#withClient((client) => describeFailure(client, this.#call));
    return new DaglingError(
      "TASK_FAILED",
      message,
      inTask && this.#thrown ? { cause: this.#thrown.value } : undefined,
    );
  }
}

/** A plan on its way. `advance` never waits: it returns the job that has to end first, if any. */
export class PlanRun<T> {
  outcome: { value: T } | { error: unknown } | undefined;
  readonly #plan: Plan<T>;
  #job: Job | undefined;
  /** Checkpoint jobs run between a job and the plan hearing its results. */
  #checkpoints: Node[] = [];
  #results: unknown[] = [];
  #isCheckpointing: Node | undefined;

  constructor(
    readonly lineage: Lineage,
    readonly call: Call,
    plan: Plan<T>,
  ) {
    this.#plan = plan;
  }

  advance(): Job | undefined {
    while (!this.outcome && (!this.#job || this.#job.outcome)) {
      try {
        this.#job = this.#next(this.#job);
      } catch (error) {
        this.outcome = { error };
        this.#plan.return(undefined as T);
      }
    }
    return this.outcome ? undefined : this.#job;
  }

  #next(ended: Job | undefined): Job | undefined {
    if (ended?.outcome && "error" in ended.outcome) throw ended.outcome.error;
    if (this.#isCheckpointing) this.lineage.cut(this.#isCheckpointing);
    else if (ended?.outcome)
      [this.#results, this.#checkpoints] = [
        (ended.outcome as { results: unknown[] }).results,
        ended.wantedCheckpoints,
      ];
    this.#isCheckpointing = this.#checkpoints.shift();
    if (this.#isCheckpointing) {
      return new Job(
        this.lineage,
        { ...this.call, name: "checkpoint" },
        { node: this.#isCheckpointing, each() {}, writesCheckpoint: true },
      );
    }
    const step = this.#plan.next(this.#results);
    if (!step.done) return new Job(this.lineage, this.call, step.value);
    this.outcome = { value: step.value };
    return undefined;
  }

  /** Only once it has an outcome. */
  result(): T {
    if (this.outcome && "value" in this.outcome) return this.outcome.value;
    throw this.outcome?.error;
  }
}
