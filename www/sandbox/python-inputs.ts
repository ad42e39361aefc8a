// Puts a job's inputs in Python's working directory, and detects changes to them.
import type { Python } from "dagling/python";
import type { PyodideAPI } from "pyodide";
import { getAliasTarget, readInputs } from "./job-files.js";
import { type JobRequest, MAIN_INPUT } from "./protocol.js";

interface DirectoryNode {
  node_ops: { readdir(node: DirectoryNode): string[] };
}

export class PythonInputs {
  readonly #python: Python;
  readonly #fileSystem: PyodideAPI["FS"];
  readonly #directory: string;
  readonly #contents: ReadonlyMap<string, Uint8Array>;
  /** In the past, so that any write by the script changes it. */
  readonly #modifiedMs = Date.now() - 1000;

  static async install(python: Python, request: JobRequest): Promise<PythonInputs> {
    const inputs = new PythonInputs(python, await readInputs(request));
    for (const name of inputs.#contents.keys()) inputs.restore(name);
    if (getAliasTarget(request) !== undefined) inputs.#hideAlias();
    return inputs;
  }

  private constructor(python: Python, contents: ReadonlyMap<string, Uint8Array>) {
    this.#python = python;
    this.#fileSystem = (python.pyodide as PyodideAPI).FS;
    this.#directory = python.files.absolute(".");
    this.#contents = contents;
  }

  /** Returns the names of the inputs that the script has overwritten or removed. */
  listModified(): string[] {
    return [...this.#contents.keys()].filter((name) => {
      const path = `${this.#directory}/${name}`;
      if (!this.#python.files.stat(path)) return true;
      return Number(this.#fileSystem.stat(path).mtime) !== this.#modifiedMs;
    });
  }

  /** Writes the original contents of the input `name`. */
  restore(name: string): void {
    const path = `${this.#directory}/${name}`;
    this.#python.files.write(path, this.#contents.get(name) ?? "");
    this.#fileSystem.utime(path, this.#modifiedMs, this.#modifiedMs);
  }

  /** `os.listdir`, `glob` and `textFile` all list a directory through this node's `readdir`. */
  #hideAlias(): void {
    const node = this.#fileSystem.lookupPath(this.#directory, {}).node as unknown as DirectoryNode;
    const operations = node.node_ops;
    node.node_ops = {
      ...operations,
      readdir: (directory) => operations.readdir(directory).filter((name) => name !== MAIN_INPUT),
    };
  }
}
