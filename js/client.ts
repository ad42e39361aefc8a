import { encodeSpec } from "./codec/writer.js";
import type { Outputs } from "./dag/outputs.js";
import type { Untyped } from "./dag/types.js";
import type { Driver } from "./driver.js";
import { DaglingError } from "./errors.js";
import { preview } from "./failure.js";
import type {
  Client,
  DagStatus,
  Encoded,
  GraphStatus,
  Rerun,
  StageStatus,
  StatusOption,
  TaskStatus,
  VertexStatus,
} from "./generated/glue.js";
import { plain } from "./plain.js";
import type { Runtime } from "./runtime.js";

export type StatusOptions = readonly StatusOption[] | ReadonlySet<StatusOption> | null | undefined;

/** Puts a question to a DAG, wherever its history now is. */
export type StatusClosure = <T>(question: (client: Client) => T) => T;

function encodeOptions(options: StatusOptions): Encoded | undefined {
  return options === undefined || options === null
    ? undefined
    : encodeSpec(options instanceof Set ? [...options] : options);
}

/** The status calls for one DAG, live or at a moment of a history. */
export class StatusClient {
  readonly #ask: StatusClosure;
  readonly #id: string;

  /** @internal */
  constructor(ask: StatusClosure) {
    this.#ask = (question) => plain(ask(question));
    this.#id = ask((client) => client.id());
  }

  /** A snapshot. Like Tez, it throws if counters are asked for and their sum is past the limits. */
  getDAGStatus(options?: StatusOptions): DagStatus {
    const encoded = encodeOptions(options);
    return this.#ask((client) => client.dagStatus(encoded));
  }

  getVertexStatus(name: string, options?: StatusOptions): VertexStatus {
    const encoded = encodeOptions(options);
    return this.#ask((client) => client.vertexStatus(String(name), encoded));
  }

  /** The tasks of a vertex, but for those that the DAG skipped. */
  getTasks(vertexName: string): TaskStatus[] {
    return this.#ask((client) => client.tasks(String(vertexName), false));
  }

  /** @internal Those with an attempt, for callers that read nothing else. */
  getTriedTasks(vertexName: string): TaskStatus[] {
    return this.#ask((client) => client.tasks(vertexName, true));
  }

  getTask(vertexName: string, index: number): TaskStatus {
    return this.#ask((client) => client.task(String(vertexName), encodeSpec(index)));
  }

  getStages(): StageStatus[] {
    return this.#ask((client) => client.stages());
  }

  /** @internal For `shuffleCount` and a lesson's `shuffles`. */
  getShuffleCount(): number {
    return this.#ask((client) => client.shuffleCount());
  }

  /** Vertices with the state of every task, and edges with their record counts. */
  getGraph(): GraphStatus {
    return this.#ask((client) => client.graph());
  }

  getDagIdentifierString(): string {
    return this.#id;
  }

  getSessionIdentifierString(): string {
    return this.#ask((client) => client.sessionId());
  }

  getExecutionContext(): string {
    return this.#ask((client) => client.executionContext());
  }
}

/** The one purged DAG that is unpacked in wasm, as calls tend to come in runs. */
let restored: { link: DagLink; client: Client } | undefined;

/** A client's way to its DAG: in the session at first, and in bytes of its own after a purge. */
export class DagLink {
  readonly #runtime: Runtime;
  #place: Client | Uint8Array;

  constructor(runtime: Runtime, client: Client) {
    this.#runtime = runtime;
    this.#place = client;
  }

