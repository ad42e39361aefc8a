// Whether the faults and reruns that were added to a run really took effect.
import type { JobRun } from "../sandbox/job-run.js";
import type { Take } from "./runs.js";

/** `pending`: not applied so far, in a run that is still going, was stopped or is suspended. */
export type ChangeState = "applied" | "pending" | "no-effect";

/** Returns the state of the fault at `index` in the job's options. */
function getFaultState({ faultStates, outcome }: JobRun, index: number): ChangeState {
  if (faultStates[index] === "struck") return "applied";
  const isFinal = faultStates[index] === "missed" || (outcome !== undefined && !outcome.suspended);
  return isFinal ? "no-effect" : "pending";
}

/** Returns the state of each of `take.changes`. */
export function getChangeStates(take: Take | undefined): ChangeState[] {
  if (!take?.job) return [];
  const { job, changes } = take;
  // The faults of the settings come first.
  const addedFaultCount = changes.filter((change) => "fault" in change).length;
  let faultIndex = (job.request.options.faults?.length ?? 0) - addedFaultCount;
  let rerunIndex = 0;
  return changes.map((change) => {
    if ("fault" in change) return getFaultState(job, faultIndex++);
    if ("perturb" in change) return "applied";
    if (!job.outcome || job.outcome.suspended) return "pending";
    return job.outcome.acceptedReruns?.[rerunIndex++] ? "applied" : "no-effect";
  });
}
