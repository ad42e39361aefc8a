// A call in the user's program: its operator, its place in the source, and the checks on its arguments.

import { DaglingError } from "../errors.js";
import { preview } from "../failure.js";

export interface Call {
  readonly name: string;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

/** This function, the helper that calls it, and the public method come before the user's frame. */
const OWN_FRAMES = 3;

export function captureCall(name: string): Call {
  const limit = Error.stackTraceLimit;
  // Reflect does not throw where intrinsics are frozen.
  Reflect.set(Error, "stackTraceLimit", OWN_FRAMES + 1);
  const { stack = "" } = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  const lines = stack.split("\n");
  const frame = lines[OWN_FRAMES + (stack.startsWith("Error") ? 1 : 0)] ?? "";
  const [, file, line] = /([^/\\(@ ]+?)(?:\?[^:]*)?:(\d+):\d+\)?$/.exec(frame) ?? [];
  return line === undefined ? { name } : { name, file, line: Number(line) };
}

export function describeCall({ name, file, line }: Call): string {
  return line === undefined ? name : `${name} at ${file}:${line}`;
}

export function badArgument(call: Call, expected: string, found: unknown): DaglingError {
  return new DaglingError("BAD_INPUT", `${call.name} needs ${expected}, not ${preview(found)}`);
}

export const MUST_BE_SYNC =
  "a function on an RDD must return its result and not a promise; fetch what it needs first, and broadcast it";

export function checkFunctions(call: Call, functions: readonly unknown[]): void {
  for (const code of functions) {
    if (typeof code !== "function") throw badArgument(call, "a function", code);
    const kind = (code as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
    if (kind === "AsyncFunction" || kind === "AsyncGeneratorFunction") {
      throw new DaglingError(
        "BAD_INPUT",
        `${call.name} was given an async function: ${MUST_BE_SYNC}`,
      );
    }
  }
}

export function checkWhole(call: Call, value: number, least: number): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw badArgument(call, `a whole number, ${least} or more`, value);
}

/** A failure of an operator, on its way out of the task. The first operator to see it names it. */
export class OperatorError extends Error {
  constructor(call: Call, cause: unknown, record?: { value: unknown }) {
    const where = record ? ` on record ${preview(record.value)}` : "";
    super(`${describeCall(call)} failed in partition {partition}${where}`, { cause });
  }
}

export function blame(call: Call, thrown: unknown, record?: { value: unknown }): OperatorError {
  return thrown instanceof OperatorError ? thrown : new OperatorError(call, thrown, record);
}
