// Captures what a job prints on stdout during one run of a sweep.

import { AsyncLocalStorage } from "node:async_hooks";
import type { Session } from "dagling";
import { installJobConsole, writeLogLine } from "../job-console.js";

export interface Printed {
  /** Logged values are kept as they are: as text, the order of collected rows would count. */
  driver: unknown[];
  /** A task that runs twice prints twice, so each distinct line is listed once. */
  tasks: string[];
}

const toLines = (chunks: Uint8Array[]): string[] =>
  Buffer.concat(chunks).toString().split("\n").filter(Boolean);

/** Replaces `process.stdout.write` and the `console` methods that use it. */
export class StdoutCapture {
  readonly #isInTask = new AsyncLocalStorage<boolean>();
  #logged: unknown[] = [];
  #driverChunks: Uint8Array[] = [];
  #taskChunks: Uint8Array[] = [];

  constructor() {
    const log = (values: unknown[]): void => {
      if (this.#isInTask.getStore()) writeLogLine(values);
      else this.#logged.push(values.length === 1 ? values[0] : values);
    };
    installJobConsole(log);
    process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
      (this.#isInTask.getStore() ? this.#taskChunks : this.#driverChunks).push(Buffer.from(chunk));
      const callback = rest.at(-1);
      if (typeof callback === "function") queueMicrotask(() => callback());
      return true;
    };
  }

  /** Discards earlier output, and tells the output of the tasks of `session` from its driver's. */
  startRun(session: Session): void {
    [this.#logged, this.#driverChunks, this.#taskChunks] = [[], [], []];
    session.driver.runTaskCode = (code) => this.#isInTask.run(true, code);
  }

  getPrinted(): Printed {
    return {
      driver: [...this.#logged, ...toLines(this.#driverChunks)],
      tasks: [...new Set(toLines(this.#taskChunks))],
    };
  }
}
