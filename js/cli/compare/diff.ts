// Formats a difference between dagling's output and Spark's.

import { structuredPatch } from "diff";
import { maskObjectAddresses } from "../../object-addresses.js";

/** Past this many changed lines, finding the shortest diff takes too long. */
const MAX_EDIT_COUNT = 2000;

export const formatDiffHeader = (name: string): string[] => [
  `--- ${name} on dagling`,
  `+++ ${name} on Spark`,
];

/** The lines of a unified diff, or none if the texts differ only in object addresses. */
export function diffText(name: string, daglingText: string, sparkText: string): string[] {
  const [left, right] = [daglingText, sparkText].map(maskObjectAddresses);
  if (left === right) return [];
  const options = { context: 2, maxEditLength: MAX_EDIT_COUNT };
  const hunks = structuredPatch("", "", left, right, "", "", options)?.hunks.flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return [...formatDiffHeader(name), ...(hunks ?? formatFirstChange(left, right))];
}

function formatFirstChange(daglingText: string, sparkText: string): string[] {
  const [left, right] = [daglingText.split("\n"), sparkText.split("\n")];
  const index = [...left, undefined].findIndex((line, index) => line !== right[index]);
  const heading = `@@ over ${MAX_EDIT_COUNT} lines differ, from line ${index + 1} @@`;
  return [heading, `-${left[index] ?? ""}`, `+${right[index] ?? ""}`];
}
