import { currentWork } from "../attempt.js";
import { encodeValues } from "../codec/writer.js";
import { getCurrentProcessor, mayBeInProcessor } from "../dag/context.js";
import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import { copier } from "./frozen.js";
import { runningTask } from "./task.js";

/** How a total takes updates: directly on the driver, or through an attempt's partial result. */
export interface AccumulatorRules<T, Update, Partial = unknown> {
  createTotal(): T;
  addToTotal(total: T, update: Update): T;
  createPartial(): Partial;
  addToPartial(partial: Partial, update: Update): Partial;
  mergePartial(total: T, partial: Partial): T;
}

/** For a `zero` that `merge` leaves a total unchanged by. A partial result is then a total. */
export function createFoldRules<T, Update>(
  zero: () => T,
  add: (total: T, update: Update) => T,
  merge: (total: T, other: T) => T,
): AccumulatorRules<T, Update, T> {
  return {
    createTotal: zero,
    addToTotal: add,
    createPartial: zero,
    addToPartial: add,
    mergePartial: merge,
  };
}

/** Counts `initial` once. Unless it is neutral, an attempt lists its updates for the driver to apply. */
export function createMergeRules<T>(
  initial: T,
  merge: (total: T, update: T) => T,
  maxBytes: number,
): AccumulatorRules<T, T> {
  const createTotal = copier(initial, maxBytes);
  if (isIdempotent(createTotal, merge, maxBytes)) return createFoldRules(createTotal, merge, merge);
  return {
    createTotal,
    addToTotal: merge,
    createPartial: () => [],
    addToPartial(updates: T[], update) {
      updates.push(copier(update, maxBytes)());
      return updates;
    },
    mergePartial: (total, updates: T[]) =>
      updates.reduce((sum, update) => merge(sum, update), total),
  };
}

/** Whether merging the value with itself leaves it unchanged, so that counting it twice is harmless. */
function isIdempotent<T>(create: () => T, merge: (a: T, b: T) => T, maxBytes: number): boolean {
  const serialize = (value: T): string => encodeValues([value], maxBytes).join(";");
  try {
    return serialize(merge(create(), create())) === serialize(create());
  } catch {
    return false;
  }
}

/**
 * A total that tasks add to. An attempt's updates count when the master accepts it, so in a
 * transformation they count again whenever the work is redone, as they do in Spark.
 */
export class Accumulator<T, Update = T> {
  #value: T;
  readonly #driver: Driver;
  readonly #rules: AccumulatorRules<T, Update>;
  /** A processor may be the driver of its own accumulators, as a retry creates new ones. */
  readonly #creator = currentWork.get();

  /** @internal */
  constructor(
    readonly name: string | undefined,
    driver: Driver,
    rules: AccumulatorRules<T, Update>,
  ) {
    this.#value = rules.createTotal();
    this.#driver = driver;
    this.#rules = rules;
  }

  add(update: Update): void {
    const rules = this.#rules;
    const task = runningTask();
    if (!task) {
      this.#rejectProcessor();
      this.#value = rules.addToTotal(this.#value, update);
      return;
    }
    const { locals } = task;
    if (!locals.has(this)) {
      task.isCalledByUser = true;
      locals.set(this, rules.createPartial());
      task.onAccepted(() => {
        this.#value = rules.mergePartial(this.#value, locals.get(this));
      });
    }
    locals.set(this, rules.addToPartial(locals.get(this), update));
  }

  get value(): T {
    rejectTask("read");
    return this.#value;
  }

  reset(): void {
    rejectTask("reset");
    this.#rejectProcessor();
    this.#value = this.#rules.createTotal();
  }

  #rejectProcessor(): void {
    const reason = "an accumulator would count a processor's failed attempts too; use ctx.counter";
    const processor = getCurrentProcessor();
    if (processor && processor !== this.#creator) throw new DaglingError("FATAL", reason);
    if (mayBeInProcessor(this.#driver))
      throw new DaglingError(
        "FATAL",
        `${reason}. A browser cannot tell the driver from an async processor, so the driver must wait until none is running`,
      );
  }
}

function rejectTask(verb: string): void {
  if (runningTask())
    throw new DaglingError(
      "FATAL",
      `an accumulator can be added to inside a task, but ${verb} only by the driver`,
    );
}
