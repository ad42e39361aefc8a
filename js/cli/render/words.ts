// What a graph says, in whichever format it is drawn.

import type { DAGStatus } from "dagling";
import { duration } from "../../../www/ui/format.js";
import { edgeWords } from "../../../www/view/graph/edge-line.js";
import type { Line } from "../../../www/view/graph/figure.js";

const digits = new Intl.NumberFormat("en");

export const count = (number: number, noun: string): string =>
  `${digits.format(number)} ${noun}${number === 1 ? "" : "s"}`;

/** How many records, what moves them, and any traits. */
export function labelLines(line: Line): string[] {
  const { records, kind, traits } = edgeWords(line);
  return [records === undefined ? "not read" : count(records, "record"), kind, traits].filter(
    Boolean,
  );
}

export function detailOf({ progress, submitMs, endMs }: DAGStatus, ms: number): string {
  const failed = progress.failedTaskAttemptCount;
  return [
    count(progress.totalTaskCount, "task"),
    ...(failed > 0 ? [count(failed, "failed attempt")] : []),
    `${endMs === undefined ? `at ${duration(ms)}` : duration(endMs - submitMs)}, modelled`,
  ].join(" · ");
}
