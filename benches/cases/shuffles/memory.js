// The most memory that a process holds while it makes an input and does the work on it once.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { SHAPES } from "../../harness/shapes.js";
import { formatNumber } from "../../harness/table.js";
import { SHUFFLES } from "../../suite.js";

const ONCE = join(import.meta.dirname, "../../harness/peak-memory.js");

function row(work, name, contender) {
  const [ours, theirs] = [contender, "byHand"].map((who) =>
    JSON.parse(execFileSync(process.execPath, [ONCE, name, who], { encoding: "utf8" })),
  );
  if (ours.records !== theirs.records) throw new Error(`the answers to ${work} differ in length`);
  return {
    work: `Peak memory: ${work}`,
    ours: `${formatNumber(ours.mebibytes)} MiB`,
    against: `hand-written JS ${formatNumber(theirs.mebibytes)} MiB`,
    ratio: ours.mebibytes / theirs.mebibytes,
    target: { atMost: 3 },
  };
}

export default () => [
  ...SHUFFLES.map((name) => row(name.split("/")[1].replaceAll("-", " "), name, "rdds")),
  ...SHAPES.flatMap(({ name }) => [
    row(`RDDs group 1M, ${name}`, name, "rdds"),
    row(`a DAG groups 1M, ${name}`, name, "dags"),
  ]),
];
