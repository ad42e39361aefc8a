// Turns whatever user code threw into an attempt's diagnostic.

import { DaglingError, FatalError } from "./errors.js";
import { withoutFrameFolders } from "./frame-folders.js";

/** What the engine is told of a failure. */
export interface Failure {
  readonly message: string;
  readonly fatal: boolean;
}

/** Calls user code. Stack traces are cut at this frame, as what lies below it is dagling's. */
export function enterUserCode<T>(code: () => T): T {
  return code();
}

/** For functions that the engine calls: throws a `Failure` in place of whatever was thrown. */
export function failingCleanly<T>(context: string, code: () => T): T {
  try {
    return enterUserCode(code);
  } catch (thrown) {
    throw toFailure(thrown, context);
  }
}

export function toFailure(thrown: unknown, context = ""): Failure {
  try {
    const code = thrown instanceof DaglingError ? thrown.code : undefined;
    const fatal = thrown instanceof FatalError || code === "FATAL" || code === "OUT_OF_MEMORY";
    return { message: context + describe(thrown, 0), fatal };
  } catch {
    return { message: `${context}a value was thrown that cannot be described`, fatal: false };
  }
}

const MOST_CAUSES = 4;
const MOST_FRAMES = 12;

function describe(thrown: unknown, depth: number): string {
  const { name, message, stack, cause } = Object(thrown) as Partial<Error>;
  if (typeof message !== "string") return `Thrown: ${preview(thrown)}`;
  const head = `${name ?? "Error"}: ${message}`;
  const lines = [
    head,
    ...userFrames(String(stack ?? "").replace(message, ""), thrown instanceof DaglingError),
  ];
  if (cause !== undefined && depth < MOST_CAUSES)
    lines.push(`Caused by: ${describe(cause, depth + 1)}`);
  return lines.join("\n");
}

function userFrames(stack: string, thrownByUs: boolean): string[] {
  const frames = stack.split("\n").filter((line) => /^\s+at |@.*:\d+/.test(line));
  const isEntry = (frame: string): boolean =>
    /^\s*(?:at )?([^\s@]+)/.exec(frame)?.[1] === enterUserCode.name;
  const entry = frames.findIndex(isEntry);
  // The frame above the entry is the arrow function that was handed to it.
  const above = entry < 0 ? frames : frames.slice(0, Math.max(entry - 1, 0));
  const users = above.filter(
    (frame) => !/wasm:\/\/|\.wasm:|node:internal|\(<anonymous>\)/.test(frame),
  );
  // If a bundler has put user code in one file with ours, the file tells nothing apart.
  const elsewhere = users.filter((frame) => !frame.includes(import.meta.url));
  return (elsewhere.length > 0 || thrownByUs ? elsewhere : users)
    .slice(0, MOST_FRAMES)
    .map((frame) => withoutFrameFolders(`    ${frame.trim()}`));
}

const PREVIEW_CHARS = 80;

/** A short rendering of any value. It stops early on a large or cyclic one. */
export function preview(value: unknown): string {
  let text = "";
  const list = <T>(
    open: string,
    items: Iterable<T>,
    close: string,
    add: (item: T) => void,
  ): void => {
    text += open;
    let first = true;
    for (const item of items) {
      if (text.length > PREVIEW_CHARS) break;
      if (!first) text += ", ";
      first = false;
      add(item);
    }
    text += close;
  };
  const add = (item: unknown): void => {
    if (typeof item === "string") text += JSON.stringify(item.slice(0, PREVIEW_CHARS));
    else if (typeof item === "bigint") text += `${item}n`;
    else if (typeof item === "function") text += "a function";
    else if (typeof item !== "object" || item === null || item instanceof Date)
      text += String(item);
    else if (item instanceof Promise) text += "a promise";
    else if (Reflect.get(item, Symbol.toStringTag) === "RDD") text += "an RDD";
    else if (Array.isArray(item) || item instanceof Map || item instanceof Set)
      list("[", item, "]", add);
    else {
      list("{", Object.entries(item), "}", ([name, field]) => {
        text += `${name}: `;
        add(field);
      });
    }
  };
  add(value);
  return text.length > PREVIEW_CHARS ? `${text.slice(0, PREVIEW_CHARS)}…` : text;
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as { then?: unknown } | null | undefined)?.then === "function";
}
