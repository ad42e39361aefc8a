import { Console } from "node:console";
import { createStdoutMethods, formatLogLine } from "../console.js";

export function writeLogLine(values: unknown[]): void {
  process.stdout.write(`${formatLogLine(values)}\n`);
}

/**
 * Sends to `log` exactly what the grader and the lab read as a job's stdout, and the rest of the
 * global `console` to stderr.
 */
export function installJobConsole(log = writeLogLine): void {
  const stderrMethods = Object.fromEntries(Object.entries(new Console(process.stderr)));
  Object.assign(console, stderrMethods, createStdoutMethods(log));
}
