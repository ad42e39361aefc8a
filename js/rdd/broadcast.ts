import { ColumnReader } from "../codec/reader.js";
import { encodeValues } from "../codec/writer.js";
import { getCurrentProcessor, mayBeInProcessor } from "../dag/context.js";
import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import { runningTask } from "./task.js";

/** Above this, a full copy for each attempt would cost more than most tasks do. */
const MAX_COPIED_BYTES = 1 << 18;

/** A value as it was when it was broadcast. No task sees another's changes to it. */
export class Broadcast<T> {
  readonly #driver: Driver;
  readonly #reservationId: number;
  readonly #isSmall: boolean;
  #column: ColumnReader | undefined;
  #createSharedView: (() => unknown) | undefined;
  readonly #driverCopy = new Map<object, unknown>();

  /** @internal */
  constructor(value: T, driver: Driver) {
    const [cells, heap] = encodeValues([value], driver.maxBytes);
    this.#driver = driver;
    this.#reservationId = this.#reserveMemory(cells.length + heap.length);
    this.#isSmall = heap.length <= MAX_COPIED_BYTES;
    this.#column = new ColumnReader([cells, heap]);
  }

  #reserveMemory(bytes: number): number {
    try {
      return this.#driver.memory.reserve(bytes, this);
    } catch (error) {
      if ((error as DaglingError).code !== "OUT_OF_MEMORY") throw error;
      throw new DaglingError(
        "OUT_OF_MEMORY",
        `a broadcast of ${bytes} bytes does not fit what is left of maxMemoryBytes (${this.#driver.maxBytes} bytes); call destroy() on broadcasts that are no longer needed`,
      );
    }
  }

  /**
   * Each attempt has its own copy of a small value. A large one is shared and frozen, except that
   * each attempt has its own typed arrays.
   */
  get value(): T {
    const column = this.#column;
    if (!column) throw new DaglingError("FATAL", "the broadcast has been destroyed");
    const attempt = runningTask() ?? getCurrentProcessor();
    if (!attempt && mayBeInProcessor(this.#driver)) return this.#getSharedView(column) as T;
    const copies = attempt?.locals ?? this.#driverCopy;
    if (!copies.has(this))
      copies.set(this, this.#isSmall ? column.get(0) : this.#getSharedView(column));
    return copies.get(this) as T;
  }

  #getSharedView(column: ColumnReader): unknown {
    if (!this.#createSharedView) {
      const value = column.get(0);
      this.#createSharedView = freezeOrCreateCopier(value) ?? (() => value);
    }
    return this.#createSharedView();
  }

  /** It stays usable, as in Spark. */
  unpersist(): void {
    this.#createSharedView = undefined;
    this.#driverCopy.clear();
  }

  /** Releases its share of `maxMemoryBytes` now, and not when it is garbage-collected. */
  destroy(): void {
    this.unpersist();
    this.#column = undefined;
    this.#driver.memory.release(this.#reservationId);
  }
}

/**
 * Typed arrays cannot be frozen. If `value` contains any, returns a function that copies them and
 * their containers, and shares the rest. Whatever is shared is frozen.
 */
function freezeOrCreateCopier(value: unknown): (() => unknown) | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  // Not `value.slice`, which shares the memory of a Node Buffer.
  if (ArrayBuffer.isView(value)) return () => Uint8Array.prototype.slice.call(value);

  const isCollection = value instanceof Map || value instanceof Set;
  const items: unknown[] = value instanceof Map ? [...value].flat() : getItems(value);
  const copiers = items.map(freezeOrCreateCopier);
  if (copiers.some(Boolean)) {
    const copyItem = (index: number): unknown => copiers[index]?.() ?? items[index];
    return () => copyContainer(value, copyItem);
  }
  if (isCollection || value instanceof Date) {
    const mutators = Object.getOwnPropertyNames(Object.getPrototypeOf(value)).filter((name) =>
      /^(set|getOrInsert|add$|delete$|clear$)/.test(name),
    );
    for (const name of mutators) Object.defineProperty(value, name, { value: rejectMutation });
  }
  Object.freeze(value);
  return undefined;
}

function getItems(container: object): unknown[] {
  return container instanceof Set ? [...container] : Object.values(container);
}

/** `getItem` numbers a Map's keys and values in turn, and any other container's values. */
function copyContainer(container: object, getItem: (index: number) => unknown): object {
  if (container instanceof Map) {
    const map = new Map<unknown, unknown>();
    for (let index = 0; index < 2 * container.size; index += 2)
      map.set(getItem(index), getItem(index + 1));
    return map;
  }
  if (container instanceof Set) return new Set(Array.from(container, (_, index) => getItem(index)));
  const entries = Object.keys(container).map((name, index) => [name, getItem(index)]);
  const copy = Object.fromEntries(entries);
  return Array.isArray(container) ? Object.assign([], copy) : copy;
}

function rejectMutation(): never {
  throw new TypeError("a large broadcast is shared by all tasks, and cannot be changed");
}
