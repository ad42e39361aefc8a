// `dagling/testing`: a sweep for answers that depend on luck, and assertions on what ran.

export {
  assertCounters,
  assertReran,
  assertShuffles,
  type Bounds,
  type Rerun,
  reruns,
  shuffleCount,
} from "./assertions.js";
export { sameAnswer } from "./compare.js";
export type { SweepOptions } from "./options.js";
export type { SavedFiles } from "./scratch.js";
export { type Counterexample, type SweepReport, sweep } from "./sweep.js";
