// Timing. Contenders take turns, so that a slow spell of the machine falls on all of them.
import { createHash } from "node:crypto";
import { formatMs } from "./table.js";

/**
 * Times each contender, and resolves to the median milliseconds by name.
 * @param {Record<string, () => unknown>} contenders each does the whole work, and gives its answer
 * @param {object} options
 * @param {(answer: any, name: string) => void} options.check throws on a wrong answer. It is not
 *   timed, and sees the first warm-up round and the last round
 * @param {number} [options.warmUps]
 * @param {number} [options.rounds] odd, so that the median is a time that was measured
 */
export async function race(contenders, { check, warmUps = 2, rounds = 7 }) {
  const names = Object.keys(contenders);
  const times = Object.fromEntries(names.map((name) => [name, []]));
  const lastRound = warmUps + rounds - 1;
  for (let round = 0; round <= lastRound; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length];
      const isChecked = round === 0 || round === lastRound;
      globalThis.gc(); // Nobody pays for another's garbage.
      const ms = await time(contenders[name], (answer) => isChecked && check(answer, name));
      if (round >= warmUps) times[name].push(ms);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times[name])]));
}

/** A function of its own, so that the answer is garbage before the next turn starts. */
async function time(work, inspect) {
  const start = performance.now();
  const result = await work();
  const { ms, answer } =
    result instanceof Timed ? result : { ms: performance.now() - start, answer: result };
  inspect(answer);
  return ms;
}

/** What a contender gives if it holds the stopwatch itself, as one in another process does. */
export class Timed {
  /** @param {{ ms: number, answer: unknown }} result */
  constructor({ ms, answer }) {
    this.ms = ms;
    this.answer = answer;
  }

  /** For a contender whose preparations do not count. */
  static async of(work) {
    const start = performance.now();
    const answer = await work();
    return new Timed({ ms: performance.now() - start, answer });
  }
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * A `check` that every answer holds the same records, in any order, as the first one.
 * @param {(record: any) => unknown} [normalise] removes what may differ within a record
 */
export function sameRecords(normalise = (record) => record) {
  let first;
  return (records, name) => {
    if (records.length === 0) throw new Error(`${name} gave no records`);
    const lines = records.map((record) => JSON.stringify(normalise(record))).sort();
    const digest = createHash("sha256").update(lines.join("\n")).digest("hex");
    first ??= { name, digest, count: records.length };
    if (digest !== first.digest) {
      throw new Error(
        `${name} (${records.length} records) and ${first.name} (${first.count}) disagree`,
      );
    }
  };
}

/** A `check` that every answer is the same text or number as the first one. */
export function sameAnswer() {
  let first;
  return (answer, name) => {
    first ??= { name, answer };
    if (answer !== first.answer)
      throw new Error(`${name} gave ${answer}, but ${first.name} gave ${first.answer}`);
  };
}

/** The figures of a row that sets `dagling` against the fastest of the others in a race. */
export function againstFastest({ dagling, ...peers }) {
  const ranked = Object.entries(peers).sort(([, a], [, b]) => a - b);
  return {
    ours: formatMs(dagling),
    against: ranked.map(([name, ms]) => `${name} ${formatMs(ms)}`).join("; "),
    ratio: ranked[0][1] / dagling,
  };
}

/** The figures of a row that says how many times as long as something else dagling took. */
export function costAgainst(ms, name, otherMs) {
  return {
    ours: formatMs(ms),
    against: `${name} ${formatMs(otherMs)}`,
    ratio: ms / otherMs,
    isCost: true,
  };
}

/** Tiny work needs many rounds to warm up and to show above the noise, and large work few. The
 * smaller sizes that come before it are its warm-up. */
export function roundsFor(size) {
  if (size <= 100) return { warmUps: 20, rounds: 31 };
  return size < 100_000 ? {} : { warmUps: 0, rounds: 3 };
}
