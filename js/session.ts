import { DAGClient, DagLink } from "./client.js";
import { encodeSpec } from "./codec/writer.js";
import { HostedDag } from "./dag/host.js";
import { Outputs } from "./dag/outputs.js";
import type { DAG } from "./dag/types.js";
import { Driver } from "./driver.js";
import { DaglingError } from "./errors.js";
import type { Fault, FaultStatus } from "./faults.js";
import { type Files, toFiles } from "./files/files.js";
import type { FileContents } from "./files/memory.js";
import type {
  Client,
  DagList,
  DryRun,
  Engine,
  Metrics as EngineMetrics,
  SessionOptions as EngineOptions,
  ListOptions,
  Queue,
} from "./generated/glue.js";
import type { SavedRun } from "./history.js";
import { type Listener, Listeners } from "./listeners.js";
import { plain } from "./plain.js";
import { SparkContext } from "./rdd/context.js";
import { loadRuntime, type Runtime } from "./runtime.js";
import { createWeakCallback, createWeakDagHost } from "./weak.js";

export interface SessionOptions extends Omit<EngineOptions, "faults"> {
  faults?: readonly Fault[];
  /** Where RDDs read and save. The default is the disk in Node, and empty memory in a browser. */
  files?: Files | FileContents;
}

export interface Metrics extends EngineMetrics {
  /** Measured: the size of the wasm memory, which all sessions share and which never shrinks. */
  wasmMemoryBytes: number;
}

/** Hands out a session's history in parts, for `loadHistory` and then `append`. */
export interface HistoryFeed {
  /** What has happened since the last call; the first gives everything so far. */
  next(): SavedRun;
  close(): void;
}

interface KnownDag {
  link: DagLink;
  hosted: HostedDag | undefined;
  name: string;
  /** Weak, as a client keeps the DAG's output alive. */
  client?: WeakRef<DAGClient>;
}

/** An application master with its containers, its clock and its DAGs. */
export class Session {
  /** Where its RDDs read and save. */
  readonly files: Files;
  readonly #driver: Driver;
  #sparkContext: SparkContext | undefined;
  /** By DAG number, until the DAG is purged. */
  readonly #dags = new Map<number, KnownDag>();
  readonly #listeners = new Listeners();
  #hearsRoutine = false;
  /** What a closed session can still be asked. */
  #atClose: { metrics: EngineMetrics; faults: FaultStatus[] } | undefined;
  /** Lets each open feed take the rest of the history as the session closes. */
  readonly #feeds = new Set<(engine: Engine) => void>();

  /** @internal */
  constructor(runtime: Runtime, options: SessionOptions) {
    const { files, ...others } = Object(options) as SessionOptions;
    this.files = toFiles(files);
    const encoded = encodeSpec(Object.hasOwn(Object(options), "files") ? others : options);
    this.#driver = new Driver(runtime, encoded, (dag) => this.#release(dag));
  }

  /** Spark's RDD API. Each of its jobs is a DAG of this session. */
  get sparkContext(): SparkContext {
    this.#sparkContext ??= new SparkContext(this.#driver, this.files);
    return this.#sparkContext;
  }

  /** @internal For `dagling/testing`, which has no way of its own into the engine. */
  get driver(): Driver {
    return this.#driver;
  }

