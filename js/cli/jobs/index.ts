// Job files, by their ending.

import { extname } from "node:path";
import type { Session } from "dagling";
import { InputError } from "../exit.js";
import { installJobConsole } from "../job-console.js";

export interface Job {
  /** The files that it is known to read. */
  inputs: string[];
  /** Whether it runs its DAGs without ever returning to the event loop. */
  holdsThread?: boolean;
  /** A sweep calls it many times, each with a new session. */
  run(session: Session): unknown;
}

interface Loader {
  /** Throws an `InputError` if the file is not a job. */
  load(file: string, args: string[], forSweep: boolean): Promise<Job>;
}

const LOADERS: Record<string, () => Promise<Loader>> = {
  ".json": () => import("./dag.js"),
  ".mjs": () => import("./module.js"),
  ".js": () => import("./module.js"),
  ".py": () => import("../python.js"),
};

export const ENDINGS = Object.keys(LOADERS).join(", ");

export const endingOf = (file: string): string => extname(file).toLowerCase();

/** Whether the file is a program, which builds its DAGs as it runs. */
export const isProgram = (file: string): boolean =>
  endingOf(file) !== ".json" && endingOf(file) in LOADERS;

export async function loadJob(file: string, args: string[], forSweep = false): Promise<Job> {
  const loader = LOADERS[endingOf(file)];
  if (!loader) throw new InputError(`${file} is not a job file: those end in ${ENDINGS}`);
  if (!forSweep) installJobConsole();
  return (await loader()).load(file, args, forSweep);
}
