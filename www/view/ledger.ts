// Every attempt in a history, as the engine last reported it. The timeline and the charts need all
// of them in every frame, so they are asked for once, a few milliseconds at a time.
import type {
  AttemptState,
  AttemptStatus,
  ContainerEvent,
  DAGSummary,
  GraphEdge,
  History,
  Samples,
  StatusClient,
} from "dagling";
import { runsOf } from "../../js/trace.js";
import { AT_ONCE_MS } from "../ui/frames.js";

export const MOST_TASKS = 100_000;
/** While it is reading, what it has so far is drawn this often. */
const PUBLISH_MS = 250;

/** An attempt that started. Its texts are left in the engine, as collecting garbage costs frames. */
export interface Span
  extends Readonly<
    Pick<AttemptStatus, "state" | "container" | "slot" | "lostMs" | "reason" | "counters">
  > {
  readonly dag: string;
  readonly vertex: string;
  /** The vertex's place in its DAG. */
  readonly ordinal: number;
  readonly task: number;
  readonly attempt: number;
  readonly startMs: number;
  /** Infinity while it runs. */
  readonly endMs: number;
  readonly fetched: Samples["fetched"] | undefined;
  readonly hasSampledOutput: boolean;
}

export interface VertexSpans {
  /** The `taskStates` that it was read for. */
  readonly letters: string;
  /** By task. */
  readonly tasks: ReadonlyArray<readonly Span[] | undefined>;
}

export interface DagRun {
  readonly id: string;
  readonly name: string;
  readonly run: number;
  /** Infinity until it starts, and likewise `endMs`. */
  readonly startMs: number;
  readonly endMs: number;
  /** The edges into each vertex. */
  readonly inputs: ReadonlyMap<string, readonly GraphEdge[]>;
  readonly vertices: Map<string, VertexSpans>;
}

/** The engine dates each of an attempt's changes, so its state at `ms` is a matter of looking. */
export function stateAt({ startMs, endMs, lostMs, state }: Span, ms: number): AttemptState {
  if (ms < endMs) return ms < startMs ? "STARTING" : "RUNNING";
  return lostMs !== null && ms < lostMs ? "SUCCEEDED" : state;
}

/** The attempt whose output counts at `ms`. */
export function acceptedAt(spans: readonly Span[] | undefined, ms: number): Span | undefined {
  return spans?.findLast((span) => stateAt(span, ms) === "SUCCEEDED");
}

export class Ledger {
  readonly #history: History;
  readonly #spareMs: () => Promise<number>;
  readonly #changed: (error?: unknown) => void;
  readonly #runs = new Map<string, DagRun>();
  #wanted: readonly DAGSummary[] | undefined;
  #reading: Iterator<void> | undefined;
  #publishedAt = 0;
  /** How many it has read. */
  tasks = 0;
  /** Rises whenever there is more to draw. */
  version = 0;
  containers: readonly ContainerEvent[] = [];
  outages: ReturnType<History["getOutages"]> = [];

  /** `spareMs` resolves when it may read on, to how long for. */
  constructor(
    history: History,
    spareMs: () => Promise<number>,
    changed: (error?: unknown) => void,
  ) {
    this.#history = history;
    this.#spareMs = spareMs;
    this.#changed = changed;
  }

  get isReading(): boolean {
    return this.#reading !== undefined;
  }

  get isFull(): boolean {
    return this.tasks >= MOST_TASKS;
  }

  get runs(): DagRun[] {
    return [...this.#runs.values()];
  }

  find({ id, run }: Pick<DAGSummary, "id" | "run">): DagRun | undefined {
    return this.#runs.get(`${id} ${run}`);
  }

  /** Call it when the history has grown. `dags` are as they are at its end. */
  catchUp(dags: readonly DAGSummary[]): void {
    this.#wanted = dags;
    if (this.#reading) return;
    this.#reading = this.#read();
    this.#work(AT_ONCE_MS);
  }

  close(): void {
    this.#reading = undefined;
  }

  readonly #work = (sliceMs: number): void => {
    if (!this.#reading) return;
    try {
      const until = performance.now() + sliceMs;
      while (this.#reading && performance.now() < until)
        if (this.#reading.next().done) this.#reading = undefined;
      if (this.#reading) void this.#spareMs().then(this.#work);
      if (this.#reading && until < this.#publishedAt + PUBLISH_MS) return;
      this.#publishedAt = until;
      this.version++;
      this.#changed();
    } catch (error) {
      this.#reading = undefined;
      this.#changed(error);
    }
  };

  *#read(): Generator<void> {
    for (let dags = this.#wanted; dags; dags = this.#wanted) {
      this.#wanted = undefined;
      this.containers = this.#history.getContainerEvents();
      this.outages = this.#history.getOutages();
      for (const dag of dags) {
        if (Number.isFinite(this.find(dag)?.endMs)) continue;
        for (const { client } of runsOf(this.#history, dag.id).reverse())
          yield* this.#readRun(client);
      }
    }
  }

  *#readRun(client: StatusClient): Generator<void> {
    const { id, name, run, startMs = Infinity, endMs = Infinity } = client.getDAGStatus();
    const graph = client.getGraph();
    const vertices = this.find({ id, run })?.vertices ?? new Map<string, VertexSpans>();
    const inputs = new Map(graph.vertices.map(({ name }) => [name, [] as GraphEdge[]]));
    for (const edge of graph.edges) inputs.get(edge.to)?.push(edge);
    this.#runs.set(`${id} ${run}`, { id, name, run, startMs, endMs, inputs, vertices });
    yield;
    for (const [ordinal, { name: vertex, taskStates: letters }] of graph.vertices.entries()) {
      const known = vertices.get(vertex);
      const tasks = [...(known?.tasks ?? [])];
      for (let task = 0; task < letters.length; task++) {
        const unchanged = letters[task] === "S" && known?.letters[task] === "S";
        if (unchanged || "N-".includes(letters[task]) || (!tasks[task] && this.isFull)) continue;
        if (!tasks[task]) this.tasks++;
        tasks[task] = client.getTask(vertex, task).attempts.flatMap((status, attempt) => {
          const { startMs, endMs, state, container, slot, lostMs, reason, counters, samples } =
            status;
          if (startMs === null) return [];
          return {
            dag: id,
            vertex,
            ordinal,
            task,
            attempt,
            startMs,
            endMs: endMs ?? Infinity,
            state,
            container,
            slot,
            lostMs,
            reason,
            counters,
            fetched: samples?.fetched,
            hasSampledOutput: Boolean(samples?.output.length),
          };
        });
        yield;
      }
      vertices.set(vertex, { letters, tasks });
    }
  }
}