  #release(dag: number): void {
    this.#dags.get(dag)?.link.detach();
    this.#dags.delete(dag);
  }

  /** `hosted` is absent for the job of an RDD action, and for a DAG that is known already. */
  #adopt(handle: Client, hosted?: HostedDag, name = ""): DAGClient {
    const link = new DagLink(this.#driver.runtime, handle);
    const number = link.ask((client) => client.number());
    const dag = this.#dags.get(number) ?? { link, hosted, name };
    if (dag.link !== link) link.ask((client) => client.free());
    const outputs = dag.hosted?.outputs.getOutputs() ?? new Outputs();
    const client =
      dag.client?.deref() ?? new DAGClient(this.#driver, dag.link.ask, outputs, dag.name);
    this.#dags.set(number, { ...dag, client: new WeakRef(client) });
    return client;
  }

  /** Throws at once on a bad DAG, and runs no user code before it returns. */
  submitDAG(dag: DAG): DAGClient {
    const hosted = new HostedDag(this.#driver, dag);
    const handle = this.#classifyInvalidDag(hosted, () =>
      this.#driver.tell((engine) =>
        engine.submit(hosted.spec, hosted.problems, createWeakDagHost(hosted)),
      ),
    );
    return this.#adopt(handle, hosted, dag.name ?? "dag");
  }

  /** Calls `action`, and sets `isMalformed` on an `INVALID_DAG` error that it throws. */
  #classifyInvalidDag<T>({ spec, problems }: HostedDag, action: () => T): T {
    try {
      return action();
    } catch (error) {
      if (error instanceof DaglingError && error.code === "INVALID_DAG")
        error.isMalformed = this.#driver.ask((engine) => engine.isMalformed(spec, problems));
      throw error;
    }
  }

  /** Every problem with a DAG; none if it can be submitted. */
  validate(dag: DAG): string[] {
    try {
      const { spec, problems } = new HostedDag(this.#driver, dag);
      return this.#driver.ask((engine) => engine.validate(spec, problems));
    } catch (error) {
      if (error instanceof DaglingError && /BAD_INPUT|OUT_OF_MEMORY/.test(error.code))
        return [error.message];
      throw error;
    }
  }

  /** The plan, without calling user code. */
  dryRun(dag: DAG): DryRun {
    const hosted = new HostedDag(this.#driver, dag);
    return this.#classifyInvalidDag(hosted, () =>
      this.#driver.ask((engine) => engine.dryRun(hosted.spec, hosted.problems)),
    );
  }

  getDAGClient(id: string): DAGClient {
    return this.#adopt(this.#driver.ask((engine) => engine.client(String(id))));
  }

  /** Newest first, with Oozie's filter grammar and paging. */
  listDAGs(options: ListOptions = {}): DagList {
    const encoded = encodeSpec(options);
    return this.#driver.ask((engine) => engine.listDags(encoded));
  }

  /** Forgets the finished DAGs that ended at least this long ago, and returns how many. */
  purge(options: { olderThanMs?: number } = {}): number {
    const encoded = encodeSpec(options);
    return this.#driver.tell((engine) => engine.purge(encoded));
  }

  /** Milliseconds on the session clock. */
  now(): number {
    return this.#atClose?.metrics.nowMs ?? this.#driver.ask((engine) => engine.now());
  }

  /** Returns the function that unsubscribes. A listener may call the session; its errors are logged. */
  subscribe(listener: Listener): () => void {
    return this.listen(listener, true);
  }

  /** @internal Without `needsRoutine`, it may not hear of attempts that start or succeed. */
  listen(listener: Listener, needsRoutine: boolean): () => void {
    if (typeof listener !== "function")
      throw new DaglingError("BAD_INPUT", "subscribe takes a function");
    const listeners = this.#listeners;
    const isEnough = !listeners.isEmpty && (this.#hearsRoutine || !needsRoutine);
    this.#driver.ask(
      (engine) => isEnough || engine.listen(createWeakCallback(listeners.notify), needsRoutine),
    );
    if (!isEnough) this.#hearsRoutine = needsRoutine;
    const remove = listeners.add(listener);
    return () => {
      if (remove() && listeners.isEmpty && !this.#driver.closed && !this.#driver.runtime.trap)
        this.#driver.ask((engine) => engine.listen(undefined, false));
    };
  }

  /** Adds a fault to a running session. It throws if the fault can be seen to miss. */
  inject(fault: Fault): void {
    const encoded = encodeSpec(fault);
    this.#driver.tell((engine) => engine.inject(encoded));
  }

  /** Every fault that was declared or injected, and whether it struck. */
  getFaults(): FaultStatus[] {
    return (
      this.#atClose?.faults ?? (this.#driver.ask((engine) => engine.faults()) as FaultStatus[])
    );
  }

  getMetrics(): Metrics {
    const metrics = this.#atClose?.metrics ?? this.#driver.ask((engine) => engine.metrics());
    return { ...metrics, wasmMemoryBytes: this.#driver.runtime.memoryBytes };
  }

  /** The DAGs and attempts that are waiting, and why. */
  getQueue(): Queue {
    return this.#driver.ask((engine) => engine.queue());
  }

  /** The options in force, defaults included. */
  getConfig(): SessionOptions {
    return this.#driver.ask((engine) => engine.config()) as SessionOptions;
  }

  /** The history of every DAG that has not been purged, as JSON data. */
  exportHistory(): SavedRun {
    const feed = this.followHistory();
    try {
      return feed.next();
    } finally {
      feed.close();
    }
  }

  /** A feed that is open when the session closes can still be read once, for the rest. */
  followHistory(): HistoryFeed {
    const { runtime } = this.#driver;
    const cursor = this.#driver.ask(() => runtime.call((wasm) => new wasm.HistoryCursor()));
    let read = (): SavedRun =>
      plain(this.#driver.ask((engine) => engine.exportHistory(cursor))) as SavedRun;
    const close = (): void => {
      if (this.#feeds.delete(keepRest) && !runtime.trap) runtime.call(() => cursor.free());
      read = () => {
        throw new DaglingError("CLOSED", "the history feed is closed");
      };
    };
    const keepRest = (engine: Engine): void => {
      let rest = plain(engine.exportHistory(cursor)) as SavedRun;
      close();
      read = () => {
        const part = rest;
        rest = { ...rest, dags: [], containers: [] };
        return part;
      };
    };
    this.#feeds.add(keepRest);
    return { next: () => read(), close };
  }

  /** Kills what is unfinished and frees everything. Clients keep their final status and output. */
  close(): void {
    this.#driver.close((engine) => {
      engine.killAll();
      for (const keepRest of [...this.#feeds]) keepRest(engine);
      engine.close();
      this.#atClose = { metrics: engine.metrics(), faults: engine.faults() as FaultStatus[] };
    });
    this.#listeners.close();
  }
}

export async function createSession(options: SessionOptions = {}): Promise<Session> {
  return new Session(await loadRuntime(), options);
}
