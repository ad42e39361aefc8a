// `dagling run job.py --compare`: runs a script on dagling and on Spark, and compares their output.

import { createSession } from "dagling";
import { asInput, Exit, InputError } from "../exit.js";
import { type SessionFlags, toSessionOptions } from "../flags.js";
import { count } from "../format.js";
import { describeExit, loadScript } from "../python.js";
import { listUntriggeredFaults } from "../run/faults.js";
import { Watcher } from "../run/watcher.js";
import { complain, oneLine, print, tell, warn } from "../terminal.js";
import { diffText } from "./diff.js";
import { compareFiles } from "./files.js";
import { runOnSpark } from "./spark-run.js";

const MAX_LOG_LINES = 20;
/** A cluster's default parallelism depends on its executors, so both runs are given this one. */
const CLUSTER_PARALLELISM = 2;

interface Comparison {
  file: string;
  args: string[];
  master: string;
  submitArgs: string[];
}

/** dagling runs first and on a scratch copy, so that both runs start from the same disk. */
export async function compareWithSpark(
  { file, args, master, submitArgs }: Comparison,
  flags: SessionFlags & { quiet?: boolean },
): Promise<Exit> {
  const isLocalMaster = /^local(\[.*\])?$/.test(master);
  const options = toSessionOptions(flags);
  if (!isLocalMaster) options.defaultParallelism ??= CLUSTER_PARALLELISM;
  const session = await asInput("", () => createSession(options));
  const watcher = new Watcher(session, { changed() {}, ended() {}, close() {} });
  const script = await loadScript(file, args, true, { DAGLING_MASTER: master });
  const daglingRun = script.run(session, { lineBuffered: false });
  const daglingPaths = script.takeWrittenPaths();
  watcher.close();
  for (const { message, hasTarget } of listUntriggeredFaults(session, watcher.outcome().dags)) {
    if (!hasTarget && daglingRun.exitCode === 0) throw new InputError(message);
    warn(message);
  }

  const { defaultParallelism } = options;
  const conf = defaultParallelism
    ? ["--conf", `spark.default.parallelism=${defaultParallelism}`]
    : [];
  const sparkRun = await runOnSpark([...conf, ...submitArgs]);
  if (daglingRun.exitCode !== 0) complain(`the job failed on dagling: ${describeExit(daglingRun)}`);
  if (!sparkRun.succeeded) {
    const lines = sparkRun.log.split("\n").filter((line) => !/^\s+(at |\.\.\. )/.test(line));
    complain(`the job failed on Spark:\n${lines.slice(-MAX_LOG_LINES).join("\n").trimEnd()}`);
  }
  if (daglingRun.exitCode !== 0 || !sparkRun.succeeded) return Exit.failed;

  const { diffLines, unmatched, skipped } = compareFiles({
    scratch: script.files,
    daglingPaths,
    savedDirectories: daglingRun.saved,
    sparkPaths: sparkRun.writtenPaths,
    isLocalMaster,
    decompress: (path, bytes) =>
      session.driver.runtime.call((wasm) => wasm.decompressFile(path, bytes)),
  });
  for (const reason of skipped) warn(`not compared: ${oneLine(reason)}`);
  const differences = [...diffText("stdout", daglingRun.stdout, sparkRun.stdout), ...diffLines];
  if (differences.length > 0 || unmatched.length > 0) {
    print(differences);
    for (const problem of unmatched) complain(oneLine(problem));
    complain("dagling and Spark gave different output");
    return Exit.failed;
  }
  process.stdout.write(daglingRun.stdout);
  if (skipped.length > 0)
    tell(
      `inconclusive: ${count(skipped.length, "output")} could not be compared; the rest is equal`,
    );
  else if (!flags.quiet) tell("dagling and Spark gave the same output");
  return Exit.ok;
}
