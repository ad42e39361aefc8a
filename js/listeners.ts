import { isThenable } from "./failure.js";
import type { Notice } from "./generated/glue.js";

export type Listener = (event: Notice) => unknown;

/** A session's subscribers. Each hears one event at a time, in order, and its errors are only logged. */
export class Listeners {
  readonly #subscribed = new Set<Listener>();
  /** The first is being delivered. A listener that closes the session makes more arrive meanwhile. */
  readonly #queue: Array<[Notice, Listener[]]> = [];
  #closed = false;

  get isEmpty(): boolean {
    return this.#subscribed.size === 0;
  }

  /** Returns a function that removes it, and says whether it was still there. */
  add(listener: Listener): () => boolean {
    const subscription: Listener = (event) => listener(event);
    this.#subscribed.add(subscription);
    return () => this.#subscribed.delete(subscription);
  }

  readonly notify = (event: Notice): void => {
    if (this.#queue.push([event, [...this.#subscribed]]) > 1) return;
    for (const [next, listeners] of this.#queue) {
      for (const listener of listeners) if (this.#subscribed.has(listener)) tell(listener, next);
    }
    this.#queue.length = 0;
    if (this.#closed) this.#subscribed.clear();
  };

  /** Lets go of them all, once they have heard what is queued. */
  close(): void {
    this.#closed = true;
    if (this.#queue.length === 0) this.#subscribed.clear();
  }
}

function tell(listener: Listener, event: Notice): void {
  try {
    const result = listener(event);
    if (isThenable(result)) result.then(undefined, logError);
  } catch (error) {
    logError(error);
  }
}

function logError(error: unknown): void {
  console.error("A dagling listener threw:", error);
}
