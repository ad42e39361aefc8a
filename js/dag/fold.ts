import { ColumnReader } from "../codec/reader.js";
import { encodeValues } from "../codec/writer.js";
import { DaglingError } from "../errors.js";
import type { Encoded } from "../generated/glue.js";

export type Combine = (a: unknown, b: unknown) => unknown;

/** What a combiner function has made of each key's values so far, by the key's number. */
export class Fold {
  readonly #folded: unknown[] = [];
  readonly #maxBytes: number;
  /** The engine cannot see these values, so this estimates them by the first one of each key. */
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  add(ids: Uint32Array, encoded: Encoded, combine: Combine): void {
    const folded = this.#folded;
    const known = folded.length;
    const values = new ColumnReader(encoded);
    for (let row = 0; row < ids.length; row++) {
      const id = ids[row] as number;
      folded[id] = id < folded.length ? combine(folded[id], values.get(row)) : values.get(row);
    }
    const [cells, heap] = encoded;
    this.#bytes += ((cells.length + heap.length) * (folded.length - known)) / ids.length;
    if (this.#bytes > this.#maxBytes) {
      const limit = `maxMemoryBytes (${this.#maxBytes} bytes)`;
      throw new DaglingError("OUT_OF_MEMORY", `the values that it holds are larger than ${limit}`);
    }
  }

  finish(): Encoded {
    return encodeValues(this.#folded, this.#maxBytes);
  }
}
