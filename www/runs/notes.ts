// What the output panel shows of a run, and what stands in for its graph while there is none.
import type { ViewChange } from "dagling/view";
import type { JobRun } from "../sandbox/job-run.js";
import type { Row, SavedFile } from "../sandbox/protocol.js";
import { getChangeStates } from "./change-states.js";
import { describeFault } from "./changes.js";
import { hasDiverged } from "./divergence.js";
import { type Runs, type Take, wasKilled } from "./runs.js";

export function headline(job: JobRun | undefined): string {
  if (job?.outcome)
    return job.outcome.error ? "The job failed before its first DAG" : "The job made no DAG";
  if (job?.stopped) return "Stopped before the first DAG";
  if (!job?.busy) return "Press Run to watch this job";
  if (job.started) return "Waiting for the job's first DAG…";
  return job.request.language === "python" ? "Starting Python…" : "Starting the engine…";
}

/** The view may be at the end of what it has seen, with the rest still to be taken in. */
export function hasEnded(shown: ViewChange | undefined): boolean {
  return !shown?.status || (shown.atEnd && shown.status.isCompleted);
}

/** Until playback has `ended`, the output would give the end away. */
export function outputOf(
  { current, branch }: Runs,
  ended: boolean,
): {
  rows: Row[] | undefined;
  printed: string;
  saved: SavedFile[];
  note: string;
  canSkip: boolean;
} {
  const job = current?.job;
  const outcome = ended ? job?.outcome : undefined;
  return {
    rows: outcome?.rows,
    printed: job && (outcome || !job.outcome) ? job.printed : "",
    saved: outcome?.saved ?? [],
    note: branch?.job?.busy ? "Replaying with your change…" : outputNote(current, ended),
    canSkip: !ended && job?.outcome !== undefined && !job.outcome.suspended,
  };
}

/** Returns what the graph does not show: faults without effect, and a job that did not repeat. */
export function listNotices({ current, plain }: Runs): string[] {
  const job = current?.job;
  if (!job?.outcome || job.outcome.suspended) return [];
  const untriggered = (job.request.options.faults ?? [])
    .filter((_, index) => job.faultStates[index] === "waiting")
    .map((fault) => `the fault "${describeFault(fault, false)}" was never triggered`);
  const notices = [...(job.outcome.missed ?? []), ...untriggered].map((why) => `No effect: ${why}`);
  if (hasDiverged(plain, current))
    notices.unshift(
      "This run differs from the first one before your change, so the change does not explain every difference. The job depends on something that does not repeat, such as the real clock.",
    );
  return notices;
}

function hasRerun(take: Take | undefined): boolean {
  const states = getChangeStates(take);
  return states.some(
    (state, index) => state === "applied" && take && "rerun" in take.changes[index],
  );
}

function outputNote(take: Take | undefined, ended: boolean): string {
  const { outcome, stopped, printed, isPrintThrottled } = take?.job ?? {};
  if (take?.opened) return "A history holds no output.";
  if (outcome?.suspended) return "The job is suspended. Resume it under Jobs.";
  const throttleNote = " It printed too fast to send each line, so its last lines may be missing.";
  if (stopped) return `You stopped the job.${isPrintThrottled ? throttleNote : ""}`;
  if (!outcome && isPrintThrottled) return `The job is still running.${throttleNote}`;
  if (!outcome || !ended) return "The output appears when the job ends.";
  if (outcome.error && hasRerun(take))
    return `No ${printed ? "more " : ""}output: the job's code had ended before the rerun, which repeats only the DAG.`;
  if (outcome.error)
    return `No ${printed ? "more " : ""}output: the job ${wasKilled(take) ? "was killed" : "failed"}.`;
  return printed || outcome.rows ? "" : "The job printed and returned nothing.";
}
