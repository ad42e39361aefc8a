// Runs the scripts in benches/python/ as whole commands, on dagling and on real PySpark.
import assert from "node:assert/strict";
import { fromRoot } from "../../scripts/lib/run.js";
import { ensurePySpark } from "../../scripts/setup/python.js";
import { CLI, node, outputOf, scratchFile } from "./commands.js";
import { distinctKeys, randomPairs } from "./inputs.js";
import { againstFastest, race, sameAnswer } from "./race.js";

/** The words of a command that runs `script` on files that hold `texts`. */
export function withInputs(script, texts) {
  const paths = texts.map((text, index) => scratchFile(`${index}.txt`, text));
  return [fromRoot("benches/python", script), ...paths];
}

export const PEER = "PySpark local[2]";

/** With `limitMs`, PySpark throws once it has run for that long. */
export async function commands(job, limitMs) {
  const env = await ensurePySpark();
  return {
    dagling: () => node(CLI, "run", ...job),
    [PEER]: () => outputOf("spark-submit", ["--master", "local[2]", ...job], env, limitMs),
  };
}

let isWarm = false;

/** A command takes seconds and starts cold, so it is timed once. The first also warms the disk's cache. */
export async function raceScript(work, script, texts, args = []) {
  const same = sameAnswer();
  const check = (output, name) => {
    assert.match(output, /\d/);
    same(output, name);
  };
  const contenders = await commands([...withInputs(script, texts), ...args]);
  const times = await race(contenders, { check, warmUps: isWarm ? 0 : 1, rounds: 1 });
  isWarm = true;
  return { work, ...againstFastest(times), target: { atLeast: 2 } };
}

export const asLines = (rows, gap = " ") => rows.map((row) => `${row.join(gap)}\n`).join("");

/** Orders, of which the share `hot` are of one customer, and a tenth as many customers. */
export function joinInputs(size, hot = 0) {
  const keys = distinctKeys(size / 10);
  const orders = randomPairs(size, keys);
  const skewed = orders.map(([key, value], row) => [row % 100 < 100 * hot ? keys[0] : key, value]);
  return [skewed, keys.map((key, index) => [key, index % 100])].map((pairs) => asLines(pairs));
}
