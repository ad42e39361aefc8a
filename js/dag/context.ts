import { currentWork, HostedWork } from "../attempt.js";
import { decodeValues } from "../codec/reader.js";
import { ColumnWriter } from "../codec/writer.js";
import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import { preview } from "../failure.js";
import { Input } from "./input.js";
import type { Counter, Output, TaskContext } from "./types.js";

/** For each session, how many async processors have not settled. Aborted ones may still run. */
const pendingCounts = new WeakMap<Driver, number>();

export function getCurrentProcessor(): ProcessorAttempt | undefined {
  const work = currentWork.get();
  return work instanceof ProcessorAttempt ? work : undefined;
}

/** Whether the running code may be a processor's although `getCurrentProcessor` finds none. */
export function mayBeInProcessor(driver: Driver): boolean {
  return !currentWork.followsEveryAwait && !currentWork.get() && Boolean(pendingCounts.get(driver));
}

/** One attempt of a JavaScript processor. It buffers what it can, so that wasm is called in batches. */
export class ProcessorAttempt extends HostedWork {
  #inputs: Map<string, Input> | undefined;
  #outputs: Map<string, Output> | undefined;
  #counters: Map<string, Map<string, Counter>> | undefined;
  #emitted: ColumnWriter | undefined;
  #flushes: Array<() => void> | undefined;
  #abort: AbortController | undefined;
  #sleeps: Set<(reason: unknown) => void> | undefined;
  #locals: Map<object, unknown> | undefined;
  #watching = false;

  /** Its copies of broadcasts. */
  get locals(): Map<object, unknown> {
    this.#locals ??= new Map();
    return this.#locals;
  }

  override run(code: () => unknown): void {
    currentWork.run(this, () => super.run(code));
  }

  protected override onAsync(result: Promise<unknown>): void {
    const { driver } = this;
    const addPending = (count: number): unknown =>
      pendingCounts.set(driver, (pendingCounts.get(driver) ?? 0) + count);
    const removePending = (): unknown => addPending(-1);
    addPending(1);
    result.then(removePending, removePending);
    this.#watchForAbort();
  }

