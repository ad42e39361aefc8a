import type { PyodideAPI } from "pyodide";
import type { FileEntry, Files } from "../files/files.js";

/** Messages for Emscripten's common errno values. */
const ERRNO_MESSAGES: Record<number, string> = {
  2: "permission denied",
  20: "it already exists",
  31: "it is a directory",
  44: "no such file or directory",
  51: "no space left on the device",
  54: "a part of the path is not a directory",
  63: "the operation is not permitted",
  69: "the file system is read-only",
};
/** ENOENT and ENOTDIR. */
const NOT_FOUND_ERRNOS = [44, 54];

/** Converts the errno objects that Emscripten throws to an `Error` with a message. */
function translateErrno<T>(use: () => T): T {
  try {
    return use();
  } catch (thrown) {
    const { errno } = Object(thrown);
    if (errno === undefined) throw thrown;
    throw new Error(ERRNO_MESSAGES[errno] ?? `file system error ${errno}`);
  }
}

/** The files that a script sees, through `open` and through Spark's calls alike. */
export class PythonFiles implements Files {
  readonly #pyodide: PyodideAPI;

  /** @internal */
  constructor(pyodide: PyodideAPI) {
    this.#pyodide = pyodide;
  }

  absolute(path: string): string {
    const { FS, PATH } = this.#pyodide;
    const absolutePath = path.startsWith("/") ? path : `${FS.cwd()}/${path}`;
    return PATH.normalize(absolutePath).replace(/(.)\/$/, "$1");
  }

  stat(path: string): FileEntry | undefined {
    const { FS } = this.#pyodide;
    return translateErrno(() => {
      try {
        const { mode, size } = FS.stat(path);
        if (FS.isDir(mode) || FS.isFile(mode)) return { isDirectory: FS.isDir(mode), size };
      } catch (thrown) {
        if (NOT_FOUND_ERRNOS.includes(Object(thrown).errno)) return undefined;
        throw thrown;
      }
      throw new Error("it is neither a regular file nor a directory");
    });
  }

  list(directory: string): string[] {
    const names: string[] = translateErrno(() => this.#pyodide.FS.readdir(directory));
    return names.filter((name) => name !== "." && name !== "..");
  }

  read(path: string, start = 0, end = Number.POSITIVE_INFINITY): Uint8Array {
    const { FS } = this.#pyodide;
    return translateErrno(() => {
      const bytes = new Uint8Array(Math.max(0, Math.min(end, FS.stat(path).size) - start));
      const file = FS.open(path, "r");
      try {
        let offset = 0;
        for (let readCount = 1; readCount > 0 && offset < bytes.length; offset += readCount)
          readCount = FS.read(file, bytes, offset, bytes.length - offset, start + offset);
        return bytes.subarray(0, offset);
      } finally {
        FS.close(file);
      }
    });
  }

  createDirectory(path: string): void {
    this.#createParents(path);
    translateErrno(() => this.#pyodide.FS.mkdir(path));
  }

  /** Adds or replaces a file, with any directories that it needs. */
  write(path: string, contents: string | Uint8Array): void {
    this.#createParents(path);
    translateErrno(() => this.#pyodide.FS.writeFile(path, contents));
  }

  /** Removes a file or a directory, if it is there. It does not follow links. */
  remove(path: string): void {
    const { FS } = this.#pyodide;
    if (!FS.analyzePath(path, true).exists) return;
    const isDirectory = translateErrno(() => FS.isDir(FS.lstat(path).mode));
    if (isDirectory) for (const name of this.list(path)) this.remove(`${path}/${name}`);
    translateErrno(() => (isDirectory ? FS.rmdir(path) : FS.unlink(path)));
  }

  #createParents(path: string): void {
    const { FS, PATH } = this.#pyodide;
    const parent = PATH.dirname(this.absolute(path));
    if (!this.stat(parent)) translateErrno(() => FS.mkdirTree(parent));
  }
}
