// Runs a job to its end, with progress on stderr, and judges how it went.

import { setTimeout } from "node:timers/promises";
import { createSession, type DAGStatus, type FaultStatus, type Session } from "dagling";
import { isRddJob } from "../../dags.js";
import { asInput } from "../exit.js";
import { type SessionFlags, toSessionOptions } from "../flags.js";
import { dagLabel } from "../format.js";
import { listenForInterrupt } from "../interrupt.js";
import { isProgram, type Job } from "../jobs/index.js";
import { warn } from "../terminal.js";
import { describeThrown } from "../thrown.js";
import { createDisplay, type DisplayFlags } from "./display.js";
import { type Ending, endingOf } from "./ending.js";
import { listUntriggeredFaults } from "./faults.js";
import { isClient } from "./result.js";
import { type Outcome, Watcher } from "./watcher.js";

export interface Execution {
  verdict: Verdict;
  /** What the job returned, unless that is a DAG that did not succeed. */
  result: unknown;
  dags: DAGStatus[];
  faults: FaultStatus[];
  isInterrupted: boolean;
  /** The job succeeded, but a fault names something that the run did not have. */
  hasInvalidFault: boolean;
}

export interface Verdict {
  state: DAGStatus["state"];
  error?: string;
}

const EVERY_DAG = 2 ** 32 - 1;
const INTERRUPT_GRACE_MS = 50;

/** A session that is recorded forgets no DAG. */
export function openSession(flags: SessionFlags, isRecorded: boolean): Promise<Session> {
  const options = { ...(isRecorded && { retainDAGs: EVERY_DAG }), ...toSessionOptions(flags) };
  return asInput("", () => createSession(options));
}

/** It closes the session. */
export async function execute(
  file: string,
  job: Job,
  session: Session,
  flags: DisplayFlags,
): Promise<Execution> {
  const watcher = new Watcher(session, await createDisplay(flags), job.holdsThread);
  const { ending, isInterrupted } = await runUntilInterrupted(file, job, session, watcher);
  const unfinished = watcher.statuses();
  watcher.close();
  const outcome = watcher.outcome();
  const { dags } = outcome;
  const verdict = judge(ending, unfinished, outcome);
  // A job that did not succeed may have ended before it made a fault's target.
  const errors: string[] = [];
  for (const { message, hasTarget } of listUntriggeredFaults(session, dags)) {
    if (hasTarget || verdict.state !== "SUCCEEDED") warn(message);
    else errors.push(message);
  }
  if (isInterrupted && ending.how === "returned")
    warn("the job finished before Ctrl-C took effect");

  const result = ending.how === "returned" ? ending.result : undefined;
  return {
    verdict: errors.length > 0 ? { state: "FAILED", error: errors.join("\n") } : verdict,
    result: isClient(result) && result.getDAGStatus().state !== "SUCCEEDED" ? undefined : result,
    dags,
    faults: session.getFaults(),
    isInterrupted,
    hasInvalidFault: errors.length > 0,
  };
}

/** The ending is "interrupted" only if Ctrl-C has kept some of the job from running. */
async function runUntilInterrupted(
  file: string,
  job: Job,
  session: Session,
  watcher: Watcher,
): Promise<{ ending: Ending<unknown>; isInterrupted: boolean }> {
  const interrupt = listenForInterrupt(isProgram(file));
  // Code that blocks the event loop, as Python does, hears of Ctrl-C only through its DAGs' events.
  let hasKilledDag = false;
  session.listen((event) => {
    if (event.type === "vertex") {
      // An RDD job commits only to save files, and runs no user code meanwhile.
      const isCommitting = event.state === "COMMITTING";
      interrupt.setSaving(isCommitting && isRddJob(session.getDAGClient(event.dagId)));
    } else if (event.type === "dag") interrupt.setSaving(false);
    if (interrupt.isRequested() && watcher.killUnfinished()) hasKilledDag = true;
  }, job.holdsThread === true);
  const runJob = async (): Promise<unknown> => {
    const result = await job.run(session);
    await watcher.drained();
    return result;
  };
  // The delay lets a job whose DAGs have ended return, and a killed save remove its directory.
  const interrupted = interrupt.requested.then(async () => {
    if (watcher.killUnfinished()) hasKilledDag = true;
    await setTimeout(INTERRUPT_GRACE_MS);
  });
  const ending = await endingOf(runJob, interrupted);
  const wasStopped = hasKilledDag && watcher.outcome().dags.some(({ state }) => state === "KILLED");
  return {
    ending: wasStopped ? { how: "interrupted" } : ending,
    isInterrupted: interrupt.isRequested(),
  };
}

function judge(ending: Ending<unknown>, unfinished: DAGStatus[], outcome: Outcome): Verdict {
  const { failure, unstarted } = outcome;
  switch (ending.how) {
    case "threw":
      return { state: "FAILED", error: describeThrown(ending.error) };
    case "interrupted":
      return { state: "KILLED", error: "the job was interrupted" };
    case "stalled": {
      const suspended = unfinished.find(({ state }) => state === "SUSPENDED");
      const why = suspended
        ? `${dagLabel(suspended)} was suspended, and nothing would have resumed it`
        : "it was waiting for a promise that nothing would have settled";
      return { state: "KILLED", error: `the job was killed: ${why}` };
    }
    case "returned":
      if (failure)
        return { state: failure.state, error: `${dagLabel(failure)} ended ${failure.state}` };
      if (unstarted > 0)
        return { state: "KILLED", error: "the job dropped a DAG before it had started" };
      if (process.exitCode)
        return { state: "FAILED", error: `the job set the exit code to ${process.exitCode}` };
      return { state: "SUCCEEDED" };
  }
}
