// What passes between the grader and the process that runs a submission. No check is part of it.

import type { SavedRun, SessionOptions } from "dagling";
import type { Language } from "dagling/lessons";
import type { Submission } from "./submission.js";

/** Sent on stdin, in V8's serialisation, and read before any of the submission runs. */
export interface Request extends Submission {
  /** Starts each line on the report's descriptor, which tells them from a submission's. */
  token: string;
  language: Language;
  options: SessionOptions;
  files: Map<string, Uint8Array>;
}

/** It carries two lines: the token when the submission starts, then the token and a `Report`. */
export const REPORT_DESCRIPTOR = 3;

export type Report =
  | { how: "returned"; history: SavedRun; jobs: number; printedResult: string }
  | { how: "threw"; error: string }
  | { how: "stalled" | "tampered" };
