import { nextTask } from "#platform";
import { currentWork } from "./attempt.js";
import { DeadlockDetector } from "./deadlock.js";
import { DaglingError } from "./errors.js";
import type { Encoded, Engine } from "./generated/glue.js";
import { MemoryReservations } from "./memory.js";
import type { Runtime } from "./runtime.js";
import { createWeakCallback } from "./weak.js";

/** How long the engine runs before the page gets a turn. */
const SLICE_MS = 10;
const MOST_POLLS_PER_STEP = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Owns one session's engine, and steps it from the event loop for as long as it has work. */
export class Driver {
  readonly runtime: Runtime;
  readonly maxBytes: number;
  readonly sampleRecords: number;
  /** Only in a perturbed session: the arrays it has handed out whose order nothing promises. */
  readonly rowLists: WeakSet<object> | undefined;
  readonly memory = new MemoryReservations(this);
  readonly deadlocks = new DeadlockDetector(this);
  /** Wraps each call in which the engine runs tasks. A sweep replaces it to attribute their output. */
  runTaskCode = <T>(code: () => T): T => code();
  readonly #engine: Engine;
  /** The engine references these weakly. `onPurge` also keeps the session alive with its driver. */
  readonly #callbacks: { onPurge(dag: number): void; onMemoryExhausted(): void };
  readonly #toFree: Array<() => void> = [() => this.#engine.free()];
  #closed = false;
  #scheduled = false;
  #pollsSinceStep = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(runtime: Runtime, options: Encoded, onPurge: (dag: number) => void) {
    this.runtime = runtime;
    this.#callbacks = { onPurge, onMemoryExhausted: () => this.memory.releaseUnreachable() };
    this.#engine = runtime.call(
      (wasm) =>
        new wasm.Engine(
          options,
          createWeakCallback(this.#callbacks.onPurge),
          createWeakCallback(this.#callbacks.onMemoryExhausted),
        ),
    );
    const config = this.ask((engine) => engine.config());
    this.maxBytes = config.maxMemoryBytes as number;
    this.sampleRecords = config.sampleRecords as number;
    this.rowLists = config.perturb && new WeakSet();
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Lets a sweep disregard the order of `rows`, wherever in its answer the job puts them. */
  asRows<T extends object>(rows: T): T {
    this.rowLists?.add(rows);
    return rows;
  }

  ask<T>(question: (engine: Engine) => T): T {
    if (this.#closed) throw new DaglingError("CLOSED", "the session is closed");
    return this.runtime.call(() => question(this.#engine));
  }

  /** For calls that may give the engine something to do. */
  tell<T>(command: (engine: Engine) => T): T {
    const result = this.ask(command);
    this.wake();
    return result;
  }

  /** Always by a macrotask, so that callers and async tasks get as far as they can first. */
  wake(): void {
    if (this.#scheduled || this.#closed) return;
    this.#scheduled = true;
    // The step must not inherit the async context of a processor that calls this.
    nextTask(() => currentWork.run(undefined, this.#pump));
  }

  /** Counts a poll that answers at once. A loop of those would never let the engine run. */
  isStarved(): boolean {
    return ++this.#pollsSinceStep > MOST_POLLS_PER_STEP;
  }

  nextTurn(): Promise<void> {
    return new Promise(nextTask);
  }

  readonly #pump = (): void => {
    this.#scheduled = false;
    this.#pollsSinceStep = 0;
    clearTimeout(this.#timer);
    if (this.#closed || this.runtime.trap) return;
    try {
      const stepWaitMs = this.runTaskCode(() =>
        this.runtime.call(() => this.#engine.step(SLICE_MS)),
      );
      const waitMs = stepWaitMs && Math.min(stepWaitMs, this.deadlocks.checkForDeadlock());
      if (waitMs === 0) this.wake();
      else if (Number.isFinite(waitMs))
        this.#timer = setTimeout(() => this.wake(), Math.min(Math.ceil(waitMs), LONGEST_TIMER_MS));
    } catch (error) {
      // A trap has been told to everyone who waits.
      if (!this.runtime.trap) throw error;
    }
  };

  /** A promise that the engine settles, or `onTrap` if the engine no longer can. */
  promise<T>(
    start: (resolve: (value: T) => void) => void,
    onTrap: (trap: DaglingError) => T,
  ): Promise<T> {
    const { runtime } = this;
    let forget = (): void => {};
    const settled = new Promise<() => T>((resolve) => {
      const trapped = (trap: DaglingError): void => resolve(() => onTrap(trap));
      forget = () => runtime.onTrap.delete(trapped);
      if (runtime.trap) return trapped(runtime.trap);
      runtime.onTrap.add(trapped);
      start((value) => resolve(() => value));
      this.wake();
    });
    return settled.then((outcome) => outcome()).finally(forget);
  }

  onClose(free: () => void): void {
    this.#toFree.push(free);
  }

  /** `shutDown` has the last use of the engine. */
  close(shutDown: (engine: Engine) => void): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#timer);
    if (this.runtime.trap) return;
    this.memory.releaseAll();
    this.runtime.call(() => shutDown(this.#engine));
    // A task or a listener may have closed its own session, with a step still on the stack.
    queueMicrotask(() => {
      for (const free of this.#toFree) if (!this.runtime.trap) this.runtime.call(free);
    });
  }
}