  readonly ask: StatusClosure = (question) =>
    this.#runtime.call((wasm) => {
      if (!(this.#place instanceof Uint8Array)) return question(this.#place);
      if (restored?.link !== this) {
        if (restored && restored.link.#runtime === this.#runtime) restored.client.free();
        restored = { link: this, client: wasm.Client.restore(this.#place) };
      }
      return question(restored.client);
    });

  detach(): void {
    this.ask((client) => {
      this.#place = client.detach();
      client.free();
    });
  }
}

/** Watches and controls a DAG. It keeps the final status and output after a purge or a close. */
export class DAGClient extends StatusClient {
  readonly #driver: Driver;
  readonly #ask: StatusClosure;
  readonly #outputs: Outputs;
  /** For after a trap, when the engine can no longer be asked. */
  #lastKnown: Pick<DagStatus, "name"> & Partial<DagStatus>;

  /** @internal */
  constructor(driver: Driver, ask: StatusClosure, outputs: Outputs, name: string) {
    super(ask);
    this.#driver = driver;
    this.#ask = ask;
    this.#outputs = outputs;
    this.#lastKnown = { name };
  }

  override getDAGStatus(options?: StatusOptions): DagStatus {
    const { trap } = this.#driver.runtime;
    return trap ? this.#statusAfter(trap) : this.#remember(super.getDAGStatus(options));
  }

  #remember(status: DagStatus): DagStatus {
    this.#lastKnown = status;
    return status;
  }

  #statusAfter(trap: DaglingError): DagStatus {
    const progress = {
      totalTaskCount: 0,
      succeededTaskCount: 0,
      runningTaskCount: 0,
      failedTaskCount: 0,
      killedTaskCount: 0,
      failedTaskAttemptCount: 0,
      killedTaskAttemptCount: 0,
      rejectedTaskAttemptCount: 0,
    };
    const known = {
      id: this.getDagIdentifierString(),
      run: 0,
      progress,
      vertexProgress: {},
      submitMs: 0,
      sla: [],
      ...this.#lastKnown,
    };
    if (known.isCompleted) return known as DagStatus;
    return {
      ...known,
      progress: { ...known.progress, runningTaskCount: 0 },
      state: "ERROR",
      isCompleted: true,
      source: "CACHE",
      diagnostics: [trap.message],
    };
  }

  #wait(
    options: StatusOptions,
    timeoutMs: number | undefined,
    movesClock: boolean,
  ): Promise<DagStatus> {
    return this.#driver.promise<DagStatus>(
      (resolve) => {
        const encoded = encodeOptions(options);
        this.#ask((client) =>
          client.wait(encoded, timeoutMs, movesClock, (status) =>
            resolve(this.#remember(plain(status))),
          ),
        );
      },
      (trap) => this.#statusAfter(trap),
    );
  }

  /** Tez's long poll: settles when the DAG ends or the time is up on the session clock. -1 has no limit. */
  awaitDAGStatus(options?: StatusOptions, timeoutMs = 0): Promise<DagStatus> {
    if (timeoutMs !== -1 && timeoutMs !== Number.POSITIVE_INFINITY)
      return this.#poll(options, timeoutMs);
    return this.#driver.deadlocks.trackWait(this.#wait(options, undefined, true));
  }

  async #poll(options: StatusOptions, timeoutMs: number): Promise<DagStatus> {
    if (typeof timeoutMs !== "number" || !(timeoutMs >= 0)) {
      throw new DaglingError(
        "BAD_INPUT",
        `Timeout must be >= -1, in milliseconds, not ${preview(timeoutMs)}`,
      );
    }
    if (timeoutMs === 0 && this.#driver.isStarved()) await this.#driver.nextTurn();
    return this.#wait(options, timeoutMs, true);
  }

  /** Resolves however the DAG ends. */
  waitForCompletion(options?: StatusOptions): Promise<DagStatus> {
    return this.#driver.deadlocks.trackWait(this.#wait(options, undefined, false));
  }

  /** The same, giving each of Tez's progress lines to `print`. */
  waitForCompletionWithStatusUpdates(
    options?: StatusOptions,
    print: (line: string) => void = console.log,
  ): Promise<DagStatus> {
    return this.#driver.deadlocks.trackWait(this.#printProgress(options, print));
  }

  async #printProgress(options: StatusOptions, print: (line: string) => void): Promise<DagStatus> {
    if (typeof print !== "function")
      throw new DaglingError("BAD_INPUT", `print must be a function, not ${preview(print)}`);
    const { runtime } = this.#driver;
    if (runtime.trap) return this.waitForCompletion(options);
    const printer = runtime.call((wasm) => new wasm.ProgressPrinter());
    try {
      const pollMs = runtime.call(() => printer.pollMs());
      for (let timeoutMs = 0; ; timeoutMs = pollMs) {
        const { isCompleted } = await this.#wait(undefined, timeoutMs, false);
        const lines = runtime.trap
          ? []
          : this.#ask((client) => printer.lines(client, encodeOptions(options)));
        for (const line of lines) print(line);
        if (isCompleted || lines.at(-1)?.startsWith("DAG completed"))
          return await this.#wait(options, 0, false);
      }
    } finally {
      if (!runtime.trap) runtime.call(() => printer.free());
    }
  }

  /** One array of emitted records for each task, copied afresh. An error unless the DAG succeeded. */
  getOutput<T = Untyped>(vertexName: string): T[][] {
    const name = String(vertexName);
    // The records are not in wasm, so a trap need not take them from a DAG that had succeeded.
    const { state, vertexProgress } = this.#lastKnown;
    const survives = this.#driver.runtime.trap && state === "SUCCEEDED";
    const tasks = survives ? vertexProgress?.[name]?.totalTaskCount : undefined;
    const taskCount = tasks ?? this.#ask((client) => client.committedTasks(name));
    if (this.#outputs.isEvicted)
      throw new DaglingError(
        "ILLEGAL_STATE",
        `the output of ${this.getDagIdentifierString()} was evicted under maxMemoryBytes while no client held it; keep the client that submitDAG returns`,
      );
    return this.#outputs.read(name, taskCount).map((rows) => this.#driver.asRows(rows as T[]));
  }

  #tell(verb: (client: Client) => void): void {
    this.#ask(verb);
    this.#driver.wake();
  }

  /** Does nothing to a DAG that has ended. */
  tryKillDAG(): void {
    if (!this.#driver.runtime.trap) this.#tell((client) => client.kill());
  }

  /** Running attempts finish, and none starts. It does nothing unless the DAG is running. */
  suspend(): void {
    this.#tell((client) => client.suspend());
  }

  resume(): void {
    this.#tell((client) => client.resume());
  }

  /** Runs a finished DAG again under the same id: all of it, unless `options` say otherwise. */
  rerun(options: Rerun = {}): void {
    const encoded = encodeSpec(options);
    this.#tell((client) => client.rerun(encoded));
    this.#lastKnown = { name: this.#lastKnown.name };
  }
}
