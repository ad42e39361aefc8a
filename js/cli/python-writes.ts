// Records which files a Python script writes, whatever is mounted at their paths.

import type { Python } from "dagling/python";
import type { PyodideAPI } from "pyodide";

/** `O_WRONLY | O_RDWR` in Emscripten. */
const WRITE_ACCESS_MASK = 0o3;
/** Devices, the interpreter's own library and bytecode caches are not a script's output. */
const IGNORED_PATH = /^\/(dev|lib|proc)\/|\/__pycache__\//;

export const isOutputPath = (path: string): boolean => !IGNORED_PATH.test(path);

/** Returns a function that lists the files written since its last call, by sorted absolute path. */
export function trackWrites({ pyodide, files }: Python): () => string[] {
  const { FS } = pyodide as PyodideAPI;
  const { open, rename } = FS;
  const paths = new Set<string>();
  FS.open = (...args: unknown[]) => {
    const stream = open(...args);
    if (stream.flags & WRITE_ACCESS_MASK) paths.add(files.absolute(stream.path));
    return stream;
  };
  FS.rename = (oldPath: string, newPath: string) => {
    rename(oldPath, newPath);
    paths.add(files.absolute(newPath));
  };
  // A renamed path may be a directory, and a written file may have been removed.
  const listFiles = (path: string): string[] => {
    const entry = isOutputPath(path) ? files.stat(path) : undefined;
    if (!entry?.isDirectory) return entry ? [path] : [];
    return files.list(path).flatMap((name) => listFiles(`${path}/${name}`));
  };
  return () => {
    const writtenFiles = new Set([...paths].flatMap(listFiles));
    paths.clear();
    return [...writtenFiles].sort();
  };
}
