import type { Encoded } from "../generated/glue.js";
import { keepShape } from "../shapes.js";
import * as layout from "./layout.js";
import { setNamedProperties } from "./properties.js";
import { readShort, TextReader } from "./text.js";

/** Recent ASCII names of properties. */
const names = new Array<string | undefined>(256);

/** Decodes a column. Every call builds new objects, so no reader sees another's changes. */
export class ColumnReader {
  readonly rows: number;
  readonly #cells: Uint8Array;
  readonly #numbers: Float64Array;
  readonly #words: Int32Array;
  readonly #heap: Uint8Array;
  readonly #view: DataView;
  #texts: TextReader | undefined;
  #at = 0;

  constructor([cells, heap]: Encoded) {
    this.rows = cells.length >>> 3;
    this.#cells = cells;
    this.#numbers = new Float64Array(cells.buffer, cells.byteOffset, this.rows);
    this.#words = new Int32Array(cells.buffer, cells.byteOffset, this.rows * 2);
    this.#heap = heap;
    this.#view = new DataView(heap.buffer, heap.byteOffset, heap.length);
  }

  get(row: number): unknown {
    const number = this.#numbers[row] as number;
    return Number.isNaN(number) ? this.#boxed(row) : number;
  }

  slice(start = 0, end = this.rows): unknown[] {
    if (end - start === 1) return [this.get(start)];
    const values = new Array<unknown>(end - start);
    for (let row = start; row < end; row++) values[row - start] = this.get(row);
    return values;
  }

  /** The same, but plain numbers are left where they are. */
  column(start: number, end: number): layout.Values {
    const numbers = this.#numbers.subarray(start, end);
    return arePlain(numbers) ? numbers : this.slice(start, end);
  }

  #boxed(row: number): unknown {
    const low = this.#words[2 * row] as number;
    const high = this.#words[2 * row + 1] as number;
    if (high >= 0) return Number.NaN;
    const length = (high >> 16) & 7;
    if (length > layout.SHORT_TEXT_BYTES) {
      this.#at = low >>> 0;
      return this.#value();
    }
    if ((low & 0x8080_8080) !== 0 || (high & 0x8080) !== 0)
      return readShort(this.#cells, row * 8, row * 8 + length);
    return shortAscii(low, high, length);
  }

  #value(): unknown {
    const at = this.#at;
    const tag = this.#heap[at] as number;
    if (tag === layout.NUMBER) {
      this.#at = at + 9;
      return this.#view.getFloat64(at + 1, true);
    }
    if (tag < layout.NUMBER) {
      this.#at = at + 1;
      return tag === layout.NULL
        ? null
        : tag === layout.UNDEFINED
          ? undefined
          : tag === layout.TRUE;
    }
    const start = at + layout.HEADER_BYTES;
    const end = start + this.#view.getUint32(at + 1, true);
    this.#at = start;
    if (tag === layout.ARRAY) return this.#items(end);
    if (tag === layout.OBJECT) return this.#object(end);
    const value = tag === layout.TEXT ? this.#text(start, end) : this.#rare(tag, start, end);
    this.#at = end;
    return value;
  }

  #text(start: number, end: number): string {
    this.#texts ??= new TextReader(this.#heap, this.#view);
    return this.#texts.read(start, end);
  }

  /** Setting a property costs far less if its name is the very string that was used before. */
  #name(): string {
    const heap = this.#heap;
    const start = this.#at + layout.HEADER_BYTES;
    const length = this.#view.getUint32(start - 4, true);
    this.#at = start + length;
    const slot =
      (length + 7 * (heap[start] as number) + (heap[start + length - 1] as number)) & 255;
    const known = names[slot];
    let same = 0;
    if (known?.length === length) {
      while (same < length && known.charCodeAt(same) === heap[start + same]) same++;
      if (same === length) return known;
    }
    const name = this.#text(start, start + length);
    if (name.length === length && length < 64) names[slot] = name;
    return name;
  }

  /** Pairs and triples are built as literals, as an array that is pushed to takes spare room. */
  #items(end: number): unknown[] {
    if (this.#at === end) return [];
    const first = this.#value();
    if (this.#at === end) return [first];
    const second = this.#value();
    if (this.#at === end) return [first, second];
    const items = [first, second, this.#value()];
    while (this.#at < end) items.push(this.#value());
    return items;
  }

  #object(end: number): object {
    const object: Record<string, unknown> = {};
    while (this.#at < end) {
      const name = this.#name();
      const value = this.#value();
      if (name === "__proto__")
        Object.defineProperty(object, name, {
          value,
          writable: true,
          enumerable: true,
          configurable: true,
        });
      else object[name] = value;
    }
    return object;
  }

  #rare(tag: number, start: number, end: number): unknown {
    if (tag === layout.BIGINT) return BigInt(this.#text(start, end));
    if (tag === layout.BYTES) return this.#heap.slice(start, end);
    if (tag === layout.TYPED_ARRAY) {
      if (this.#heap[start] === layout.NODE_BUFFER)
        return toNodeBuffer(this.#heap.slice(start + 1, end));
      const type = layout.TYPED_ARRAYS[this.#heap[start] as number] as new (
        buffer: ArrayBuffer,
      ) => unknown;
      return new type(this.#heap.slice(start + 1, end).buffer);
    }
    const items = this.#items(end);
    if (tag === layout.DATE) return new Date(items[0] as number);
    if (tag === layout.ARRAY_WITH_PROPERTIES)
      return setNamedProperties(items[0] as unknown[], items[1] as object);
    if (tag === layout.SET) return new Set(items);
    const map = new Map<unknown, unknown>();
    for (let index = 0; index < items.length; index += 2) map.set(items[index], items[index + 1]);
    return map;
  }
}

/** In a browser, a bundled `Buffer` class may not be global. */
function toNodeBuffer(bytes: Uint8Array): Uint8Array {
  const { Buffer } = globalThis as { Buffer?: { from(buffer: ArrayBufferLike): Uint8Array } };
  return Buffer?.from(bytes.buffer) ?? bytes;
}

function arePlain(numbers: Float64Array): boolean {
  for (let row = 0; row < numbers.length; row++)
    if (!layout.isPlainNumber(numbers[row])) return false;
  return true;
}

function shortAscii(low: number, high: number, length: number): string {
  const a = low & 0xff;
  const b = (low >> 8) & 0xff;
  const c = (low >> 16) & 0xff;
  const d = low >> 24;
  switch (length) {
    case 0:
      return "";
    case 1:
      return String.fromCharCode(a);
    case 2:
      return String.fromCharCode(a, b);
    case 3:
      return String.fromCharCode(a, b, c);
    case 4:
      return String.fromCharCode(a, b, c, d);
    case 5:
      return String.fromCharCode(a, b, c, d, high & 0xff);
    default:
      return String.fromCharCode(a, b, c, d, high & 0xff, (high >> 8) & 0xff);
  }
}

export function decodeValues(encoded: Encoded): unknown[] {
  return new ColumnReader(encoded).slice();
}

keepShape(new ColumnReader([new Uint8Array(0), new Uint8Array(0)]));
