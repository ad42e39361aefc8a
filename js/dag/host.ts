import { currentWork, HostedWork } from "../attempt.js";
import { ColumnReader } from "../codec/reader.js";
import { checkSize, encodeSpec, encodeValues, isPlainObject } from "../codec/writer.js";
import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import { failingCleanly, preview } from "../failure.js";
import type { DagHost, Encoded, HostCombiner } from "../generated/glue.js";
import { Context, ProcessorAttempt } from "./context.js";
import { type Combine, Fold } from "./fold.js";
import { OutputsReference } from "./outputs.js";
import type { DAG, Edge, TaskContext, Vertex } from "./types.js";

/** Holds a DAG's functions as they were at submission, and calls them when the engine asks. */
export class HostedDag implements DagHost {
  readonly outputs = new OutputsReference();
  /** The DAG without its sources, for the engine to check. */
  readonly spec: Encoded;
  /** Those found in sources; the engine finds the rest. */
  readonly problems: string[] = [];
  readonly #driver: Driver;
  readonly #vertices: Vertex[];
  readonly #edges: Edge[];
  readonly #sources = new Map<number, Encoded | Uint8Array>();
  #sourceBytes = 0;

  constructor(driver: Driver, dag: DAG) {
    this.#driver = driver;
    this.#vertices = copyEach(dag?.vertices);
    this.#edges = copyEach(dag?.edges);
    for (const [index, vertex] of this.#vertices.entries()) {
      if (isPlainObject(vertex) && vertex.source)
        vertex.source = this.#takeSource(index, vertex as Vertex);
    }
    const vertices = Array.isArray(dag?.vertices) ? this.#vertices : dag?.vertices;
    const edges = Array.isArray(dag?.edges) ? this.#edges : dag?.edges;
    this.spec = encodeSpec(isPlainObject(dag) ? { ...dag, vertices, edges } : dag);
  }

  /**
   * Leaves a tiny source of the same form in its place, which is empty only if that was. One of no
   * known form is left to be refused.
   */
  #takeSource(index: number, { name, source }: Vertex): NonNullable<Vertex["source"]> {
    const isList = Array.isArray(source);
    let text = "";
    try {
      const taken = isList ? encodeValues(source, this.#driver.maxBytes) : this.#takeText(source);
      if (!taken) return source as { text: string };
      // A byte order mark alone is no text.
      if (taken instanceof Uint8Array) text = new TextDecoder().decode(taken.subarray(0, 4));
      else this.#count(taken[0].length + taken[1].length);
      this.#sources.set(index, taken);
    } catch (error) {
      if (!(error instanceof DaglingError)) throw error;
      const problem = `vertex ${preview(name)}: source: ${error.message}`;
      if (error.code === "OUT_OF_MEMORY") throw new DaglingError(error.code, problem);
      this.problems.push(problem);
    }
    return isList ? source.slice(0, 1).fill("") : { ...source, text };
  }

