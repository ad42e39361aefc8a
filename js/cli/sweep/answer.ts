// What a sweep compares of each run of a job file.

import { DaglingError, type Session } from "dagling";
import type { sameAnswer } from "dagling/testing";
import { formatValue } from "../../console.js";
import type { ScratchFiles } from "../../testing/scratch.js";
import { dagLabel } from "../format.js";
import type { Job } from "../jobs/index.js";
import { explain } from "../run/display.js";
import { isClient, outputOf } from "../run/result.js";
import { Watcher } from "../run/watcher.js";
import type { StdoutCapture } from "./printed.js";

/** Runs a job file once for each session of a sweep. The first is the plain run. */
export class AnswerReader {
  /** What the answers leave out, each as a sentence. */
  readonly limitations = new Set<string>();
  runCount = 0;
  #plainDriverOutput: unknown[] | undefined;

  constructor(
    readonly job: Job,
    readonly capture: StdoutCapture,
    readonly isSameAnswer: typeof sameAnswer,
  ) {}

  /** The job's result, or what it printed if it has none. It throws where `run` would fail. */
  async readAnswer(session: Session): Promise<unknown> {
    const isPlainRun = this.runCount++ === 0;
    this.capture.startRun(session);
    const result = await runToCompletion(this.job, session);
    const { driver, tasks } = this.capture.getPrinted();
    const hasSavedFiles = (session.files as ScratchFiles).listSavedPaths().length > 0;
    // A correct task may print anything, such as its reducer's arguments.
    const printed = driver.length > 0 || hasSavedFiles ? driver : tasks;
    const answer = result === undefined ? printed : toRows(result);
    if (isPlainRun && Array.isArray(answer) && answer.length === 0 && !hasSavedFiles)
      this.limitations.add("The job returned, printed and saved nothing that could be compared.");
    if (result !== undefined) {
      this.#plainDriverOutput ??= driver;
      if (!this.isSameAnswer(this.#plainDriverOutput.map(formatValue), driver.map(formatValue)))
        this.limitations.add(
          "What the job printed differed between runs, but only its result is compared.",
        );
    }
    return answer;
  }
}

async function runToCompletion(job: Job, session: Session): Promise<unknown> {
  const causes = new Map<string, string[]>();
  const watcher = new Watcher(session, {
    changed() {},
    ended: (client, status) => causes.set(status.id, explain(client, status)),
    close() {},
  });
  const result = await job.run(session);
  await watcher.drained();
  const { failure } = watcher.outcome();
  if (!failure) return result;
  const lines = [`${dagLabel(failure)} ended ${failure.state}`, ...(causes.get(failure.id) ?? [])];
  throw new DaglingError("TASK_FAILED", lines.join("\n"));
}

/** A client's output becomes one list of rows, as a sweep ignores the order of those alone. */
function toRows(result: unknown): unknown {
  if (!isClient(result)) return result;
  const outputs = Object.entries(outputOf(result));
  return outputs.flatMap(([vertex, records]) =>
    outputs.length > 1 ? records.map((record) => [vertex, record]) : records,
  );
}
