// A job as a PySpark script.

import { existsSync, readFileSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { DaglingError, type Session } from "dagling";
import type { PythonFiles, RunOptions, ScriptResult } from "dagling/python";
import { trying } from "./input.js";
import type { Job } from "./jobs/index.js";
import { mountDisk } from "./python-disk.js";
import { trackWrites } from "./python-writes.js";

const STDIN_RETRY_MS = 10;

export interface Script {
  /** The files as the last run left them. */
  files: PythonFiles;
  run(session: Session, streams: RunOptions): ScriptResult;
  /** On scratch files: the files written since the last call, by sorted absolute path. */
  takeWrittenPaths(): string[];
}

/** On `scratch` files, each run starts from what is on the disk, and changes nothing there. */
export async function loadScript(
  file: string,
  args: string[],
  scratch: boolean,
  extraEnv: Record<string, string> = {},
): Promise<Script> {
  const source = trying(`read ${file}`, () => readFileSync(file));
  const { loadPython } = await import("dagling/python");
  // Settings for the computer's own Python, such as PYTHONHOME, would keep this one from starting.
  const env = Object.entries({ ...process.env, ...extraEnv }).filter(
    ([name]) => !/^PYTHON(?!PATH$)/.test(name),
  );
  const python = await loadPython({ env: Object.fromEntries(env) as Record<string, string> });
  const remount = mountDisk(python, scratch);
  return {
    files: python.files,
    takeWrittenPaths: scratch ? trackWrites(python) : () => [],
    run(session, streams) {
      if (scratch) remount();
      return python.run(session, source, { name: file, args, ...streams });
    },
  };
}

export async function load(file: string, args: string[], forSweep: boolean): Promise<Job> {
  const script = await loadScript(file, args, forSweep);
  const stdout = (bytes: Uint8Array): void => void process.stdout.write(bytes);
  const stderr = (bytes: Uint8Array): void => void process.stderr.write(bytes);
  const typed: number[] = [];
  return {
    inputs: [file, ...args.filter(existsSync)],
    holdsThread: true,
    run(session) {
      // A sweep would repeat the script's remarks a hundred times.
      const streams = forSweep
        ? { stdout, stdin: replayingStdin(typed) }
        : { stdout, stderr, stdin: readStdin };
      const result = script.run(session, {
        ...streams,
        lineBuffered: process.stdout.isTTY === true,
      });
      const writtenPaths = script.takeWrittenPaths();
      if (result.exitCode !== 0) throw new DaglingError("TASK_FAILED", describeExit(result));
      // A sweep compares its session's files, in the order that they were written. Saved
      // directories may have new names in each run, so they keep the order of their jobs.
      const getJobIndex = (path: string): number => result.saved.indexOf(dirname(path));
      for (const path of writtenPaths.toSorted((a, b) => getJobIndex(a) - getJobIndex(b)))
        session.files.write(path, script.files.read(path));
    },
  };
}

export function describeExit({ exitCode, error }: ScriptResult): string {
  return error ?? `the script exited with code ${exitCode}`;
}

function readStdin(buffer: Uint8Array): number {
  for (;;) {
    try {
      return readSync(0, buffer);
    } catch (error) {
      // A terminal that Node has made non-blocking has nothing yet.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, STDIN_RETRY_MS);
    }
  }
}

/** Gives a run the input that earlier runs have read, and then whatever follows it. */
function replayingStdin(typed: number[]): (buffer: Uint8Array) => number {
  let position = 0;
  return (buffer) => {
    if (position === typed.length)
      for (const byte of buffer.subarray(0, readStdin(buffer))) typed.push(byte);
    const bytes = typed.slice(position, position + buffer.length);
    buffer.set(bytes);
    position += bytes.length;
    return bytes.length;
  };
}
