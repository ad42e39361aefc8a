import { CLI, node } from "../../harness/commands.js";
import { joinInputs, withInputs } from "../../harness/python.js";
import { formatNumber } from "../../harness/table.js";

const PRINT_PEAK =
  'data:text/javascript,import { isMainThread } from "node:worker_threads"; if (isMainThread) process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

export default function pythonMemory() {
  const output = node(
    "--import",
    PRINT_PEAK,
    CLI,
    "run",
    ...withInputs("join.py", joinInputs(1_000_000)),
  );
  const mebibytes = Number(output.trim().split("\n").at(-1)) / 1024;
  return {
    work: "Peak memory of the whole process in the join of 1,000,000 records",
    ours: `${formatNumber(mebibytes)} MiB`,
    against: "1 GiB",
    ratio: mebibytes / 1024,
    target: { atMost: 1 },
  };
}
