// Compares the files that a script wrote on dagling's scratch copy with those that it wrote on Spark.

import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import type { PythonFiles } from "dagling/python";
import { isOutputPath } from "../python-writes.js";
import { diffText, formatDiffHeader } from "./diff.js";

export interface WrittenFiles {
  /** The files as dagling's run left them. */
  scratch: PythonFiles;
  /** The absolute path of each file that it wrote. */
  daglingPaths: string[];
  /** The directories that its jobs saved. */
  savedDirectories: string[];
  /** The paths that the driver on Spark wrote. */
  sparkPaths: string[];
  /** Whether Spark's tasks see this disk. */
  isLocalMaster: boolean;
  /** Compressed bytes depend on the compressor, and may include the time. */
  decompress(path: string, bytes: Uint8Array): Uint8Array;
}

export interface FileComparison {
  diffLines: string[];
  /** Each names a file that exists after one run only. */
  unmatched: string[];
  /** Each is a path and the reason that it could not be compared. */
  skipped: string[];
}

const SEQUENCE_FILE_MAGIC = "SEQ\x06";
/** Zip or tar. */
const ARCHIVE_HEADER = /^(PK\p{Cc}{2}|.{257}ustar)/su;
/** The first byte of a pickle. The second is its protocol. */
const PICKLE_OPCODE = 0x80;

export function compareFiles(written: WrittenFiles): FileComparison {
  const { scratch, savedDirectories, isLocalMaster } = written;
  const skipped: string[] = [];
  const unmatched: string[] = [];
  const skippedDirectories = new Set<string>();
  const paths = new Set([...written.daglingPaths, ...written.sparkPaths.flatMap(listDiskFiles)]);
  for (const directory of savedDirectories.filter((path) => scratch.stat(path))) {
    const sparkParts = listDiskFiles(directory).filter((path) => /\/part-[^/]*$/.test(path));
    for (const path of sparkParts) paths.add(path);
    const reason = explainSkippedDirectory(sparkParts, isLocalMaster);
    if (!reason) continue;
    skipped.push(`${directory}, as ${reason}`);
    skippedDirectories.add(directory);
  }
  const diffLines = [...paths].sort().flatMap((path) => {
    if (skippedDirectories.has(dirname(path)) || !isOutputPath(path)) return [];
    const sparkBytes = listDiskFiles(path)[0] === path ? readFileSync(path) : undefined;
    const isDaglingFile = scratch.stat(path)?.isDirectory === false;
    const daglingBytes = isDaglingFile ? scratch.read(path) : undefined;
    if (daglingBytes && sparkBytes) {
      const [left, right] = [daglingBytes, sparkBytes].map((bytes) =>
        Buffer.from(written.decompress(path, bytes)),
      );
      const reason = explainIncomparableBytes(left, right);
      if (!reason) return diffBytes(path, left, right);
      skipped.push(`${path}, as ${reason}`);
      return [];
    }
    if (!daglingBytes && !sparkBytes) return [];
    if (isTemporary(path))
      skipped.push(`${path}, as it is a temporary file that only one run left`);
    else
      unmatched.push(`${path} exists only after the run on ${daglingBytes ? "dagling" : "Spark"}`);
    return [];
  });
  return { diffLines, unmatched, skipped };
}

function explainSkippedDirectory(sparkParts: string[], isLocalMaster: boolean): string | undefined {
  if (sparkParts.length === 0)
    return isLocalMaster ? undefined : "Spark did not save it on this disk";
  const isPickled = readFileSync(sparkParts[0], "latin1").startsWith(SEQUENCE_FILE_MAGIC);
  return isPickled ? "saveAsPickleFile has another format on dagling" : undefined;
}

/** Some formats encode equal contents as different bytes in each run. */
function explainIncomparableBytes(left: Buffer, right: Buffer): string | undefined {
  if (left.equals(right)) return undefined;
  const isTrueOfBoth = (header: RegExp): boolean =>
    [left, right].every((bytes) => header.test(bytes.toString("latin1", 0, 512)));
  if (isTrueOfBoth(ARCHIVE_HEADER)) return "an archive stores the time";
  if (isTrueOfBoth(/^SQLite format 3/)) return "a database stores its library's version";
  const hasOtherProtocol =
    left[0] === PICKLE_OPCODE && right[0] === PICKLE_OPCODE && left[1] !== right[1];
  return hasOtherProtocol ? "the two Pythons pickle with different protocols" : undefined;
}

/** `tempfile` picks new names in each run. */
function isTemporary(path: string): boolean {
  return path.startsWith(`${tmpdir()}/`) && !path.startsWith(`${process.cwd()}/`);
}

/** The regular files at or under `path`. */
function listDiskFiles(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return readdirSync(path).flatMap((name) => listDiskFiles(`${path}/${name}`));
}

function diffBytes(path: string, left: Buffer, right: Buffer): string[] {
  if (left.equals(right)) return [];
  if (isUtf8(left) && isUtf8(right)) return diffText(path, left.toString(), right.toString());
  const sizes = `${left.length} and ${right.length} bytes`;
  return [...formatDiffHeader(path), `@@ the binary contents differ (${sizes}) @@`];
}
