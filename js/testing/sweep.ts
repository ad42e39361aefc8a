// Runs a job again and again, as the engine's search directs, and compares the answers.

import {
  createSession,
  DaglingError,
  type Files,
  type Perturb,
  preview,
  type Session,
  type SessionOptions,
  type SweepCause,
} from "dagling";
import { compareSnapshots } from "./compare.js";
import { type Agreement, DIFFERENT, SAME } from "./numbers.js";
import { checkOptions, KINDS, refusal, type SweepOptions } from "./options.js";
import { groupLinesByOutput, type SavedFiles, ScratchFiles } from "./scratch.js";
import { Branch, createSnapshot, type Snapshot } from "./snapshot.js";

export interface Counterexample<T> {
  cause: SweepCause;
  /** `createSession(options)` replays it. */
  options: SessionOptions;
  /** The plain run's answer. */
  expected: T;
  /** Undefined if the run failed. */
  actual: T | undefined;
  /** What the run threw, if it failed. */
  error?: unknown;
  /** If either run saved files. */
  saved?: { expected: SavedFiles; actual: SavedFiles };
}

export type SweepReport<T> = {
  /** The varied runs up to the first difference. Those that shrank it are not counted. */
  runs: number;
  /** The finding in one sentence, followed by any limitations. */
  message: string;
  /** There is no counterexample, but a bug could be hidden by one of the `limitations`. */
  inconclusive: boolean;
  /** What the sweep could not vary or compare, each as a sentence. Empty after a finding. */
  limitations: string[];
} & ({ ok: true; counterexample?: undefined } | { ok: false; counterexample: Counterexample<T> });

type Job<T> = (session: Session) => T | PromiseLike<T>;

interface Run<T> {
  answer: T;
  saved: SavedFiles;
  /** For the default comparison. */
  snapshot?: Snapshot;
  limitations: Set<string>;
}

/** The sessions and runs of one sweep. */
class Runner<T> {
  constructor(
    readonly job: Job<T>,
    readonly options: SessionOptions,
    readonly files: Files,
    readonly compare: SweepOptions<T>["compare"],
  ) {}

  open(perturb: Perturb): Promise<Session> {
    return createSession({ ...this.options, perturb, files: new ScratchFiles(this.files) });
  }

  async run(session: Session): Promise<Run<T>> {
    const answer = await this.job(session);
    const saved = (session.files as ScratchFiles).readSavedFiles((path, bytes) =>
      session.driver.runtime.call((wasm) => wasm.decompressFile(path, bytes)),
    );
    const limitations = new Set<string>();
    if (this.compare) return { answer, saved, limitations };
    const options = { rowLists: session.driver.rowLists, limitations };
    const parts = [answer, ...groupLinesByOutput(saved)].map((part) =>
      createSnapshot(part, options),
    );
    return { answer, saved, limitations, snapshot: new Branch("", parts, true) };
  }

  /** A failure is a finding, unless it is the engine's own. */
  async tryRun(perturb: Perturb): Promise<Run<T> | { error: unknown }> {
    const session = await this.open(perturb);
    try {
      return await this.run(session);
    } catch (error) {
      if (error instanceof DaglingError && error.code === "ENGINE") throw error;
      return { error };
    } finally {
      session.close();
    }
  }

  async compareRuns(plain: Run<T>, varied: Run<T> | { error: unknown }): Promise<Agreement> {
    if ("error" in varied) return DIFFERENT;
    if (!this.compare) return compareSnapshots(plain.snapshot, varied.snapshot);
    const saved = { expected: plain.saved, actual: varied.saved };
    const verdict = await this.compare(plain.answer, varied.answer, saved);
    if (typeof verdict === "boolean") return verdict ? SAME : DIFFERENT;
    throw refusal(`compare must return true or false, not ${preview(verdict)}`);
  }
}

/**
 * Looks for a partitioning, an order of values or a fault under which `job` gives another answer,
 * and shrinks what it finds. It rejects if the plain run throws.
 */
export async function sweep<T>(
  job: Job<T>,
  options: SweepOptions<T> = {},
): Promise<SweepReport<T>> {
  if (typeof job !== "function")
    throw refusal(`sweep needs a function of a session, not ${preview(job)}`);
  // This checks the session options, and finds the files that they ask for.
  const probe = await createSession(options?.session);
  probe.close();
  const { runtime } = probe.driver;
  checkOptions(options, (name, known) =>
    runtime.call((wasm) => wasm.suggest(name, known.join(" "))),
  );
  const { runs: wanted, seed = 0, vary = KINDS, session: base = {}, compare } = options;
  const runner = new Runner(job, base, probe.files, compare);

  const first = await runner.open({});
  const [partitioning = false, order = false, faults = false] = KINDS.map((kind) =>
    vary.includes(kind),
  );
  const search = first.driver.ask((engine) =>
    runtime.call((wasm) => new wasm.SweepSearch(engine, wanted, seed, partitioning, order, faults)),
  );
  try {
    const plain = await runner.run(first);
    first.close();
    for (const limitation of plain.limitations)
      runtime.call(() => search.addLimitation(limitation));
    let found: Omit<Counterexample<T>, "cause"> | undefined;
    for (;;) {
      const perturb = runtime.call(() => search.propose());
      if (!perturb) break;
      const varied = await runner.tryRun(perturb);
      const agreement = await runner.compareRuns(plain, varied).catch((error) => {
        // A probe changes what the job observes, which the user's `compare` may rely on.
        if (runtime.call(() => search.isProbing())) return DIFFERENT;
        throw error;
      });
      const [differs, failed] = [agreement === DIFFERENT, "error" in varied];
      if (runtime.call(() => search.tell(differs, failed, agreement.example)))
        found = { options: { ...base, perturb }, ...contrast(plain, varied) };
    }
    const runs = runtime.call(() => search.runs());
    const [cause, message, limitations] = runtime.call(() => search.summarize());
    const summary = { runs, message, inconclusive: limitations.length > 0, limitations };
    return cause && found
      ? { ok: false, ...summary, counterexample: { cause, ...found } }
      : { ok: true, ...summary };
  } finally {
    first.close();
    if (!runtime.trap) runtime.call(() => search.free());
  }
}

function contrast<T>(
  plain: Run<T>,
  varied: Run<T> | { error: unknown },
): Omit<Counterexample<T>, "cause" | "options"> {
  const expected = plain.answer;
  if ("error" in varied) return { expected, actual: undefined, error: varied.error };
  const saved = { expected: plain.saved, actual: varied.saved };
  const hasSaved = Object.keys({ ...plain.saved, ...varied.saved }).length > 0;
  return { expected, actual: varied.answer, ...(hasSaved && { saved }) };
}
