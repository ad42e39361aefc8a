import type { HostedWork } from "../attempt.js";
import { ColumnReader } from "../codec/reader.js";

type Pair = [unknown, unknown];

/** One input of an attempt. It can be read more than once, and counts how far it has been read. */
export class Input implements Iterable<Pair> {
  taken = 0;
  readonly #work: HostedWork;
  readonly #index: number;
  readonly #groups: { keys: ColumnReader; values: ColumnReader; ends: Uint32Array } | undefined;
  /** Kept because nested loops read a small input again and again. */
  #firstBatch: [ColumnReader, ColumnReader] | undefined;

  constructor(work: HostedWork, from: string) {
    this.#work = work;
    this.#index = work.call((wasm, handle) => wasm.findInput(handle, from));
    const groups = work.call((wasm, handle) => wasm.readGroups(handle, this.#index));
    this.#groups = groups && {
      keys: new ColumnReader(groups[0]),
      values: new ColumnReader(groups[1]),
      ends: groups[2],
    };
  }

  [Symbol.iterator](): IterableIterator<Pair> {
    return this.#groups ? this.#readGroups(this.#groups) : this.#readPairs();
  }

  report(): void {
    this.#work.call((wasm, handle) => wasm.reachInInput(handle, this.#index, this.taken));
  }

  *#readGroups({
    keys,
    values,
    ends,
  }: {
    keys: ColumnReader;
    values: ColumnReader;
    ends: Uint32Array;
  }): Generator<Pair> {
    for (let group = 0, start = 0; group < keys.rows; group++) {
      const end = ends[group] as number;
      if (group === this.taken) this.taken++;
      yield [keys.get(group), values.slice(start, end)];
      start = end;
    }
  }

  *#readPairs(): Generator<Pair> {
    this.#firstBatch ??= this.#batch(0);
    let position = 0;
    for (
      let [keys, values] = this.#firstBatch;
      keys.rows > 0;
      [keys, values] = this.#batch(position)
    ) {
      for (let row = 0; row < keys.rows; row++) {
        if (position++ === this.taken) this.taken++;
        yield [keys.get(row), values.get(row)];
      }
      if (position === this.#rows) return;
    }
    this.#rows = position;
  }

  /** Known once the input has been read to its end. */
  #rows = -1;

  #batch(start: number): [ColumnReader, ColumnReader] {
    const [keys, values] = this.#work.call((wasm, handle) =>
      wasm.readPairs(handle, this.#index, start),
    );
    return [new ColumnReader(keys), new ColumnReader(values)];
  }
}
