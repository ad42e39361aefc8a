import { defaultFiles } from "#platform";
import { DaglingError } from "../errors.js";
import { preview } from "../failure.js";
import { type FileContents, MemoryFiles } from "./memory.js";

/** What is at a path. A directory's `size` is not looked at. */
export interface FileEntry {
  readonly isDirectory: boolean;
  readonly size: number;
}

/** Where a session reads and saves. Every method is synchronous, and throws if it fails. */
export interface Files {
  /** The path from the root, with `/` between names and no `.`, `..` or final `/`. */
  absolute(path: string): string;
  /** `undefined` if nothing is there. */
  stat(path: string): FileEntry | undefined;
  /** The names in a directory, in any order. */
  list(directory: string): string[];
  /** The bytes from `start` up to `end`, or up to the end of the file if that comes first. */
  read(path: string, start: number, end: number): Uint8Array;
  /** Makes missing parents too, and throws if the path exists. */
  createDirectory(path: string): void;
  /** Makes a file in a directory that `createDirectory` has just made. */
  write(path: string, bytes: Uint8Array): void;
  /** Removes a directory that `createDirectory` made, with its files. */
  remove(directory: string): void;
}

const METHODS = ["absolute", "stat", "list", "read", "createDirectory", "write", "remove"] as const;

/** The files that the `files` option asks for. */
export function toFiles(option: Files | FileContents | undefined): Files {
  if (option === undefined) return defaultFiles();
  const lacking = METHODS.filter((name) => typeof (option as Files)?.[name] !== "function");
  if (lacking.length === METHODS.length) return new MemoryFiles(option as FileContents);
  if (lacking.length === 0) return option as Files;
  throw new DaglingError("BAD_INPUT", `files lacks the methods ${lacking.join(", ")}`);
}

/** The text of each file in a directory, by name: what `saveAsTextFile` wrote, for one. */
export function readDirectory(files: Files, path: string): Record<string, string> {
  const directory = files.absolute(path);
  if (!files.stat(directory)?.isDirectory)
    throw new DaglingError("BAD_INPUT", `${preview(path)} is not a directory`);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const texts = [...files.list(directory)].sort().flatMap((name) => {
    const file = files.absolute(`${directory}/${name}`);
    const entry = files.stat(file);
    if (!entry || entry.isDirectory) return [];
    return [[name, decoder.decode(files.read(file, 0, entry.size))]];
  });
  return Object.fromEntries(texts);
}
