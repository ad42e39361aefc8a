// Ctrl-C. SIGTERM keeps its default, so that it ends even a job that never yields.

import { Worker } from "node:worker_threads";

/**
 * The listener stays, as a launcher such as npx passes on a signal that the terminal has already
 * sent, and that echo must not cut the writing of files short.
 */
export function interruption(): Promise<void> {
  return new Promise((resolve) => process.on("SIGINT", () => resolve()));
}

/**
 * Node calls a signal's listeners between tasks, so with a listener alone, Ctrl-C would do nothing
 * to a job in an endless loop. This thread hears the first one in their place, through
 * `breakOnSigint`, and passes it on. Leaving that scope gives the next Ctrl-C its default again.
 */
const WATCHDOG = `
  const { parentPort, workerData: { heard, requested, saving } } = require("node:worker_threads");
  const never = new Int32Array(new SharedArrayBuffer(4));
  function untilInterrupt(body) {
    try {
      require("node:vm").runInNewContext("body()", { body }, { breakOnSigint: true });
    } catch {}
  }
  // The outer scope takes the echo.
  untilInterrupt(() => {
    untilInterrupt(() => Atomics.wait(never, 0, 0));
    Atomics.store(requested, 0, 1);
    parentPort.postMessage(null);
    Atomics.wait(never, 0, 0, 500);
  });
  // Ending the process during a save would leave some of its part files.
  while (Atomics.load(saving, 0) === 1) untilInterrupt(() => Atomics.wait(saving, 0, 1));
  parentPort.postMessage(null);
  if (Atomics.wait(heard, 0, 0, 500) === "timed-out")
    require("node:fs").writeSync(2, "\\nThe job's code is busy. Press Ctrl-C again to quit at once, without --history or --trace files.\\n");
`;

export interface Interrupt {
  /** Settles on the event loop after Ctrl-C. */
  requested: Promise<void>;
  /** With `mayBlock`, it is true after Ctrl-C even if the event loop has not had a turn since. */
  isRequested(): boolean;
  /** While `isSaving`, a second Ctrl-C does not end the process. */
  setSaving(isSaving: boolean): void;
}

/** Call it before the job's code runs. `mayBlock` is whether that code may block the event loop. */
export function listenForInterrupt(mayBlock: boolean): Interrupt {
  const [heard, requested, saving] = [0, 1, 2].map(() => new Int32Array(new SharedArrayBuffer(4)));
  const signal = interruption().then(() => void Atomics.store(requested, 0, 1));
  if (mayBlock) {
    const workerData = { heard, requested, saving };
    const watchdog = new Worker(WATCHDOG, { eval: true, execArgv: [], workerData });
    watchdog.once("message", () => {
      Atomics.store(heard, 0, 1);
      Atomics.notify(heard, 0);
      process.emit("SIGINT");
    });
    watchdog.unref();
  }
  return {
    requested: signal,
    isRequested: () => Atomics.load(requested, 0) === 1,
    setSaving(isSaving) {
      if (Atomics.exchange(saving, 0, Number(isSaving)) === 1) Atomics.notify(saving, 0);
    },
  };
}
