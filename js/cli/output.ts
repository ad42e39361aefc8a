// Writes the files that flags ask for, and never over anything else.

import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type History, type SavedRun, toChromeTrace } from "dagling";
import { InputError } from "./exit.js";
import { trying } from "./input.js";

/** A run in its two forms. Each is made only when asked for, as a large run takes time. */
export interface Recorded {
  saved(): SavedRun;
  opened(): History;
}

/** What a flag writes. `opening` tells an earlier output of the kind by its first bytes. */
export interface Kind<T> {
  flag: string;
  noun: string;
  opening: RegExp;
  text(source: T): string;
}

const REPORTS = [
  {
    flag: "history",
    noun: "a saved run",
    opening: /^\s*\{\s*"format":\s*"dagling-run"/,
    text: (run: Recorded) => `${JSON.stringify(run.saved())}\n`,
  },
  {
    flag: "trace",
    noun: "a trace",
    opening: /^\s*\{\s*"traceEvents":/,
    text: (run: Recorded) => `${JSON.stringify(toChromeTrace(run.opened()))}\n`,
  },
] as const;

export class OutputFile<T = Recorded> {
  readonly #kind: Kind<T>;
  readonly #name: string;
  /** Resolved at the start, as a job may change the working directory. */
  readonly #path: string;

  constructor(kind: Kind<T>, name: string) {
    this.#kind = kind;
    this.#name = name;
    this.#path = resolve(name);
  }

  #trying<T>(call: () => T): T {
    return trying(`write ${this.#name}`, call);
  }

  /** Adds itself to the files that are `taken`, or says who has it. */
  claim(taken: Map<string, string>): void {
    const key = this.#trying(() => identity(this.#path));
    const owner = taken.get(key);
    if (owner) throw new InputError(`--${this.#kind.flag} ${this.#name} would overwrite ${owner}`);
    taken.set(key, `the file of --${this.#kind.flag}`);
    this.#check();
  }

  /** A job can read any file, so all are spared but an earlier output of the same kind. */
  #check(): void {
    const stats = this.#trying(() => fs.statSync(this.#path, { throwIfNoEntry: false }));
    if (stats?.isDirectory()) throw new InputError(`cannot write ${this.#name}: it is a folder`);
    this.#trying(() => fs.accessSync(stats ? this.#path : dirname(this.#path), fs.constants.W_OK));
    if (!stats?.isFile() || stats.size === 0) return;
    const { noun, opening } = this.#kind;
    if (opening.test(this.#trying(() => readOpening(this.#path)))) return;
    throw new InputError(
      `--${this.#kind.flag} ${this.#name} would overwrite a file that is not ${noun}; remove it or choose another name`,
    );
  }

  write(source: T): void {
    // The job may have put its own results there since.
    this.#check();
    const text = this.#kind.text(source);
    this.#trying(() => fs.writeFileSync(this.#path, text));
  }
}

export function planOutputs(
  flags: { history?: string; trace?: string },
  inputs: readonly string[],
): OutputFile[] {
  const outputs = REPORTS.flatMap((kind) => {
    const name = flags[kind.flag];
    return name === undefined ? [] : new OutputFile(kind, name);
  });
  return claimAll(outputs, inputs);
}

/** Checked before the work starts, so that none of it is lost to a bad path. */
export function claimAll<T>(outputs: OutputFile<T>[], inputs: readonly string[]): OutputFile<T>[] {
  const taken = new Map(inputs.map((file) => [identity(file), `the input ${file}`]));
  for (const output of outputs) output.claim(taken);
  return outputs;
}

/** The same for every name of one file, links included. */
function identity(file: string): string {
  const stats = fs.statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.dev}:${stats.ino}` : join(fs.realpathSync(dirname(file)), basename(file));
}

function readOpening(file: string): string {
  const [descriptor, bytes] = [fs.openSync(file, "r"), Buffer.alloc(64)];
  try {
    return bytes.toString("utf8", 0, fs.readSync(descriptor, bytes));
  } finally {
    fs.closeSync(descriptor);
  }
}
