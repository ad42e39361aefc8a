import { Exit } from "../exit.js";
import type { ReportFlags, SessionFlags } from "../flags.js";
import { toJson } from "../format.js";
import { loadJob } from "../jobs/index.js";
import { planOutputs } from "../output.js";
import type { DisplayFlags } from "../run/display.js";
import { execute, openSession } from "../run/execute.js";
import { record } from "../run/recording.js";
import { isClient, outputOf, printResult } from "../run/result.js";
import { complain, print, reserveStdout } from "../terminal.js";
import { openViewer } from "../viewer.js";

interface RunFlags extends SessionFlags, ReportFlags, DisplayFlags {
  history?: string;
}

export async function run(file: string, args: string[], flags: RunFlags): Promise<Exit> {
  const records = flags.history !== undefined || flags.trace !== undefined || flags.ui;
  const session = await openSession(flags, records === true);
  if (flags.json) reserveStdout();
  const job = await loadJob(file, args);
  const outputs = planOutputs(flags, job.inputs);
  const viewer = flags.ui ? await openViewer(file, flags.port) : undefined;
  const save = records ? await record(file, session, outputs) : undefined;
  const execution = await execute(file, job, session, flags);
  const { result, dags, faults } = execution;

  let { verdict } = execution;
  const report = (result: unknown): void => {
    if (flags.json) {
      const data = isClient(result) ? outputOf(result) : result;
      print(toJson({ ...verdict, result: data, dags, faults, metrics: session.getMetrics() }));
    } else printResult(result, print);
  };
  try {
    report(result);
  } catch (error) {
    verdict = { state: "FAILED", error: `cannot print the job's result: ${Object(error).message}` };
    report(undefined);
  }
  if (verdict.error) complain(verdict.error);

  const saved = save?.();
  if (saved && !execution.isInterrupted) await viewer?.show(saved);
  if (execution.hasInvalidFault) return Exit.badInput;
  return verdict.state === "SUCCEEDED" ? Exit.ok : Exit.failed;
}
