// Words and layout that the commands share.

import type { Counters, DAGStatus, Progress } from "dagling";
import { toJsonValue } from "../json-value.js";
import { oneLine } from "./printable.js";

export const count = (number: number, noun: string, plural = `${noun}s`): string =>
  `${number} ${number === 1 ? noun : plural}`;

export const time = (ms: number): string => `${Number(ms.toFixed(1))} ms`;

export const indent = (text: string): string => text.replace(/^/gm, "  ");

/** By its number in the session, which is how a fault names it. */
export const dagLabel = ({ id, name, run }: DAGStatus): string =>
  `DAG ${id.slice(id.lastIndexOf("_") + 1)} ${oneLine(name)}${run > 0 ? ` (rerun ${run})` : ""}`;

/** Such as "3/4 tasks, 1 running, 2 failed attempts". */
export function progressText(progress: Progress): string {
  const { succeededTaskCount, totalTaskCount, runningTaskCount } = progress;
  return [
    `${succeededTaskCount}/${totalTaskCount} tasks`,
    ...(runningTaskCount > 0 ? [`${runningTaskCount} running`] : []),
    ...Object.entries({
      failed: progress.failedTaskAttemptCount,
      killed: progress.killedTaskAttemptCount,
      rejected: progress.rejectedTaskAttemptCount,
    })
      .filter(([, attempts]) => attempts > 0)
      .map(([fate, attempts]) => count(attempts, `${fate} attempt`)),
  ].join(", ");
}

export function summary(status: DAGStatus): string {
  const { state, submitMs, endMs, progress, sla } = status;
  const took = endMs === undefined ? "" : ` in ${time(endMs - submitMs)} (modelled)`;
  const deadlines = sla.length > 0 ? `; SLA ${sla.join(", ")}` : "";
  return `${dagLabel(status)}: ${state}${took}, ${progressText(progress)}${deadlines}`;
}

export function counterLines(counters: Counters = {}): string[] {
  return Object.entries(counters).flatMap(([group, values]) => [
    `  ${oneLine(group)}`,
    ...Object.entries(values).map(([name, value]) => `    ${oneLine(name)}=${value}`),
  ]);
}

/** What JSON has no form for becomes the nearest thing that loses nothing. */
export function toJson(value: unknown, indentation?: number): string {
  return JSON.stringify(value, toJsonValue, indentation) ?? "null";
}
