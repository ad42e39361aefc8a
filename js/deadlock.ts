// Fails processors and commits that wait for jobs which cannot run until they themselves end.

import { currentWork, type HostedWork } from "./attempt.js";
import type { Driver } from "./driver.js";

/** Real time for which a deadlock must last. A task may also be racing the job against a timer. */
const DEADLOCK_TIMEOUT_MS = 500;

/** Reports each `await` and `then`, also on derived promises, as tasks may share one promise. */
class JobPromise<T> extends Promise<T> {
  #onAwait: (() => void) | undefined;

  static observe<T>(promise: Promise<T>, onAwait: () => void): Promise<T> {
    const observed = new JobPromise<T>((resolve, reject) => promise.then(resolve, reject));
    observed.#onAwait = onAwait;
    return observed;
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<Fulfilled = T, Rejected = never>(
    onFulfilled?: ((value: T) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.#onAwait?.();
    const derived = super.then(onFulfilled, onRejected) as JobPromise<Fulfilled | Rejected>;
    derived.#onAwait = this.#onAwait;
    return derived;
  }
}

export class DeadlockDetector {
  readonly #driver: Driver;
  /** For each unsettled wait for a job, the processors and commits that depend on it. */
  readonly #waits = new Set<Set<HostedWork>>();
  #deadlockedSinceMs: number | undefined;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /** Returns a promise like `promise`, which must settle when a job of the session ends. */
  trackWait<T>(promise: Promise<T>): Promise<T> {
    const waiters = new Set<HostedWork>();
    // Without an async context, the caller of `then` is unknown, and is most likely the creator.
    const creator = currentWork.followsEveryAwait ? undefined : currentWork.get();
    let isSettled = false;
    const addWaiter = (): void => {
      const work = currentWork.get() ?? creator;
      if (isSettled || work?.driver !== this.#driver || waiters.has(work)) return;
      this.#waits.add(waiters.add(work));
      this.#deadlockedSinceMs = undefined;
      this.#driver.wake();
    };
    const removeWaiters = (): void => {
      isSettled = true;
      if (this.#waits.delete(waiters)) this.#deadlockedSinceMs = undefined;
    };
    promise.then(removeWaiters, removeWaiters);
    return JobPromise.observe(promise, addWaiter);
  }

  /** Call it when a step leaves the engine waiting. Returns the milliseconds until the next check. */
  checkForDeadlock(): number {
    if (this.#waits.size === 0 || this.#driver.closed) return Number.POSITIVE_INFINITY;
    const blocked = new Set([...this.#waits].flatMap((waiters) => [...waiters]));
    const handles = Uint32Array.from(blocked, (work) => work.handle);
    const message = this.#driver.ask((engine) => engine.diagnoseDeadlock(handles));
    if (message === undefined) {
      this.#deadlockedSinceMs = undefined;
      return Number.POSITIVE_INFINITY;
    }
    this.#deadlockedSinceMs ??= performance.now();
    const remainingMs = this.#deadlockedSinceMs + DEADLOCK_TIMEOUT_MS - performance.now();
    if (remainingMs > 0) return remainingMs;
    this.#deadlockedSinceMs = undefined;
    for (const work of blocked) work.abort({ message, fatal: true });
    return 0;
  }
}
