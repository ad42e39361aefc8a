import { DaglingError, preview, type SessionOptions } from "dagling";
import type { SavedFiles } from "./scratch.js";

export const KINDS = ["partitioning", "order", "faults"] as const;

export interface SweepOptions<T> {
  /** How many varied runs are compared with the plain one. The default is 100. */
  runs?: number;
  /** Chooses the variations. The job's own random numbers follow `session.seed`. */
  seed?: number;
  /** What may vary; by default all three. */
  vary?: readonly (typeof KINDS)[number][];
  /** The options of every run's session. */
  session?: SessionOptions;
  /** True if two runs agree. It replaces the comparison of both answers and saved files. */
  compare?(
    expected: T,
    actual: T,
    saved: { expected: SavedFiles; actual: SavedFiles },
  ): boolean | Promise<boolean>;
}

const NAMES = ["runs", "seed", "vary", "session", "compare"];
const LARGEST = 2 ** 32 - 1;

export function refusal(message: string): DaglingError {
  return new DaglingError("BAD_INPUT", message);
}

/** It is not left to the engine, as every page would then download it. */
export function checkOptions<T>(
  options: SweepOptions<T>,
  suggest: (name: string, known: readonly string[]) => string,
): void {
  if (typeof options !== "object" || options === null)
    throw refusal(`sweep options must be an object, not ${preview(options)}`);
  const demand = (holds: boolean, name: keyof typeof options, wanted: string): void => {
    if (!holds && options[name] !== undefined)
      throw refusal(`sweep options: ${name} must be ${wanted}, not ${preview(options[name])}`);
  };
  const demandKnown = (what: string, names: readonly string[], known: readonly string[]): void => {
    for (const name of names.filter((name) => !known.includes(name)))
      throw refusal(
        `sweep options: unknown ${what} ${preview(name)}${suggest(String(name), known)}`,
      );
  };
  demandKnown("key", Object.keys(options), NAMES);
  for (const [name, least] of [
    ["runs", 1],
    ["seed", 0],
  ] as const) {
    const value = options[name] as number;
    const isInRange = Number.isInteger(value) && value >= least && value <= LARGEST;
    demand(isInRange, name, `a whole number from ${least} to ${LARGEST}`);
  }
  demand(typeof options.compare === "function", "compare", "a function");
  demand(Array.isArray(options.vary), "vary", "an array");
  demandKnown("kind to vary", options.vary ?? [], KINDS);
}
