import { decodeValues } from "../codec/reader.js";
import type { Encoded } from "../generated/glue.js";

/** What the tasks of a DAG's vertices have emitted. A client keeps it alive after the DAG is purged. */
export class Outputs {
  /** True if this is an empty replacement for records that were garbage-collected. */
  isEvicted = false;
  readonly #byVertex = new Map<string, Map<number, Encoded>>();

  set(vertex: string, task: number, records: Encoded | undefined): void {
    const tasks = this.#byVertex.get(vertex) ?? new Map<number, Encoded>();
    this.#byVertex.set(vertex, tasks);
    if (records) tasks.set(task, records);
    else tasks.delete(task);
  }

  read(vertex: string, tasks: number): unknown[][] {
    return Array.from({ length: tasks }, (_, task) => {
      const records = this.#byVertex.get(vertex)?.get(task);
      return records ? decodeValues(records) : [];
    });
  }
}

/** The session's reference to a DAG's outputs: strong until the engine evicts them, and then weak. */
export class OutputsReference {
  #reference: Outputs | WeakRef<Outputs> = new Outputs();

  getOutputs(): Outputs {
    if (this.#reference instanceof Outputs) return this.#reference;
    const outputs = this.#reference.deref() ?? Object.assign(new Outputs(), { isEvicted: true });
    this.#reference = new WeakRef(outputs);
    return outputs;
  }

  /** The engine retains outputs again when it reruns their DAG. */
  setRetained(isRetained: boolean): void {
    const outputs = this.getOutputs();
    if (isRetained) outputs.isEvicted = false;
    this.#reference = isRetained ? outputs : new WeakRef(outputs);
  }
}
