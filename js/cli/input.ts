// Reads the files that the user names.

import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { InputError } from "./exit.js";

/** Puts a failure of the system in words: "cannot read a.txt: permission denied". */
export function refusal(action: string, error: unknown): InputError {
  const { errno = 0, code, message } = error as NodeJS.ErrnoException;
  const why = code === "EISDIR" ? "it is a folder" : getSystemErrorMap().get(errno)?.[1];
  return new InputError(`cannot ${action}: ${why ?? message}`);
}

export function trying<T>(action: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw refusal(action, error);
  }
}

/** Another encoding is refused, as reading it would merge words that differ. */
export function readUtf8(file: string): Buffer {
  const bytes = trying(`read ${file}`, () => readFileSync(file));
  if (!isUtf8(bytes)) throw new InputError(`${file} is not UTF-8 text; save it as UTF-8`);
  return bytes;
}

export async function readJson(file: string): Promise<unknown> {
  const bytes = readUtf8(file);
  // The decoder drops a byte order mark.
  const text = trying(`read ${file}`, () => new TextDecoder().decode(bytes));
  try {
    return JSON.parse(text);
  } catch (error) {
    const mistake = (await import("./json-mistake.js")).firstMistake(text);
    throw new InputError(`${file}: bad JSON${mistake ?? `: ${(error as Error).message}`}`);
  }
}
