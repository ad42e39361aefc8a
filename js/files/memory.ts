import { DaglingError } from "../errors.js";
import { preview } from "../failure.js";
import type { FileEntry, Files } from "./files.js";

type Contents = string | Uint8Array | ArrayBuffer;
/** Each file's contents, by its path. */
export type FileContents = Readonly<Record<string, Contents>> | ReadonlyMap<string, Contents>;

type Directory = Map<string, Directory | Uint8Array>;

function namesIn(path: string): string[] {
  const names: string[] = [];
  for (const name of path.split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return names;
}

function refuse(message: string): never {
  throw new DaglingError("BAD_INPUT", message);
}

function copyOf(path: string, contents: Contents): Uint8Array {
  if (typeof contents === "string") return new TextEncoder().encode(contents);
  if (contents instanceof ArrayBuffer) return new Uint8Array(contents.slice(0));
  if (!ArrayBuffer.isView(contents))
    refuse(`the file "${path}" needs a string or bytes, not ${preview(contents)}`);
  return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength).slice();
}

/** Files that exist only in memory. A relative path starts at the root. */
export class MemoryFiles implements Files {
  readonly #root: Directory = new Map();

  constructor(contents: FileContents = {}) {
    if (typeof contents !== "object" || contents === null || Array.isArray(contents))
      refuse(`files needs each file's contents by its path, not ${preview(contents)}`);
    for (const [path, bytes] of contents instanceof Map ? contents : Object.entries(contents))
      this.write(path, bytes);
  }

  #find(path: string): Directory | Uint8Array | undefined {
    let found: Directory | Uint8Array | undefined = this.#root;
    for (const name of namesIn(path)) found = found instanceof Map ? found.get(name) : undefined;
    return found;
  }

  #put(path: string, entry: Directory | Uint8Array): void {
    const names = namesIn(path);
    const last = names.pop() ?? refuse(`"${path}" is the root directory`);
    let directory = this.#root;
    for (const name of names) {
      const child = directory.get(name) ?? new Map();
      if (!(child instanceof Map)) refuse(`"${name}" in "${path}" is a file, not a directory`);
      directory.set(name, child);
      directory = child;
    }
    directory.set(last, entry);
  }

  absolute(path: string): string {
    return `/${namesIn(path).join("/")}`;
  }

  stat(path: string): FileEntry | undefined {
    const found = this.#find(path);
    if (found instanceof Map) return { isDirectory: true, size: 0 };
    return found && { isDirectory: false, size: found.length };
  }

  list(directory: string): string[] {
    const found = this.#find(directory);
    return found instanceof Map ? [...found.keys()] : refuse(`"${directory}" is not a directory`);
  }

  read(path: string, start?: number, end?: number): Uint8Array {
    const found = this.#find(path);
    return found instanceof Uint8Array
      ? found.slice(start, end)
      : refuse(`"${path}" is not a file`);
  }

  createDirectory(path: string): void {
    if (this.#find(path)) refuse(`"${path}" already exists`);
    this.#put(path, new Map());
  }

  /** Adds or replaces a file, with any directories that it needs. */
  write(path: string, contents: Contents): void {
    if (this.#find(path) instanceof Map) refuse(`"${path}" is a directory`);
    this.#put(path, copyOf(path, contents));
  }

  /** Removes a file or a directory, if it is there. */
  remove(path: string): void {
    const parent = this.#find(`${path}/..`);
    if (parent instanceof Map) parent.delete(namesIn(path).pop() ?? "");
  }
}
