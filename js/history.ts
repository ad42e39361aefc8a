import { StatusClient } from "./client.js";
import { encodeSpec } from "./codec/writer.js";
import { DaglingError } from "./errors.js";
import { preview } from "./failure.js";
import type { ContainerEvent, DagList, ListOptions, Replay } from "./generated/glue.js";
import { plain } from "./plain.js";
import { loadRuntime, type Runtime } from "./runtime.js";

/** A session's history as JSON data. Read it through `loadHistory`; its inside is described in the manual. */
export interface SavedRun {
  format: "dagling-run";
  version: number;
  endMs: number;
  dags: unknown[];
  containers: ContainerEvent[];
}

/** A session as it was at one moment. */
export interface HistoryMoment {
  listDAGs(options?: ListOptions): DagList;
  getDAGClient(id: string): StatusClient;
}

/** A saved run, open for status calls at any moment of it. */
export class History {
  readonly #runtime: Runtime;
  #replay: Replay | undefined;

  /** @internal */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#replay = runtime.call((wasm) => new wasm.Replay());
  }

  #ask<T>(question: (replay: Replay) => T): T {
    const replay = this.#replay;
    if (!replay) throw new DaglingError("CLOSED", "the history is closed");
    return this.#runtime.call(() => question(replay));
  }

  /** The last moment that it covers. */
  get endMs(): number {
    return this.#ask((replay) => replay.end());
  }

  /** After everything that happened up to and at `ms`. */
  at(ms: number = Number.POSITIVE_INFINITY): HistoryMoment {
    checkMoment(ms);
    return {
      listDAGs: (options = {}) => this.#ask((replay) => replay.listDags(ms, encodeSpec(options))),
      getDAGClient: (id) =>
        new StatusClient((question) =>
          this.#ask((replay) => {
            const client = replay.client(ms, String(id));
            try {
              return question(client);
            } finally {
              client.free();
            }
          }),
        ),
    };
  }

  /** The first moment after `ms` at which something happened to a DAG. */
  nextEventMs(ms: number): number | undefined {
    return this.#ask((replay) => replay.nextEvent(checkMoment(ms), false));
  }

  previousEventMs(ms: number): number | undefined {
    return this.#ask((replay) => replay.nextEvent(checkMoment(ms), true));
  }

  /** Every launch and stop of a container, in order. */
  getContainerEvents(): ContainerEvent[] {
    return this.#ask((replay) => replay.containers());
  }

  /** Each stretch in which a DAG had no master, DAG by DAG. One that lasts still ends at `endMs`. */
  getOutages(): Array<[startMs: number, endMs: number]> {
    return this.#ask((replay) => replay.outages());
  }

  /** Adds the next part from a session's `followHistory`. On an error, nothing is added. */
  append(part: SavedRun): void {
    const encoded = encodeSpec(part);
    this.#ask((replay) => replay.append(encoded));
  }

  toJSON(): SavedRun {
    return plain(this.#ask((replay) => replay.save())) as SavedRun;
  }

  /** Frees its memory now, and not when it is collected. */
  close(): void {
    if (this.#replay && !this.#runtime.trap) this.#ask((replay) => replay.free());
    this.#replay = undefined;
  }
}

function checkMoment(ms: number): number {
  if (typeof ms === "number" && ms >= 0) return ms;
  throw new DaglingError("BAD_INPUT", `a moment is milliseconds, 0 or more, not ${preview(ms)}`);
}

/** Opens a saved run: what `exportHistory` returned, or that as JSON text or its UTF-8 bytes. */
export async function loadHistory(data: SavedRun | string | Uint8Array): Promise<History> {
  const history = new History(await loadRuntime());
  try {
    const saved = ArrayBuffer.isView(data) ? new TextDecoder().decode(data) : data;
    history.append(typeof saved === "string" ? parse(saved) : saved);
    return history;
  } catch (error) {
    history.close();
    throw error;
  }
}

function parse(text: string): SavedRun {
  try {
    // Trimming also drops a byte order mark.
    return JSON.parse(text.trimStart()) as SavedRun;
  } catch (cause) {
    throw new DaglingError("BAD_INPUT", `the saved run is not JSON: ${(cause as Error).message}`, {
      cause,
    });
  }
}
