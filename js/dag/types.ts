import type { AutoParallelism, Combine, Movement, Sla } from "../generated/glue.js";

/** Equal by type and value: `1`, `1n` and `"1"` differ, `0` and `-0` do not, and NaN equals itself. */
export type Key =
  null | boolean | number | bigint | string | readonly Key[] | { readonly [name: string]: Key };

/** A record that only the job's author knows the type of. Name it in a type argument to have it checked. */
// biome-ignore lint/suspicious/noExplicitAny: records are untyped unless the caller says otherwise
export type Untyped = any;

export interface DAG {
  name?: string;
  vertices: readonly Vertex[];
  edges?: readonly Edge[];
  groups?: readonly VertexGroup[];
  /** For every vertex that names none. Only vertices of one group share containers. */
  containerGroup?: string;
  sla?: Sla;
  /** The DAG is suspended just before each of these vertices starts its first task. */
  breakpoints?: readonly string[];
}

export interface Vertex {
  name: string;
  /** Omitted: taken from a one-to-one producer. */
  parallelism?: number;
  /** Records, or the lines of a text, sliced evenly over the tasks. */
  source?: readonly unknown[] | { text: string | Uint8Array };
  /** Omitted: the tasks do nothing. */
  processor?: ((ctx: TaskContext) => unknown) | Builtin;
  /** Called once with each task's emitted records, after every vertex has succeeded. */
  commit?: (partitions: Untyped[][]) => unknown;
  containerGroup?: string;
  /** The vertex succeeds although up to this share of its tasks fail. */
  maxFailedPercent?: number;
  /** Runs fewer tasks if the scatter-gather input turns out small. */
  autoParallelism?: boolean | AutoParallelism;
}

export type Builtin =
  { builtin: "tokenize" | "sum" | "swap" | "identity" } | { builtin: "sleep"; ms: number };

export interface Edge {
  /** A vertex or a group. */
  from: string;
  to: string;
  movement: Movement;
  /** The consumer reads `[key, values]` in key order, and not `[key, value]`. */
  ordered?: boolean;
  combine?: Combine | ((a: Untyped, b: Untyped) => unknown);
  /** Omitted: Tez's hash. */
  partitioner?: (key: Untyped, partitions: number) => number;
  /** For a custom edge: how many partitions each producer writes. */
  partitions?: number;
  /** For a custom edge: the partitions that a consumer reads from every producer. */
  route?: (consumerIndex: number) => Iterable<number>;
}

/** A union of vertices, which can be an edge's `from`. */
export interface VertexGroup {
  name: string;
  members: readonly string[];
}

/** What a processor works with. Its functions can be taken apart from it. */
export interface TaskContext {
  readonly vertexName: string;
  readonly taskIndex: number;
  /** From 0. */
  readonly attempt: number;
  readonly parallelism: number;
  /** This attempt's own copy of its slice of the source. */
  readonly source: Untyped[];
  /** Aborted when the attempt is killed or times out. */
  readonly signal: AbortSignal;
  /** `[key, value]` pairs; on an ordered edge, `[key, values]` in key order. */
  input<K = Untyped, V = Untyped>(from: string): Iterable<[K, V]>;
  output(to: string): Output;
  /** Adds a record to the vertex's own output. */
  emit(record: unknown): void;
  counter(group: string, name: string): Counter;
  log(text: unknown): void;
  /** Waits on the session clock, and takes no real time. It rejects if the attempt is aborted. */
  sleep(ms: number): Promise<void>;
  /** From 0 up to 1, in a sequence that is the same on every attempt of the task. */
  random(): number;
}

export interface Output {
  /** Copies the pair as it is now. */
  write(key: Key, value?: unknown): void;
}

export interface Counter {
  increment(amount?: number): void;
}
