// A run with a change must equal its baseline up to that change. This detects when it does not.
import type { History } from "dagling";
import { allDags } from "../../js/dags.js";
import { dagNumber } from "../view/ids.js";
import type { Change, Take } from "./runs.js";

/** Bounds the cost. A difference in an older DAG's work usually shifts the later timestamps too. */
const MAX_COMPARED_DAGS = 10;

const cachedResults = new WeakMap<Take, boolean>();

/**
 * Whether `changed` differs from `baseline` before any of its changes can have had an effect, as
 * when a job reads the real clock. False until both runs have ended.
 */
export function hasDiverged(baseline: Take | undefined, changed: Take | undefined): boolean {
  if (!changed?.job?.outcome || !baseline?.job?.outcome || changed === baseline) return false;
  const [expected, actual] = [baseline.job.history, changed.job.history];
  if (!expected || !actual) return false;
  const result =
    cachedResults.get(changed) ?? differsBeforeChanges(expected, actual, changed.changes);
  cachedResults.set(changed, result);
  return result;
}

function differsBeforeChanges(
  expected: History,
  actual: History,
  changes: readonly Change[],
): boolean {
  // A rerun starts at the baseline's last timestamp.
  const endMs = expected.previousEventMs(Number.POSITIVE_INFINITY) ?? 0;
  try {
    const ms = Math.min(endMs, ...changes.map((change) => getEarliestEffectMs(expected, change)));
    return summarizeBefore(expected, ms) !== summarizeBefore(actual, ms);
  } catch {
    // The baseline lacks a fault's task, or its counters exceed the limit: nothing can be compared.
    return false;
  }
}

function getEarliestEffectMs(baseline: History, change: Change): number {
  if ("rerun" in change) return Number.POSITIVE_INFINITY;
  if ("perturb" in change) return 0;
  const { fault } = change;
  if ("at" in fault && fault.at && "ms" in fault.at) return fault.at.ms;
  if (!("task" in fault)) return 0;
  const end = baseline.at();
  const dag = allDags(end).find(({ id }) => dagNumber(id) === fault.dag);
  if (!dag || dag.run > 0) return 0;
  return end.getDAGClient(dag.id).getTask(fault.vertex, fault.task).attempts[0]?.startMs ?? 0;
}

/** Serializes the last event's timestamp before `ms`, and the newest DAGs' statuses at that time. */
function summarizeBefore(history: History, ms: number): string {
  const eventMs = history.previousEventMs(ms);
  if (eventMs === undefined) return "";
  const snapshot = history.at(eventMs);
  const statuses = snapshot.listDAGs({ len: MAX_COMPARED_DAGS }).dags.map(({ id }) => {
    const { progress, counters } = snapshot.getDAGClient(id).getDAGStatus(["GET_COUNTERS"]);
    return [id, progress, counters];
  });
  return JSON.stringify([eventMs, statuses]);
}
