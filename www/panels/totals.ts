// Sums the counters of a history over all of its DAGs, and over every run of each.
import { type Counters, type History, loadHistory, type SavedRun } from "dagling";
import { allDags } from "../../js/dags.js";
import { TimeSlices } from "../ui/frames.js";
import { dagNumber } from "../view/ids.js";

/** By counter name, with its group as a prefix unless that is built in. */
export type Totals = Map<string, number>;

interface SavedDag {
  number: number;
  events: Array<[ms: number, event: object]>;
}

/** A run may have hundreds of DAGs, which is too many to read in one frame. */
export async function computeTotals(history: History): Promise<Totals> {
  const time = new TimeSlices();
  const endMs = history.previousEventMs(Number.POSITIVE_INFINITY) ?? 0;
  const totals: Totals = new Map([["Modelled time, in ms", Math.round(endMs)]]);
  let savedRun: SavedRun | undefined;
  for (const { id, run } of allDags(history.at())) {
    await time.pause();
    addCounters(totals, getCounters(history, id), 1);
    if (run === 0) continue;
    savedRun ??= history.toJSON();
    await addDiscardedCounters(totals, savedRun, id);
  }
  // Durations are whole microseconds, so this removes only floating-point error.
  for (const [name, value] of totals)
    if (name.endsWith("_MILLIS")) totals.set(name, Number(value.toFixed(3)));
  return totals;
}

/**
 * A rerun discards the counters of the tasks that it repeats. It can share a timestamp with the end
 * of the run before it, so `History.at` cannot separate them: the events are replayed up to each.
 */
async function addDiscardedCounters(totals: Totals, savedRun: SavedRun, id: string): Promise<void> {
  const dag = (savedRun.dags as SavedDag[]).find(({ number }) => number === dagNumber(id));
  const replay = await loadHistory({ ...savedRun, endMs: 0, dags: [], containers: [] });
  let offset = 0;
  const replayUntil = (end: number): Counters => {
    const events = dag?.events.slice(offset, end) ?? [];
    const endMs = events[events.length - 1][0];
    replay.append({ ...savedRun, endMs, dags: [{ ...dag, offset, events }], containers: [] });
    offset = end;
    return getCounters(replay, id);
  };
  try {
    for (const [index, [, event]] of dag?.events.entries() ?? []) {
      if (!("rerun" in event)) continue;
      addCounters(totals, replayUntil(index), 1);
      addCounters(totals, replayUntil(index + 1), -1);
    }
  } finally {
    replay.close();
  }
}

function getCounters(history: History, id: string): Counters {
  return history.at().getDAGClient(id).getDAGStatus(["GET_COUNTERS"]).counters ?? {};
}

function addCounters(totals: Totals, counters: Counters, sign: 1 | -1): void {
  for (const [group, values] of Object.entries(counters)) {
    const prefix = group === "TaskCounter" || group === "DAGCounter" ? "" : `${group}: `;
    for (const [name, value] of Object.entries(values))
      totals.set(prefix + name, (totals.get(prefix + name) ?? 0) + sign * value);
  }
}