  /** False if the attempt was stopped, when whatever it still does is of no account. */
  #isRunning(): boolean {
    if (this.state === "finished") {
      throw new DaglingError(
        "ILLEGAL_STATE",
        "ctx was used after its processor had finished; is an await missing?",
      );
    }
    return this.state === "running";
  }

  #requireRunning(): void {
    if (!this.#isRunning()) throw this.signal.reason;
  }

  #onFlush(flush: () => void): void {
    this.#flushes ??= [];
    this.#flushes.push(flush);
  }

  protected override flush(): void {
    if (this.#flushes) for (const flush of this.#flushes) flush();
  }

  #watchForAbort(): void {
    if (this.#watching || this.state !== "running") return;
    this.#watching = true;
    const { runtime } = this.driver;
    const stop = (): void => this.#stop();
    if (runtime.trap) {
      stop();
      return;
    }
    runtime.onTrap.add(stop);
    runtime.call((wasm) =>
      wasm.watchAttempt(this.handle, (accepted) => {
        runtime.onTrap.delete(stop);
        if (!accepted) stop();
      }),
    );
  }

  #stop(): void {
    if (this.state === "running") this.state = "aborted";
    if (!this.#abort && !this.#sleeps?.size) return;
    const { reason } = this.#aborted().signal;
    for (const reject of this.#sleeps ?? []) reject(reason);
  }

  #aborted(): AbortController {
    this.#abort ??= new AbortController();
    this.#abort.abort();
    return this.#abort;
  }

  get signal(): AbortSignal {
    if (this.state === "aborted") return this.#aborted().signal;
    this.#watchForAbort();
    this.#abort ??= new AbortController();
    return this.#abort.signal;
  }

  readSource(): unknown[] {
    this.#requireRunning();
    return decodeValues(this.call((wasm, handle) => wasm.readSource(handle)));
  }

  input(from: string): Input {
    this.#requireRunning();
    this.#inputs ??= new Map();
    return memoize(this.#inputs, from, () => {
      const input = new Input(this, String(from));
      this.#onFlush(() => input.report());
      return input;
    });
  }

  output(to: string): Output {
    if (!this.#isRunning()) return { write() {} };
    this.#outputs ??= new Map();
    return this.#outputs.get(to) ?? memoize(this.#outputs, to, () => this.#openOutput(String(to)));
  }

  #openOutput(to: string): Output {
    const index = this.call((wasm, handle) => wasm.findOutput(handle, to));
    const keys = new ColumnWriter("key", this.driver.maxBytes);
    const values = new ColumnWriter("value", this.driver.maxBytes);
    const flush = (): void => {
      if (keys.rows > 0)
        this.call((wasm, handle) => wasm.writePairs(handle, index, keys.take(), values.take()));
    };
    this.#onFlush(flush);
    const write = (key: unknown, value: unknown): void => {
      if (!this.#isRunning()) return;
      keys.push(key);
      try {
        values.push(value);
      } catch (error) {
        keys.rows--;
        throw error;
      }
      if (keys.isFull || values.isFull) flush();
    };
    return { write };
  }

  emit(record: unknown): void {
    if (!this.#isRunning()) return;
    if (!this.#emitted) {
      this.#emitted = new ColumnWriter("value", this.driver.maxBytes);
      this.#onFlush(() => this.#flushEmitted());
    }
    this.#emitted.push(record);
    if (this.#emitted.isFull) this.#flushEmitted();
  }

  #flushEmitted(): void {
    const emitted = this.#emitted;
    if (emitted?.rows) this.call((wasm, handle) => wasm.emitRecords(handle, emitted.take()));
  }

  counter(group: string, name: string): Counter {
    if (!this.#isRunning()) return { increment() {} };
    this.#counters ??= new Map();
    return this.#counters.get(group)?.get(name) ?? this.#openCounter(this.#counters, group, name);
  }

  #openCounter(counters: Map<string, Map<string, Counter>>, group: string, name: string): Counter {
    if (typeof group !== "string" || typeof name !== "string") {
      throw new DaglingError(
        "BAD_INPUT",
        `ctx.counter takes a group and a name, as strings, not ${preview([group, name])}`,
      );
    }
    let unsent = 0;
    const send = (): void => {
      this.call((wasm, handle) => wasm.incrementCounter(handle, group, name, unsent));
      unsent = 0;
    };
    // This creates it, so that one counter too many is refused where it is named.
    send();
    this.#onFlush(() => unsent !== 0 && send());
    const increment = (amount = 1): void => {
      if (!Number.isFinite(amount))
        throw new DaglingError(
          "BAD_INPUT",
          `counter "${name}" cannot be incremented by ${preview(amount)}`,
        );
      if (this.#isRunning()) unsent += amount;
    };
    return memoize(
      memoize(counters, group, () => new Map()),
      name,
      () => ({ increment }),
    );
  }

  log(text: unknown): void {
    const line = typeof text === "string" ? text : preview(text);
    if (this.#isRunning()) this.call((wasm, handle) => wasm.logLine(handle, line));
  }

  random(): number {
    this.#requireRunning();
    return this.driver.runtime.call((wasm) => wasm.nextRandom(this.handle));
  }

  sleep(ms: number): Promise<void> {
    if (typeof ms !== "number" || !(ms >= 0) || ms === Number.POSITIVE_INFINITY) {
      throw new DaglingError(
        "BAD_INPUT",
        `ctx.sleep takes a finite number of milliseconds, 0 or more, not ${preview(ms)}`,
      );
    }
    this.#sleeps ??= new Set();
    const sleeps = this.#sleeps;
    const sleep = new Promise<void>((resolve, reject) => {
      this.#requireRunning();
      // What it has done so far then shows even if it is killed in its sleep.
      this.flush();
      sleeps.add(reject);
      const wake = (): unknown => sleeps.delete(reject) && currentWork.resume(this, resolve);
      this.call((wasm, handle) => wasm.sleep(handle, ms, wake));
    });
    // A sleep that nobody awaits only adds time, and its abort is nobody's error.
    sleep.catch(() => {});
    this.driver.wake();
    return sleep;
  }
}

function memoize<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** The face of an attempt that its processor sees. */
export class Context implements TaskContext {
  readonly #work: ProcessorAttempt;
  readonly #taskIndex: number;
  #source: unknown[] | undefined;

  constructor(
    work: ProcessorAttempt,
    readonly vertexName: string,
    taskIndex: number,
    readonly attempt: number,
    readonly parallelism: number,
  ) {
    this.#work = work;
    this.#taskIndex = taskIndex;
  }

  get taskIndex(): number {
    const work = this.#work;
    if (work.driver.rowLists && work.state === "running")
      work.call((wasm, handle) => wasm.useTaskIndex(handle));
    return this.#taskIndex;
  }

  get source(): unknown[] {
    this.#source ??= this.#work.readSource();
    return this.#source;
  }

  get signal(): AbortSignal {
    return this.#work.signal;
  }

  readonly input = <K, V>(from: string): Iterable<[K, V]> =>
    this.#work.input(from) as Iterable<[K, V]>;
  readonly output = (to: string): Output => this.#work.output(to);
  readonly emit = (record: unknown): void => this.#work.emit(record);
  readonly counter = (group: string, name: string): Counter => this.#work.counter(group, name);
  readonly log = (text: unknown): void => this.#work.log(text);
  readonly sleep = (ms: number): Promise<void> => this.#work.sleep(ms);
  readonly random = (): number => this.#work.random();
}
