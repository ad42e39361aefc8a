// Calls that cannot be turned into nodes until a job has run, or until files have been listed.

import type { Call } from "./call.js";
import { type Job, type Plan, PlanRun } from "./job.js";
import type { Lineage } from "./lineage.js";

/** A value that may have to wait for jobs, or for values that do. */
export interface Deferred<T> {
  result(): T;
}

/** A queued call. If it fails, it can be run again. */
class QueuedBuild<T> implements Deferred<T> {
  run: PlanRun<T>;
  /** Dropped on success, so that a checkpoint can free the lineage. */
  retry: { createRun(): PlanRun<T>; linked: Deferred<unknown>[] } | undefined;

  /** `linked` must be retried with it: its inputs, and calls such as `cache` that modify its result. */
  constructor(
    readonly sequenceNumber: number,
    createRun: () => PlanRun<T>,
    linked: Deferred<unknown>[],
  ) {
    this.run = createRun();
    this.retry = { createRun, linked };
  }

  get hasFailed(): boolean {
    return this.run.outcome !== undefined && "error" in this.run.outcome;
  }

  result(): T {
    return this.run.result();
  }
}

function isUnbuilt(deferred: Deferred<unknown>): deferred is QueuedBuild<unknown> {
  return deferred instanceof QueuedBuild && deferred.retry !== undefined;
}

/**
 * A sort cannot be planned until its sampling job has run, and that waits for the next action.
 * Every call after it waits too, so that ids and jobs come in the order they would in Spark.
 */
export class BuildQueue {
  readonly #lineage: Lineage;
  #builds: QueuedBuild<unknown>[] = [];
  #nextIndex = 0;
  #buildCount = 0;
  #hasAnyFailed = false;

  constructor(lineage: Lineage) {
    this.#lineage = lineage;
  }

  /** Whether a call on `inputs` has to be queued. */
  mustWait(inputs: readonly Deferred<unknown>[]): boolean {
    return this.#builds.length > 0 || inputs.some(isUnbuilt);
  }

  add<T>(call: Call, inputs: readonly Deferred<unknown>[], createPlan: () => Plan<T>): Deferred<T> {
    function* startPlan(): Plan<T> {
      return yield* createPlan();
    }
    const createRun = (): PlanRun<T> => new PlanRun(this.#lineage, call, startPlan());
    const build = new QueuedBuild(this.#buildCount++, createRun, [...inputs]);
    this.#builds.push(build);
    return build;
  }

  /** Whenever `target` is retried, `modification` is retried after it. */
  linkModification(target: Deferred<unknown>, modification: Deferred<unknown>): void {
    if (isUnbuilt(target)) target.retry?.linked.push(modification);
  }

  /** Queues again the failed calls that `target` depends on. */
  requeueFailed(target: Deferred<unknown>): void {
    if (!this.#hasAnyFailed || !isUnbuilt(target)) return;
    const builds = this.#builds.slice(this.#nextIndex);
    const unbuilt = new Set([target]);
    for (const build of unbuilt) {
      const { createRun, linked } = build.retry as NonNullable<typeof build.retry>;
      for (const other of linked) if (isUnbuilt(other)) unbuilt.add(other);
      if (!build.hasFailed) continue;
      build.run = createRun();
      builds.push(build);
    }
    this.#builds = builds.sort((a, b) => a.sequenceNumber - b.sequenceNumber);
    this.#nextIndex = 0;
  }

  /** Builds what it can, and returns the job that the rest is waiting for. */
  advance(): Job | undefined {
    for (; this.#nextIndex < this.#builds.length; this.#nextIndex++) {
      const build = this.#builds[this.#nextIndex] as QueuedBuild<unknown>;
      const job = build.run.advance();
      if (job) return job;
      if (build.hasFailed) this.#hasAnyFailed = true;
      else build.retry = undefined;
    }
    this.#builds = [];
    this.#nextIndex = 0;
    return undefined;
  }
}
