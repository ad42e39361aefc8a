import type { History, Perturb, SessionOptions } from "dagling";
import type { ViewAct } from "dagling/view";
import { JobRun } from "../sandbox/job-run.js";
import type { JobRequest } from "../sandbox/protocol.js";
import { justAfter } from "../view/ids.js";
import { type ChangeState, getChangeStates } from "./change-states.js";

const SWEEP_RUNS = 100;

/** Something added to a job after its first run. */
export type Change = ViewAct | { perturb: Perturb };

/** What a view shows: a run made here, or a history from a file. */
export interface Take {
  readonly title: string;
  readonly changes: readonly Change[];
  readonly job?: JobRun;
  readonly opened?: History;
}

export const historyOf = (take: Take | undefined): History | undefined =>
  take?.opened ?? take?.job?.history;

const isKill = (change: Change): boolean => "fault" in change && change.fault.kind === "kill-dag";

/** Whether a `kill-dag` change was triggered. A fault that never triggers explains no error. */
export function wasKilled(take: Take | undefined): boolean {
  const states = getChangeStates(take);
  return (
    take?.changes.some((change, index) => isKill(change) && states[index] === "applied") ?? false
  );
}

/** The run on show, and those that stand beside it or are about to replace it. */
export class Runs {
  readonly #onChange: () => void;
  readonly #onBranch: (atMs: number) => void;
  current: Take | undefined;
  /** `current` before any change. */
  plain: Take | undefined;
  /** On the left of a comparison. It outlasts the job that made it. */
  kept: Take | undefined;
  /** Takes the place of `current` once it has got as far as the playhead. */
  branch: Take | undefined;
  sweep: JobRun | undefined;
  readonly #open = new Set<Take>();

  constructor(onChange: () => void, onBranch: (atMs: number) => void) {
    this.#onChange = onChange;
    this.#onBranch = onBranch;
  }

