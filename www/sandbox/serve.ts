// The Worker's side: runs one job flat out, and streams its history and output to the page.

import { createSession, DaglingError, type Session, type SessionOptions, useWasm } from "dagling";
import { sweep } from "dagling/testing";
import { allDags } from "../../js/dags.js";
import { messageOf } from "../ui/message.js";
import { disarm } from "./disarm.js";
import { getErrorType } from "./error-type.js";
import { describeThrown, type Job, type Loader, moduleUrl, toRows } from "./job.js";
import { explainMissingAlias, JobFiles } from "./job-files.js";
import type { JobRequest, Outcome, Setup, WorkerMessage } from "./protocol.js";
import { Reporter } from "./reporter.js";
import { formatSweepAnswer, readSweepAnswer } from "./sweep-answer.js";

let port: MessagePort;
const send = (message: WorkerMessage): void => port.postMessage(message);
const fail = (error: unknown): void => send({ type: "broken", message: messageOf(error) });

/** Rejects the promise of the job that is running, if one is. */
let rejectJob: ((error: unknown) => void) | undefined;

/** As in Node, an error that nothing catches, such as one in a timer's callback, fails the job. */
function failOnUncaughtError(job: Job): Job {
  return (session, print) =>
    new Promise((resolve, reject) => {
      rejectJob = reject;
      job(session, print).then(resolve, reject);
    }).finally(() => {
      rejectJob = undefined;
    });
}

/** `start` brings up the interpreter, which may be long before there is a job for it. */
export function serve(start: (setup: Setup) => Loader | Promise<Loader>): void {
  self.onunhandledrejection = ({ reason }) => {
    if (rejectJob) rejectJob(reason);
    else fail(`nothing caught a rejected promise (${reason})`);
    // Marks the event as handled, so that the browser does not report it too.
    return false;
  };
  self.onerror = (message, _url, _line, _column, error) => {
    rejectJob?.(error ?? message);
    // Otherwise the error goes on to the Worker's owner, which reports that the Worker died.
    return rejectJob !== undefined;
  };
  self.onmessage = ({ ports }) => {
    [port] = ports;
    // A policy may allow a Worker to be made from a blob, and yet forbid it to import one.
    const trial =
      self.origin === "null" ? import(/* @vite-ignore */ moduleUrl("")) : Promise.resolve();
    trial.then(
      () => self.postMessage("alive"),
      () => self.postMessage("refused"),
    );
    port.onmessage = ({ data: setup }: MessageEvent<Setup>) => {
      if (setup.ownOrigin) disarm();
      useWasm(setup.assets["dagling.wasm"]);
      const starting = Promise.resolve(setup).then(start);
      starting.catch(fail);
      port.onmessage = ({ data }) => starting.then((load) => answer(data, load)).catch(fail);
    };
  };
}

async function answer(request: JobRequest, load: Loader): Promise<void> {
  const options = { ...request.options, files: await JobFiles.load(request) };
  send({ type: "started" });
  let outcome: Outcome;
  try {
    const job = failOnUncaughtError(await load(request));
    outcome = await (request.sweepRuns ? sweepJob : runJob)(job, request, options);
  } catch (error) {
    outcome = { error: describeThrown(error, request.file), errorType: getErrorType(error) };
  }
  send({ type: "done", outcome });
}

async function runJob(
  job: Job,
  request: JobRequest,
  options: SessionOptions & { files: JobFiles },
): Promise<Outcome> {
  const session = await createSession(options);
  const reporter = new Reporter(session, request, send);
  const outcome = await job(session, reporter.print)
    .then((result): Outcome => ({ rows: toRows(result) }))
    .catch(
      (error): Outcome => ({
        error:
          explainMissingAlias(describeThrown(error, request.file), request) +
          taskFailure(session, error),
        errorType: getErrorType(error),
      }),
    );
  if (reporter.isLeftSuspended()) return { suspended: true };
  const rerunErrors = await rerunAll(session, request.reruns);
  // A job that threw may have left DAGs running.
  session.close();
  reporter.finish();
  const missed = session.getFaults().flatMap(({ problem }) => problem ?? []);
  return {
    ...outcome,
    saved: options.files.listSavedFiles(),
    stdout: reporter.stdout,
    missed: [...missed, ...rerunErrors.filter((error) => error !== undefined)],
    acceptedReruns: rerunErrors.map((error) => error === undefined),
  };
}

/** Asking a failed DAG for its output is refused, and the line at fault is then in a task. */
function taskFailure(session: Session, error: unknown): string {
  if (!(error instanceof DaglingError && error.code === "ILLEGAL_STATE")) return "";
  const [failed] = session.listDAGs({ filter: "status=FAILED", len: 1 }).dags;
  if (!failed) return "";
  const client = session.getDAGClient(failed.id);
  const vertices = Object.entries(client.getDAGStatus().vertexProgress);
  const [name] = vertices.find(([, { failedTaskCount }]) => failedTaskCount > 0) ?? [];
  const task =
    name === undefined
      ? undefined
      : client.getTriedTasks(name).find(({ state }) => state === "FAILED");
  const [diagnostic] = task?.attempts.at(-1)?.diagnostics ?? [];
  return diagnostic ? `\nCaused by: ${diagnostic}` : "";
}

/** Returns, for each of `reruns`, the error with which the engine rejected it, or `undefined`. */
async function rerunAll(
  session: Session,
  reruns: JobRequest["reruns"],
): Promise<Array<string | undefined>> {
  const errors: Array<string | undefined> = [];
  for (const { dag, options } of reruns) {
    try {
      const dags = allDags(session);
      const client = session.getDAGClient(dags.find(({ id }) => id.endsWith(`_${dag}`))?.id ?? "");
      client.rerun(options);
      await client.waitForCompletion();
      errors.push(undefined);
    } catch (error) {
      errors.push(messageOf(error));
    }
  }
  return errors;
}

async function sweepJob(job: Job, request: JobRequest, session: SessionOptions): Promise<Outcome> {
  let runs = 0;
  const { message, counterexample: found } = await sweep(
    async (session) => {
      send({ type: "swept", runs: runs++ });
      return readSweepAnswer(job, session);
    },
    { runs: request.sweepRuns, session },
  );
  const difference = found && {
    expected: formatSweepAnswer(found.expected, found.saved?.expected),
    actual:
      "error" in found
        ? describeThrown(found.error, request.file)
        : formatSweepAnswer(found.actual, found.saved?.actual),
    perturb: { ...found.options.perturb },
  };
  return { sweep: { message, difference } };
}
