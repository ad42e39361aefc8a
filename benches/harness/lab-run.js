// Times the lab as an interface: from a press of Run to the finished output.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fromRoot } from "../../scripts/lib/run.js";
import { loadText } from "./inputs.js";
import { costAgainst, race } from "./race.js";
import { putInLab, sourceOf, withLab } from "./view.js";

const ROUNDS = { warmUps: 1, rounds: 3 };
const SIZES = [
  { words: 100, partitions: 1 },
  { words: 100_000, partitions: 1 },
  { words: 1_000_000, partitions: 1 },
  { words: 100_000, partitions: 2000 },
  { words: 1_000_000, partitions: 2000 },
];

const sortedLines = (text) => text.trimEnd().split("\n").sort();

function jobOf(file, { words, partitions }) {
  const code = sourceOf(file).replace("PARTITIONS = 1", `PARTITIONS = ${partitions}`);
  const { text } = loadText(undefined, words);
  const counts = new Map();
  for (const word of text.trimEnd().split(/\s/)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const expected = Array.from(counts, (pair) => pair.join(" ")).sort();
  const check = (output) => assert.deepEqual(sortedLines(output), expected);
  return { file, code, text, check };
}

/** Each press comes as the last run ends, so Python has had no time to start beforehand. */
async function timeInLab(page, job) {
  await putInLab(page, job);
  const run = page.getByRole("button", { name: "Run", exact: true });
  const lab = () => run.evaluate((button) => bench.runToOutput(button));
  return (await race({ lab }, { check: job.check, ...ROUNDS })).lab;
}

async function timeInNode({ file, code, text, check }) {
  const cwd = mkdtempSync(join(tmpdir(), "dagling-bench-"));
  try {
    writeFileSync(join(cwd, file), code);
    writeFileSync(join(cwd, "input.txt"), text);
    const options = { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
    const node = () =>
      execFileSync(process.execPath, [fromRoot("dist/cli.js"), "run", file], options);
    return (await race({ node }, { check, ...ROUNDS })).node;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** The two do not take turns, as after each run the lab starts an interpreter for the next. */
export async function raceLab(language, file) {
  const rows = [];
  for (const size of SIZES) {
    const job = jobOf(file, size);
    const lab = await withLab((page) => timeInLab(page, job));
    const node = await timeInNode(job);
    const [words, partitions] = [size.words, size.partitions].map((n) => n.toLocaleString("en"));
    rows.push({
      work: `Run to output in the lab, ${language}: ${words} words, partitions: ${partitions}`,
      ...costAgainst(lab, "dagling run", node),
      target: { atMost: 2 },
    });
  }
  return rows;
}
