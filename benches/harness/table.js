import { availableParallelism, cpus, machine, totalmem, type } from "node:os";

/**
 * @typedef {object} Row
 * @property {string} name
 * @property {string} work what was measured
 * @property {string} ours dagling's figure
 * @property {string} against the figures it is compared with
 * @property {number} ratio a cost if the target is `atMost` or `isCost` is set, and else a speed-up
 * @property {{ atLeast: number } | { atMost: number }} [target]
 * @property {boolean} [isCost] for a row with no target
 */

/** @param {number} value */
export const formatNumber = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString("en");

/** @param {number} ms */
export const formatMs = (ms) => `${formatNumber(ms)} ms`;

/** @param {Row[]} rows */
export function formatTable(rows) {
  const header = ["Benchmark", "Work", "dagling", "Against", "Ratio", "Target", "Met"];
  const body = rows.map((row) => [row.name, row.work, row.ours, row.against, ...verdict(row)]);
  const lines = [header, header.map(() => "---"), ...body];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** @param {Row} row */
function verdict({ ratio, target, isCost }) {
  const times = `${formatNumber(ratio)}x`;
  if (!target) return [`${times} as ${isCost ? "much" : "fast"}`, "", ""];
  const [figure, goal, isMet] =
    "atLeast" in target
      ? [`${times} as fast`, `at least ${target.atLeast}x`, ratio >= target.atLeast]
      : [`${times} as much`, `at most ${target.atMost}x`, ratio <= target.atMost];
  return [figure, goal, isMet ? "yes" : "**no**"];
}

export function describeMachine() {
  const hardware = `${cpus()[0]?.model}, ${availableParallelism()} cores`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, ${memory}; ${type()} ${machine()}; Node ${process.versions.node}.`;
}
