// Text files as bytes, for any front end. The rules are in Rust; this hands it the session's files.

import type { Driver } from "../driver.js";
import { isThenable, preview } from "../failure.js";
import type { FileHost } from "../generated/glue.js";
import type { Files } from "./files.js";

/** A run of bytes of one file. */
export interface Split {
  readonly path: string;
  readonly start: number;
  readonly end: number;
}

export type InputFormat = "text" | "whole-text" | "binary";

export type Compression = "gzip" | "bzip2" | "deflate";

export class TextFiles {
  readonly #driver: Driver;
  readonly #host: FileHost;

  constructor(driver: Driver, files: Files) {
    this.#driver = driver;
    this.#host = toHost(files, (path) => driver.ask((engine) => engine.redactDirectoryOf(path)));
  }

  /** Returns the splits of each partition. */
  planPartitions(
    paths: string,
    format: InputFormat,
    minPartitions: number,
    delimiter: string | undefined,
    recursive: boolean,
  ): Split[][] {
    return this.#driver.runtime.call((wasm) =>
      wasm.planPartitions(this.#host, paths, format, minPartitions, delimiter, recursive),
    );
  }

  /** Yields blocks of one or more records as valid UTF-8, joined by `delimiter` or else by LF. */
  *readRecords(split: Split, delimiter: string | undefined): Generator<Uint8Array, void> {
    const { runtime, maxBytes } = this.#driver;
    const reader = runtime.callFromTask(
      (wasm) => new wasm.RecordReader(this.#host, split, delimiter, maxBytes),
    );
    try {
      for (;;) {
        const block = runtime.callFromTask(() => reader.readBlock());
        if (!block) return;
        yield block;
      }
    } finally {
      if (!runtime.trap) reader.free();
    }
  }

  /** Returns a file's decompressed text as valid UTF-8, with any byte order mark and CRLF. */
  readWholeText(split: Split): Uint8Array {
    const { runtime, maxBytes } = this.#driver;
    return runtime.callFromTask((wasm) => wasm.readWholeText(this.#host, split, maxBytes));
  }

  /** Returns a file's bytes as they are stored. */
  readBinary(split: Split): Uint8Array {
    const { runtime, maxBytes } = this.#driver;
    return runtime.callFromTask((wasm) => wasm.readBinary(this.#host, split, maxBytes));
  }

  /** Call it before the job. It throws if `path` exists, unless `overwrite` is set. */
  openOutput(path: string, compression: Compression | undefined, overwrite: boolean): JobOutput {
    const { runtime } = this.#driver;
    const directory = runtime.call(
      (wasm) => new wasm.OutputDirectory(this.#host, path, compression, overwrite),
    );
    return {
      path: directory.path,
      encodePart: (part) => runtime.callFromTask(() => directory.compress(part)) ?? part,
      save: (parts) => runtime.call(() => directory.save(parts)),
      discard: () => runtime.call(() => directory.discard()),
    };
  }
}

/** The output directory of one job. */
export interface JobOutput {
  /** An absolute path. */
  readonly path: string;
  /** Call it in a task, to compress its part if the output is compressed. */
  encodePart(part: Uint8Array): Uint8Array;
  /** Call it in the job's commit, with the encoded parts. It writes all or nothing. */
  save(parts: Uint8Array[]): void;
  /** Undoes `save`. */
  discard(): void;
}

/** The files may be a user's own, so the engine gets only checked answers and plain errors. */
function toHost(files: Files, redactDirectoryOf: (path: string) => void): FileHost {
  const ask = <T>(method: string, question: () => T, isRight = (_: T): boolean => true): T => {
    let answer: T;
    try {
      answer = question();
    } catch (thrown) {
      throw new Error(thrown instanceof Error ? thrown.message : preview(thrown));
    }
    if (!isThenable(answer) && isRight(answer)) return answer;
    throw new Error(`files.${method} must not return ${preview(answer)}`);
  };
  const isText = (text: unknown): boolean => typeof text === "string";
  return {
    absolute(path) {
      const absolutePath = ask("absolute", () => files.absolute(path), isText);
      for (const spelling of [path, absolutePath]) redactDirectoryOf(spelling);
      return absolutePath;
    },
    size(path) {
      redactDirectoryOf(path);
      const entry = ask(
        "stat",
        () => files.stat(path),
        (entry) => !entry || entry.isDirectory === true || entry.size >= 0,
      );
      return entry ? (entry.isDirectory ? -1 : Number(entry.size)) : undefined;
    },
    list: (directory) =>
      ask(
        "list",
        () => files.list(directory),
        (names) => Array.isArray(names) && names.every(isText),
      ).toSorted(),
    read: (path, start, end) =>
      ask(
        "read",
        () => files.read(path, start, end),
        (bytes) => ArrayBuffer.isView(bytes) && bytes.byteLength <= end - start,
      ),
    createDirectory: (path) => ask("createDirectory", () => files.createDirectory(path)),
    write: (path, bytes) => ask("write", () => files.write(path, bytes)),
    remove: (directory) => ask("remove", () => files.remove(directory)),
  };
}
