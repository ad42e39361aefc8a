// What a JavaScript job meets, which must be the same in the lab, in an embed and in the grader.

import { DaglingError, type Session } from "dagling";
import { createStdoutMethods, formatLogLine } from "../../js/console.js";
import { allDags, isEnd } from "../../js/dags.js";
import { decodeInputText } from "../../js/input-text.js";
import { getSecondParameter } from "../../js/job-parameters.js";
import { MAIN_INPUT } from "../../js/main-input.js";
import { Mistake, type Print } from "./job.js";

const STDERR_METHODS = ["warn", "error", "trace", "table", "dir"] as const;

/** The methods of `console` that show values. */
export function printingMethods(print: Print): Partial<Console> {
  const methods = createStdoutMethods((values) => print(`${formatLogLine(values)}\n`, "stdout"));
  for (const name of STDERR_METHODS)
    methods[name] = (...values: unknown[]) => print(`${formatLogLine(values)}\n`, "stderr");
  return methods;
}

interface Host {
  /** The name of the file that `readInput` reads. The default is `input.txt`. */
  inputName?: string;
  readInput(): Promise<ArrayBuffer | Uint8Array | undefined>;
  /** Not by a timer, which a hidden tab slows. */
  nextTask(task: () => void): void;
}

/** Calls a module's default export. As under `dagling run`, DAGs that it leaves behind run to their end. */
export async function runMain(
  main: unknown,
  file: string,
  session: Session,
  host: Host,
): Promise<unknown> {
  if (typeof main !== "function")
    throw new Mistake(`${file} needs export default async (session, text) => { ... }`);
  const result = await main(session, await getSecondArgument(main, host));
  await drained(session, host.nextTask).catch((error) => {
    // A job may close its own session.
    if (!(error instanceof DaglingError && error.code === "CLOSED")) throw error;
  });
  return result;
}

/** Decodes the input only for a job that takes it, as other jobs may have binary inputs. */
async function getSecondArgument(
  main: CallableFunction,
  { inputName = MAIN_INPUT, readInput }: Host,
): Promise<string | string[] | undefined> {
  const { kind, hasDefault } = getSecondParameter(main);
  if (kind === "none") return undefined;
  if (kind === "arguments") return hasDefault ? undefined : [];
  const bytes = await readInput();
  if (bytes) return decodeInputText(inputName, bytes, Mistake);
  return hasDefault ? undefined : "";
}

async function drained(session: Session, nextTask: Host["nextTask"]): Promise<void> {
  for (;;) {
    // Code that was not awaited gets a turn, in which it may submit more.
    await new Promise<void>(nextTask);
    const going = allDags(session).filter(({ state }) => !isEnd(state));
    if (going.length === 0) return;
    await Promise.all(going.map(({ id }) => session.getDAGClient(id).waitForCompletion()));
  }
}
