// `dagling run job.py --spark MASTER`, and `--compare`: the way from here to a cluster.

import { readFileSync } from "node:fs";
import { compareWithSpark } from "./compare/index.js";
import { Exit, InputError } from "./exit.js";
import type { SessionFlags } from "./flags.js";
import { trying } from "./input.js";
import { endingOf } from "./jobs/index.js";
import { runSparkSubmit } from "./spark-submit.js";
import { warn } from "./terminal.js";

interface SparkFlags extends SessionFlags {
  spark?: string;
  compare?: boolean;
  quiet?: boolean;
}

const SESSION_FLAGS = ["containers", "seed", "options", "fault"];

export async function run(file: string, args: string[], flags: SparkFlags): Promise<Exit> {
  const { spark: master = "local[2]", compare, quiet, ...others } = flags;
  const flag = compare ? "--compare" : "--spark";
  if (endingOf(file) !== ".py") throw new InputError(`${flag} needs a .py job, not ${file}`);
  const idle = Object.keys(others).find((name) => !(compare && SESSION_FLAGS.includes(name)));
  if (idle) throw new InputError(`--${idle} cannot be used with ${flag}`);
  const source = trying(`read ${file}`, () => readFileSync(file, "utf8"));
  if (!master.startsWith("local") && /(SparkContext|[mM]aster)\s*[(=]\s*["']local/.test(source))
    warn(`${file} names a local master, which Spark will use in place of ${master}`);
  // spark-submit would take a name that starts with a dash for a flag.
  const submitArgs = ["--master", master, file.replace(/^-/, "./-"), ...args];
  if (compare) return compareWithSpark({ file, args, master, submitArgs }, flags);
  return (await runSparkSubmit(submitArgs, "inherit")).succeeded ? Exit.ok : Exit.failed;
}
