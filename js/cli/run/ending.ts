// The ways in which a job can end.

import { InputError } from "../exit.js";

export type Ending<T> =
  | { how: "returned"; result: T }
  | { how: "threw"; error: unknown }
  | { how: "interrupted" }
  /** It waits, and nothing is left that could wake it. */
  | { how: "stalled" };

/** Rejects only with an `InputError`. What a job's stray callbacks throw counts as its own. */
export function endingOf<T>(
  work: () => Promise<T>,
  interrupted?: Promise<void>,
): Promise<Ending<T>> {
  return new Promise((resolve, reject) => {
    const threw = (error: unknown): void =>
      error instanceof InputError ? reject(error) : resolve({ how: "threw", error });
    process.on("uncaughtException", threw);
    process.on("unhandledRejection", threw);
    process.once("beforeExit", () => resolve({ how: "stalled" }));
    interrupted?.then(() => resolve({ how: "interrupted" }));
    work().then((result) => resolve({ how: "returned", result }), threw);
  });
}
