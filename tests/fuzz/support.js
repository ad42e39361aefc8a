// Seeded fuzzing. As in the simulation, DAGLING_SEEDS is how many seeds to run, and
// DAGLING_FIRST_SEED is where to start.
import { createContext, Script } from "node:vm";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { expect, test } from "vitest";

const { DAGLING_SEEDS, DAGLING_FIRST_SEED = 0 } = process.env;

export function randomFrom(seed) {
  const generator = xoroshiro128plus(seed);
  // Close seeds start with close numbers.
  generator.jump();
  const below = (end) => uniformInt(generator, 0, Math.max(end - 1, 0));
  return {
    below,
    oneIn: (count) => below(count) === 0,
    pick: (items) => items[below(items.length)],
    some: (most, make) => Array.from({ length: below(most + 1) }, make),
  };
}

/**
 * A test that gives `attempt` a random source for each seed. It returns one of `outcomes`, and each
 * of those must come up, so that a fuzzer which no longer reaches the code is noticed.
 */
export function fuzz(name, { seeds, outcomes }, attempt) {
  const [first, count] = [Number(DAGLING_FIRST_SEED), Number(DAGLING_SEEDS ?? seeds)];
  test(name, { timeout: 300_000 + count * 1000 }, async () => {
    const tally = Object.fromEntries(outcomes.map((outcome) => [outcome, 0]));
    for (let seed = first; seed < first + count; seed++) {
      try {
        tally[await attempt(randomFrom(seed))]++;
      } catch (cause) {
        const repeat = `DAGLING_FIRST_SEED=${seed} DAGLING_SEEDS=1`;
        throw new Error(`seed ${seed} failed; repeat it with ${repeat}`, { cause });
      }
    }
    if (DAGLING_SEEDS) console.log(name, tally);
    expect(Object.keys(tally)).toEqual(outcomes);
    if (count >= seeds) expect(Math.min(...Object.values(tally))).toBeGreaterThan(count / 20);
  });
}

const [context, call] = [createContext(), new Script("work()")];

/** Throws if `work` hangs, even inside wasm, where a test's own timeout could not stop it. */
export function unlessItHangs(work) {
  return call.runInContext(Object.assign(context, { work }), { timeout: 60_000 });
}

/** What `work` gives, or undefined if it throws a DaglingError with one of `codes`. */
export async function unlessRefused(codes, work) {
  try {
    return await work();
  } catch (error) {
    if (!codes.includes(error.code)) throw error;
    expect(error.message.length).toBeLessThan(100_000);
  }
}
