import { DaglingError, preview } from "dagling";

const OUR_FOLDER = new URL(".", import.meta.url).href;
const MOST_CAUSES = 4;

/** What a job threw, with the stack frames of the user's own code alone. */
export function describeThrown(thrown: unknown, depth = 0): string {
  if (!(thrown instanceof Error)) return `the job threw ${preview(thrown)}`;
  // It names the operator, the record and the cause already.
  if (thrown instanceof DaglingError && thrown.code === "TASK_FAILED") return thrown.message;
  const frames = String(thrown.stack)
    .replace(thrown.message, "")
    .split("\n")
    .filter((line) => /^\s+at .*:\d+/.test(line) && !/[ (](node|wasm):/.test(line))
    .filter((line) => !line.includes(OUR_FOLDER));
  const lines = [`${thrown.name}: ${thrown.message}`, ...frames];
  if (thrown.cause instanceof Error && depth < MOST_CAUSES)
    lines.push(`Caused by: ${describeThrown(thrown.cause, depth + 1)}`);
  return lines.join("\n");
}
