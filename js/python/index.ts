// `dagling/python`: runs PySpark RDD scripts on a session. It is a separate entry point,
// so that only its users download Pyodide.

import { DaglingError, type Session } from "dagling";
import type { loadPyodide, PyodideAPI } from "pyodide";
import type { PyCallable } from "pyodide/ffi";
import { describeCrash, StackDump } from "./crash.js";
import { PythonFiles } from "./files.js";
import { Host } from "./host.js";
import { limitHeap, limitStack } from "./limits.js";

export type { PythonFiles };

/**
 * The best-known parts of Pyodide's API. Its own types need packages that dagling does not, so for
 * the rest, install `pyodide` and cast this to its `PyodideAPI`.
 */
export interface Pyodide {
  readonly version: string;
  runPython(code: string): unknown;
  mountNodeFS(path: string, hostPath: string): void;
  unpackArchive(archive: ArrayBuffer, format: string, options?: { extractDir?: string }): void;
}

export interface PythonOptions {
  /** Where the package's `dist/www/embed/python/` directory is served. Omitted: where it is packed. */
  assets?: string | URL;
  /** The script's `os.environ`. */
  env?: Record<string, string>;
  /** A Pyodide that you have started yourself, with that directory's `python_stdlib.zip`. */
  pyodide?: Pyodide;
}

export interface RunOptions {
  /** The script's path, for `sys.argv[0]`, tracebacks and stages. Default: `job.py`. */
  name?: string;
  args?: readonly string[];
  /** Receives the script's output as it is written. By default it is returned at the end. */
  stdout?(bytes: Uint8Array): void;
  stderr?(bytes: Uint8Array): void;
  /** Fills a buffer and returns how many bytes it read, 0 at the end. Omitted: there is no input. */
  stdin?(buffer: Uint8Array): number;
  /** Whether stdout is passed on at each line end. Otherwise it is before each job, and when full. */
  lineBuffered?: boolean;
}

export interface ScriptResult {
  exitCode: number;
  /** The traceback of an uncaught exception, or the text given to `sys.exit`. */
  error: string | undefined;
  stdout: string;
  stderr: string;
  /** The directories that `saveAsTextFile` and `saveAsPickleFile` made. */
  saved: string[];
}

const RUN_OPTIONS = ["name", "args", "stdout", "stderr", "stdin", "lineBuffered"];

/** One Python interpreter. It can run any number of scripts, one after another. */
export class Python {
  readonly files: PythonFiles;
  /** For what dagling does not cover, such as mounting a directory or unpacking a library. */
  readonly pyodide: Pyodide;
  readonly #api: PyodideAPI;
  readonly #runScript: PyCallable;
  #isRunning = false;

  /** @internal */
  constructor(pyodide: PyodideAPI) {
    this.pyodide = pyodide;
    this.#api = pyodide;
    this.files = new PythonFiles(pyodide);
    limitHeap(pyodide);
    const script = pyodide.pyimport("pyspark._dagling.script");
    script.prepare_interpreter();
    this.#runScript = script.run_script;
  }

  /** Runs a script to its end, blocking the thread. Its failure is returned, not thrown. */
  run(session: Session, source: string | Uint8Array, options: RunOptions = {}): ScriptResult {
    checkOptions("run", options, RUN_OPTIONS);
    if (typeof source !== "string" && !ArrayBuffer.isView(source))
      throw new DaglingError("BAD_INPUT", "run needs a session, then a script's text or bytes");
    if (!session?.sparkContext) throw new DaglingError("BAD_INPUT", "run needs a session first");
    if (this.#isRunning) throw new DaglingError("ILLEGAL_STATE", "a script is running already");
    const { name = "job.py", args = [], stdin = () => 0, lineBuffered = true } = options;
    const host = new Host(session, this.files);
    const [stdout, stderr] = [new Output(options.stdout), new Output(options.stderr)];
    this.#api.setStdin({ read: stdin });
    // During a job, Python's stdout is redirected to its stderr.
    const dumps = [new StackDump(stdout.write), new StackDump(stderr.write)] as const;
    this.#api.setStdout(dumps[0]);
    this.#api.setStderr(dumps[1]);
    limitStack(this.#api);
    // Pyodide rejects subclasses, such as Node's Buffer.
    const bytes =
      typeof source === "string" ? new TextEncoder().encode(source) : new Uint8Array(source);
    this.#isRunning = true;
    try {
      const outcome = this.#runScript(host, bytes, name, args.map(String), lineBuffered);
      const [exitCode, error] = outcome.toJs() as [number, string | undefined];
      outcome.destroy();
      for (const dump of dumps) dump.flush();
      return {
        exitCode,
        error,
        stdout: stdout.getText(),
        stderr: stderr.getText(),
        saved: host.saved,
      };
    } catch (cause) {
      const stack = dumps.map((dump) => dump.getText()).join("");
      throw new DaglingError("ENGINE", describeCrash(cause, stack), { cause });
    } finally {
      this.#isRunning = false;
    }
  }
}

class Output {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #text = "";

  constructor(readonly forward: ((bytes: Uint8Array) => void) | undefined) {}

  readonly write = (bytes: Uint8Array): number => {
    if (this.forward) this.forward(bytes.slice());
    else this.#text += this.#decoder.decode(bytes, { stream: true });
    return bytes.length;
  };

  getText(): string {
    return this.#text + this.#decoder.decode();
  }
}

function checkOptions(functionName: string, options: object, known: string[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new DaglingError(
      "BAD_INPUT",
      `${functionName} has no option "${unknown}"; it has ${known.join(", ")}`,
    );
}

/** These are variables so that bundlers do not resolve the asset directory as a module. */
const [ASSETS_PATH, MODULE_URL] = ["./www/embed/python/", import.meta.url];

/** Downloads and starts Pyodide, with dagling's `pyspark` module in it. */
export async function loadPython(options: PythonOptions = {}): Promise<Python> {
  checkOptions("loadPython", options, ["assets", "env", "pyodide"]);
  if (options.pyodide) return new Python(options.pyodide as PyodideAPI);
  const directory = options.assets
    ? new URL(String(options.assets).replace(/\/?$/, "/"), globalThis.location?.href ?? "file:")
    : new URL(ASSETS_PATH, MODULE_URL);
  try {
    const loader: { loadPyodide: typeof loadPyodide } = await import(
      /* @vite-ignore */ /* webpackIgnore: true */ new URL("pyodide.mjs", directory).href
    );
    const pyodide = await loader.loadPyodide({
      indexURL:
        directory.protocol === "file:" ? decodeURIComponent(directory.pathname) : directory.href,
      // Spark does the same, so that sets of strings iterate in one order on every run.
      env: { ...options.env, PYTHONHASHSEED: "0" },
    });
    return new Python(pyodide);
  } catch (cause) {
    throw new DaglingError("ENGINE", `cannot load Python from ${directory}: ${cause}`, { cause });
  }
}