  get #jobs(): JobRun[] {
    const takes = [this.kept, this.plain, this.current, this.branch];
    return [...takes.map((take) => take?.job), this.sweep].flatMap((job) => job ?? []);
  }

  get busy(): boolean {
    return this.#jobs.some(({ busy }) => busy);
  }

  /** A branch that is on its way, or else the run on show. */
  get #latest(): Take | undefined {
    return this.branch?.job?.busy ? this.branch : this.current;
  }

  get changes(): readonly Change[] {
    return this.#latest?.changes ?? [];
  }

  /** The state of each of `changes`. */
  get changeStates(): ChangeState[] {
    return getChangeStates(this.#latest);
  }

  get problem(): string | undefined {
    return (
      this.#jobs.findLast(({ problem }) => problem)?.problem ?? this.branch?.job?.outcome?.error
    );
  }

  /** Closes whatever is no longer in use. */
  #settle(): void {
    const used = new Set([this.current, this.plain, this.kept, this.branch]);
    for (const take of this.#open) {
      if (used.has(take)) continue;
      this.#open.delete(take);
      take.job?.close();
      // After the view has let go of it.
      setTimeout(() => take.opened?.close());
    }
    for (const take of used) if (take) this.#open.add(take);
    this.#onChange();
  }

  /** Closes every other run but `kept`, which continues to its end. */
  show(take?: Take): void {
    this.sweep?.close();
    this.current = this.plain = take;
    this.branch = this.sweep = undefined;
    this.#settle();
  }

  start(title: string, request: JobRequest, onChange?: (job: JobRun) => void): void {
    const job: JobRun = new JobRun(addRandomSeed(request), () => {
      this.#onChange();
      onChange?.(job);
    });
    this.show({ title, changes: [], job });
  }

  /** The engine is long past the playhead, so the job runs again from its start, with `changes`. */
  branchAt(atMs: number, requestedChanges: readonly Change[]): void {
    if (!this.plain?.job) return;
    const changes = removeDuplicateFaults(requestedChanges);
    // The baseline continues, for a comparison or a lesson's checks, unless Kill is meant to end it.
    if (this.current !== this.plain) this.current?.job?.stop();
    if (changes.some(isKill) && this.plain !== this.kept) this.plain.job.stop();
    const job: JobRun = new JobRun(withChanges(this.plain.job.request, changes), () => {
      if (this.branch?.job === job && hasCaughtUp(job, atMs)) {
        [this.current, this.branch] = [this.branch, undefined];
        // Past the change itself, so that it shows at once.
        this.#onBranch(justAfter(justAfter(atMs)));
      }
      this.#settle();
    });
    this.branch = { title: this.plain.title, changes, job };
    this.#settle();
  }

  startSweep(request: JobRequest): void {
    this.sweep?.close();
    this.sweep = new JobRun({ ...request, sweepRuns: SWEEP_RUNS }, this.#onChange);
    this.#onChange();
  }

  /** Shows the swept job's plain run beside the one that the sweep found to differ. */
  showFinding(title: string, perturb: Perturb): void {
    const { sweep } = this;
    if (!sweep) return;
    const { sweepRuns: _, ...request } = addRandomSeed(sweep.request);
    const take = (changes: Change[]): Take => ({
      title,
      changes,
      job: new JobRun(withChanges(request, changes), this.#onChange),
    });
    this.stop();
    this.kept = this.plain = take([]);
    this.current = take([{ perturb }]);
    this.#settle();
  }

  closeSweep(): void {
    this.sweep?.close();
    this.sweep = undefined;
    this.#onChange();
  }

  /** A run that has been changed is compared with the plain one; any other, with what comes next. */
  toggleComparison(): void {
    this.kept = this.kept ? undefined : this.plain;
    this.completeComparisonRun();
  }

  /** Runs `kept` again if it was stopped, or its Worker failed, before its end. */
  completeComparisonRun(): void {
    const { kept } = this;
    if (kept?.job && isIncomplete(kept)) {
      this.kept = { ...kept, job: new JobRun(kept.job.request, this.#onChange) };
      if (this.plain === kept) this.plain = this.kept;
      if (this.current === kept) this.current = this.kept;
    }
    this.#settle();
  }

  stop(): void {
    for (const job of this.#jobs) job.stop();
    this.branch = undefined;
    this.#settle();
  }
}

/** Whether the job of `take` ended without an outcome, so that its history is truncated. */
export function isIncomplete(take: Take | undefined): boolean {
  return take?.job !== undefined && !take.job.busy && !take.job.outcome;
}

function addRandomSeed(request: JobRequest): JobRequest {
  return { ...request, randomSeed: Math.floor(Math.random() * 2 ** 31) };
}

/** An identical fault has no further effect. An identical rerun does. */
function removeDuplicateFaults(changes: readonly Change[]): Change[] {
  const keys = changes.map((change) => JSON.stringify(change));
  return changes.filter(
    (change, index) => !("fault" in change) || keys.indexOf(keys[index]) === index,
  );
}

/** A job with a suspended DAG may get no further, however long it is given. */
function hasCaughtUp({ history, outcome }: JobRun, atMs: number): boolean {
  if (!history) return false;
  if (outcome || history.endMs > atMs) return true;
  return history.at().listDAGs({ filter: "status=SUSPENDED", len: 1 }).total > 0;
}

export function changedOptions(plain: SessionOptions, changes: readonly Change[]): SessionOptions {
  const options = { ...plain };
  for (const change of changes) {
    if ("fault" in change) options.faults = [...(options.faults ?? []), change.fault];
    if ("perturb" in change) options.perturb = change.perturb;
  }
  return options;
}

function withChanges(request: JobRequest, changes: readonly Change[]): JobRequest {
  const reruns = changes.flatMap((change) => ("rerun" in change ? [change.rerun] : []));
  return { ...request, options: changedOptions(request.options, changes), reruns };
}
