// The messages between the page and a sandbox's Worker.
import type { RerunOptions, SessionOptions } from "dagling";
import * as v from "valibot";
import type { Language } from "../../js/marks.js";

export const LANGUAGES = ["python", "javascript", "json"] as const satisfies Language[];

export { MAIN_INPUT } from "../../js/main-input.js";
export type { Language };

/** The session option `sampleRecords`, unless a job sets its own. */
export const SAMPLE_RECORDS = 5;

export const NEEDS_BLOB = "this site's content security policy needs blob: in script-src";

/** What the Worker cannot fetch for itself, by file name. */
export type Assets = Record<string, ArrayBuffer>;

/** The first message. */
export interface Setup {
  assets: Assets;
  /** For a Worker that is not in a frame. It cannot import bytes, so it has addresses as well. */
  ownOrigin?: { urls: Record<string, string> };
}

/** The second and last message. */
export interface JobRequest {
  language: Language;
  /** The name that stack traces give the code. */
  file: string;
  code: string;
  /** Where the site serves exactly that code, if it does. */
  url?: string;
  inputs: ReadonlyMap<string, Blob>;
  /** The input that is also readable as `input.txt`. Directory listings and globs omit that alias. */
  mainInputName?: string;
  /** Seeds `Math.random` and Python's `random`, so that a run with a fault added can repeat this one. */
  randomSeed?: number;
  options: SessionOptions;
  /** Made in order once the job has ended. `dag` is a DAG's number in the session. */
  reruns: readonly { dag: number; options?: RerunOptions }[];
  /** Sweep the job with this many runs, in place of running it once. */
  sweepRuns?: number;
}

const SweepFinding = v.object({
  message: v.string(),
  difference: v.optional(
    v.object({
      expected: v.string(),
      actual: v.string(),
      perturb: v.record(v.string(), v.unknown()),
    }),
  ),
});
export type SweepFinding = v.InferOutput<typeof SweepFinding>;

export type Row = readonly unknown[];

const SavedFile = v.object({
  path: v.string(),
  bytes: v.custom<Uint8Array<ArrayBuffer>>((bytes) => bytes instanceof Uint8Array),
});
export type SavedFile = v.InferOutput<typeof SavedFile>;

const Outcome = v.object({
  rows: v.optional(v.custom<Row[]>((rows) => Array.isArray(rows) && rows.every(Array.isArray))),
  error: v.optional(v.string()),
  /** The result of `getErrorType` for `error`. */
  errorType: v.optional(v.string()),
  stdout: v.optional(v.string()),
  saved: v.optional(v.array(SavedFile)),
  /** Why each fault that did not strike missed. */
  missed: v.optional(v.array(v.string())),
  /** For each of the request's `reruns`, whether the engine accepted it. */
  acceptedReruns: v.optional(v.array(v.boolean())),
  /** The job has got as far as it can with a DAG suspended. */
  suspended: v.optional(v.boolean()),
  sweep: v.optional(SweepFinding),
});
export type Outcome = v.InferOutput<typeof Outcome>;

/** The user's code shares the Worker, so the page checks what comes from there. */
export const WorkerMessage = v.variant("type", [
  v.object({ type: v.literal("started") }),
  // A `SavedRun` as JSON, which costs nothing while it waits its turn. The engine checks it.
  v.object({ type: v.literal("history"), part: v.string() }),
  v.object({ type: v.literal("printed"), text: v.string(), isThrottled: v.boolean() }),
  // The state of each fault in the request's options, whenever one changes.
  v.object({ type: v.literal("faults"), states: v.array(v.string()) }),
  v.object({ type: v.literal("swept"), runs: v.number() }),
  // The job has returned or thrown, and all of its history has been sent.
  v.object({ type: v.literal("done"), outcome: Outcome }),
  // The job could not be run.
  v.object({ type: v.literal("broken"), message: v.string() }),
]);
export type WorkerMessage = v.InferOutput<typeof WorkerMessage>;
