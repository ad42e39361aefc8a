// The way out to stdout and stderr. Names and diagnostics come from files and jobs, so none of
// their control characters may reach a terminal.

import { oneLine, printable } from "./printable.js";

export { oneLine, printable };

let lostOutput: Error | undefined;

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` is free to stop, and the run goes on to write its files.
    if (error.code !== "EPIPE") lostOutput ??= error;
  });
}

/** Bound now, as a job's own writes may be turned aside later. */
const writeOut = process.stdout.write.bind(process.stdout);

const linesOf = (lines: string | readonly string[]): string =>
  [lines]
    .flat()
    .map((line) => `${printable(line)}\n`)
    .join("");

/** For what the command was asked for. */
export function print(lines: string | readonly string[]): void {
  writeOut(linesOf(lines));
}

/** For progress, and remarks beside the result. */
export function tell(lines: string | readonly string[]): void {
  process.stderr.write(linesOf(lines));
}

export const warn = (message: string): void => tell(`warning: ${message}`);
export const complain = (message: string): void => tell(`error: ${message}`);

/** Keeps stdout for `print`, whatever a job logs. */
export function reserveStdout(): void {
  process.stdout.write = (...args: unknown[]) =>
    Reflect.apply(process.stderr.write, process.stderr, args);
}

/** Waits for slow readers, and says whether everything could be written. */
export async function flush(): Promise<boolean> {
  await new Promise((resolve) => writeOut("", () => setImmediate(resolve)));
  if (lostOutput) complain(`cannot write the output: ${lostOutput.message}`);
  await new Promise((resolve) => process.stderr.write("", resolve));
  return !lostOutput;
}