  #takeText(source: unknown): Uint8Array | undefined {
    const { text } = source as { text: unknown };
    if (typeof text === "string") {
      this.#count(text.length);
      return new TextEncoder().encode(text);
    }
    const view = text instanceof ArrayBuffer ? new Uint8Array(text) : text;
    if (!ArrayBuffer.isView(view)) return undefined;
    this.#count(view.byteLength);
    return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  }

  /** The engine would refuse them too, but only once all had been copied. */
  #count(bytes: number): void {
    this.#sourceBytes += bytes;
    checkSize(this.#sourceBytes, this.#driver.maxBytes);
  }

  source(vertex: number): Encoded | Uint8Array {
    const source = this.#sources.get(vertex) as Encoded | Uint8Array;
    this.#sources.delete(vertex);
    return source;
  }

  run(index: number, handle: number, task: number, attempt: number, parallelism: number): void {
    const vertex = this.#vertices[index] as Vertex & { processor(ctx: TaskContext): unknown };
    const work = new ProcessorAttempt(this.#driver, handle);
    work.run(() =>
      rejectGenerator(vertex.processor(new Context(work, vertex.name, task, attempt, parallelism))),
    );
  }

  commit(index: number, handle: number, tasks: number): void {
    const vertex = this.#vertices[index] as Vertex;
    const work = new HostedWork(this.#driver, handle);
    currentWork.run(work, () =>
      work.run(() => vertex.commit?.(this.outputs.getOutputs().read(vertex.name, tasks))),
    );
  }

  accept(index: number, task: number, records: Encoded | undefined): void {
    this.outputs.getOutputs().set((this.#vertices[index] as Vertex).name, task, records);
  }

  hasOutput(): boolean {
    return !this.outputs.getOutputs().isEvicted;
  }

  setOutputRetained(isRetained: boolean): void {
    this.outputs.setRetained(isRetained);
  }

  #onEdge<T>(index: number, what: string, code: (edge: Required<Edge>) => T): T {
    const edge = this.#edges[index] as Required<Edge>;
    return failingCleanly(`The ${what} of edge "${edge.from}" -> "${edge.to}" failed: `, () =>
      code(edge),
    );
  }

  combiner(index: number): HostCombiner {
    const fold = new Fold(this.#driver.maxBytes);
    return {
      add: (ids, values) =>
        this.#onEdge(index, "combiner", (edge) => fold.add(ids, values, edge.combine as Combine)),
      finish: () => this.#onEdge(index, "combiner", () => fold.finish()),
    };
  }

  partition(index: number, keys: Encoded, partitions: number): Uint32Array {
    return this.#onEdge(index, "partitioner", (edge) =>
      placeKeys(keys, partitions, edge.partitioner),
    );
  }

  route(index: number, consumer: number): Uint32Array {
    return this.#onEdge(index, "route", (edge) => {
      const routed = edge.route(consumer);
      const partitions = typeof routed?.[Symbol.iterator] === "function" ? [...routed] : undefined;
      if (partitions?.every((partition) => isIndex(partition, edge.partitions)))
        return Uint32Array.from(partitions);
      throw new DaglingError(
        "BAD_INPUT",
        `route(${consumer}) gave ${preview(routed)}; it must list partitions from 0 to ${edge.partitions - 1}`,
      );
    });
  }
}

function copyEach<T>(parts: readonly T[] | undefined): T[] {
  // A longer list is far past the limits, and its start is enough to be refused.
  return Array.isArray(parts)
    ? Array.from(parts.slice(0, 2 ** 18), (part) =>
        isPlainObject(part) ? ({ ...part } as T) : part,
      )
    : [];
}

function isIndex(value: number, count: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < count;
}

/** Calls a user's partitioner on each key of a column. */
export function placeKeys(
  encoded: Encoded,
  partitions: number,
  partitioner: (key: unknown, partitions: number) => number,
): Uint32Array {
  const keys = new ColumnReader(encoded);
  const placed = new Uint32Array(keys.rows);
  for (let row = 0; row < keys.rows; row++) {
    const partition = partitioner(keys.get(row), partitions);
    if (!isIndex(partition, partitions)) {
      throw new DaglingError(
        "BAD_INPUT",
        `the partitioner gave ${preview(partition)} for key ${preview(keys.get(row))}; it must give a whole number from 0 to ${partitions - 1}`,
      );
    }
    placed[row] = partition;
  }
  return placed;
}

/** A generator function would succeed without running a line. */
function rejectGenerator(result: unknown): unknown {
  const kind = (result as { [Symbol.toStringTag]?: unknown } | null | undefined)?.[
    Symbol.toStringTag
  ];
  if (kind !== "Generator" && kind !== "AsyncGenerator") return result;
  throw new DaglingError(
    "FATAL",
    "a processor cannot be a generator; use ctx.emit in place of yield",
  );
}
