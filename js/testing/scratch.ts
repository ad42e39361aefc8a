import { type FileEntry, type Files, MemoryFiles } from "dagling";

/** The decompressed text of each file that a run saved, by its absolute path, in the order they were saved. */
export type SavedFiles = Record<string, string>;

/** Reads through to the real files, and keeps every change in memory. */
export class ScratchFiles implements Files {
  readonly #real: Files;
  readonly #scratch = new MemoryFiles();
  readonly #written = new Set<string>();
  readonly #removed: string[] = [];

  constructor(real: Files) {
    this.#real = real;
  }

  #realEntry(path: string): FileEntry | undefined {
    const isRemoved = this.#removed.some((gone) => `${path}/`.startsWith(`${gone}/`));
    return isRemoved ? undefined : this.#real.stat(path);
  }

  absolute(path: string): string {
    return this.#real.absolute(path);
  }

  stat(path: string): FileEntry | undefined {
    const absolute = this.absolute(path);
    return this.#scratch.stat(absolute) ?? this.#realEntry(absolute);
  }

  list(path: string): string[] {
    const directory = this.absolute(path);
    const own = this.#scratch.stat(directory) && this.#scratch.list(directory);
    const real = own && !this.#realEntry(directory) ? [] : this.#real.list(directory);
    const names = new Set([...(own ?? []), ...real]);
    return [...names].filter(
      (name) => this.#removed.length === 0 || this.stat(`${directory}/${name}`),
    );
  }

  read(path: string, start: number, end: number): Uint8Array {
    const file = this.absolute(path);
    return (this.#scratch.stat(file) ? this.#scratch : this.#real).read(file, start, end);
  }

  createDirectory(path: string): void {
    if (this.stat(path)) throw new Error(`"${path}" already exists`);
    this.#scratch.createDirectory(this.absolute(path));
  }

  write(path: string, bytes: Uint8Array): void {
    this.#scratch.write(this.absolute(path), bytes);
    this.#written.add(this.absolute(path));
  }

  remove(path: string): void {
    this.#scratch.remove(this.absolute(path));
    this.#removed.push(this.absolute(path));
  }

  listSavedPaths(): string[] {
    return [...this.#written].filter((path) => this.#scratch.stat(path));
  }

  readSavedFiles(decompress: (path: string, bytes: Uint8Array) => Uint8Array): SavedFiles {
    const readText = (path: string): string =>
      decodeFile(decompress(path, this.#scratch.read(path)));
    return Object.fromEntries(this.listSavedPaths().map((path) => [path, readText(path)]));
  }
}

/** UTF-8 would map different invalid bytes to one character, so a binary file is read as Latin-1. */
function decodeFile(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  return text.includes("\uFFFD") ? new TextDecoder("latin1").decode(bytes) : text;
}

/**
 * The lines of each output, in the order they were saved, as a job may name a new directory each
 * time. The part files of a directory are one output.
 */
export function groupLinesByOutput(saved: SavedFiles): string[][] {
  const outputs = new Map<string, string[][]>();
  for (const [path, text] of Object.entries(saved)) {
    const output = path.replace(/\/(part-\d+[^/]*|_SUCCESS)$/, "");
    const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
    if (!outputs.get(output)?.push(lines)) outputs.set(output, [lines]);
  }
  return Array.from(outputs.values(), (files) => files.flat());
}
