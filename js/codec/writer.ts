import { DaglingError } from "../errors.js";
import type { Encoded } from "../generated/glue.js";
import { keepShape } from "../shapes.js";
import * as layout from "./layout.js";
import {
  findSymbolKey,
  getNamedProperties,
  hasNamedProperties,
  isRegexMatch,
  PROPERTY_SAMPLE_COUNT,
} from "./properties.js";
import { writeAscii, writeText } from "./text.js";

/** Keys take one spelling and fewer types. A spec takes anything, for Rust to judge. */
export type Mode = "key" | "value" | "spec";

const ALLOWED = {
  key: "keys are null, booleans, numbers, bigints, strings, and arrays or plain objects of those",
  value: "values are primitives, arrays, plain objects, Date, Map, Set and typed arrays",
  spec: "",
};

/** Thrown inside a value; each level that it leaves adds to the path. */
class Refusal {
  path = "";
  constructor(readonly found: string) {}
}

const TOO_DEEP = new Refusal(
  `a value that is cyclic, or nested more than ${layout.MAX_DEPTH} deep`,
);
/** More than any column has, and still a small integer to V8. */
const MAX_SAMPLE_COUNT = 2 ** 30 - 1;
const NO_BYTES = new Uint8Array(0);
const NO_VIEW = new DataView(NO_BYTES.buffer);

const ROOM_FOR_HEADER = " ".repeat(layout.HEADER_BYTES);
/** Keeps a joined string in the young generation's ordinary pages. */
const MOST_JOINED = 1 << 15;
/** The mean length from which joining costs less than a loop over each string. */
const WORTH_JOINING = 12;
/** The positions of the strings that do not fit a cell. */
const long = new Uint32Array(1024);

/** Encodes values into a column, each as it is at that moment. */
export class ColumnWriter {
  rows = 0;
  #numbers: Float64Array;
  #words: Uint32Array;
  #heap = NO_BYTES;
  #view = NO_VIEW;
  #used = 0;
  /** A getter on the value being written could write to the same column. */
  #busy = false;
  /** After text that is not ASCII, more is likely. */
  #meetsAscii = true;
  /** How many more arrays and objects of this batch are searched for unusual properties. */
  #samplesLeft = PROPERTY_SAMPLE_COUNT;
  readonly #mode: Mode;
  readonly #isKey: boolean;
  readonly #maxBytes: number;

  constructor(mode: Mode, maxBytes: number, capacity = 16) {
    this.#mode = mode;
    this.#isKey = mode === "key";
    this.#maxBytes = maxBytes;
    this.#numbers = new Float64Array(Math.max(capacity, 1));
    this.#words = new Uint32Array(this.#numbers.buffer);
  }

  /** Whether it holds a batch worth sending. */
  get isFull(): boolean {
    return this.rows >= layout.BATCH_ROWS || this.#used > 1 << 18;
  }

  /** On an error, the column is left as it was. */
  push(value: unknown): void {
    const row = this.rows;
    if (row === this.#numbers.length || this.#busy) this.#makeRoomForRow();
    if (typeof value === "number" && !Number.isNaN(value)) {
      // Adding zero turns -0 into 0, as they are one key.
      this.#numbers[row] = this.#isKey ? value + 0 : value;
    } else if (typeof value === "string") {
      if (value.length > layout.SHORT_TEXT_BYTES || packShort(value, this.#words, row))
        this.#setLongText(row, value);
    } else {
      this.#setOther(row, value);
    }
    this.rows = row + 1;
  }

  /** Appends a column of the SDK's own, which if it is typed is copied whole. */
  append(values: layout.Values): this {
    if (Array.isArray(values)) return this.pushAll(values);
    while (this.rows + values.length > this.#numbers.length) this.#makeRoomForRow();
    this.#numbers.set(values, this.rows);
    this.rows += values.length;
    return this;
  }

  pushAll(values: ArrayLike<unknown>): this {
    while (this.rows + values.length > this.#numbers.length || this.#busy) this.#makeRoomForRow();
    let index = copyPlainNumbers(values, this.#numbers, this.rows);
    this.rows += index;
    while (typeof values[index] === "string") index = this.#pushTexts(values, index);
    for (; index < values.length; index++) this.push(values[index]);
    return this;
  }

  /** Pushes a run of strings, and returns where it stopped. */
  #pushTexts(values: ArrayLike<unknown>, start: number): number {
    const words = this.#words;
    const offset = this.rows - start;
    const end = Math.min(values.length, start + long.length);
    let count = 0;
    let units = 0;
    let index = start;
    // Whether a word is short is a coin toss to a branch predictor, so this loop does not ask.
    for (; index < end && units < MOST_JOINED; index++) {
      const text = values[index];
      if (typeof text !== "string") break;
      long[count] = index;
      count += packShort(text, words, offset + index);
      units += text.length;
    }
    // One call to the platform writes many long strings, with room for their headers between them.
    let areWritten = this.#meetsAscii && units > WORTH_JOINING * (index - start);
    if (areWritten) {
      const texts = [""];
      for (let at = 0; at < count; at++) texts.push(values[long[at] as number] as string);
      this.#reserve(units + layout.HEADER_BYTES * count);
      areWritten = writeAscii(texts.join(ROOM_FOR_HEADER), this.#heap, this.#used);
      this.#meetsAscii = areWritten;
    }
    for (let at = 0; at < count; at++) {
      const index = long[at] as number;
      this.#setLongText(offset + index, values[index] as string, areWritten);
    }
    this.rows = offset + index;
    return index;
  }

  /** Empties the column. What it returns is valid until the next push. */
  take(): Encoded {
    const taken: Encoded = [
      new Uint8Array(this.#numbers.buffer, 0, this.rows * 8),
      this.#heap.subarray(0, this.#used),
    ];
    this.rows = 0;
    this.#used = 0;
    this.#samplesLeft = Math.max(this.#samplesLeft, PROPERTY_SAMPLE_COUNT);
    return taken;
  }

  #makeRoomForRow(): void {
    if (this.#busy)
      throw new DaglingError("ILLEGAL_STATE", "a getter of the record being written cannot write");
    checkSize(this.rows * 8, this.#maxBytes);
    const words = new Uint32Array(this.#words.length * 4);
    words.set(this.#words);
    this.#words = words;
    this.#numbers = new Float64Array(words.buffer);
  }

  #setCell(row: number, low: number, high: number): void {
    this.#words[2 * row] = low;
    this.#words[2 * row + 1] = high;
  }

  #setLongText(row: number, text: string, isWritten = false): void {
    const start = this.#used;
    const payload = this.#open(layout.TEXT, isWritten ? 0 : text.length * 3);
    this.#used = isWritten ? payload + text.length : writeText(text, this.#heap, payload);
    this.#close(payload);
    const bytes = this.#used - payload;
    if (bytes > layout.SHORT_TEXT_BYTES) {
      this.#setCell(row, start, layout.IN_HEAP);
      return;
    }
    // Equal keys must be equal cells, so whatever fits in a cell goes there.
    this.#setCell(row, 0, layout.SHORT_TEXT | (bytes << 16));
    new Uint8Array(this.#words.buffer).set(
      this.#heap.subarray(this.#used - bytes, this.#used),
      row * 8,
    );
    this.#used = start;
  }

  #setOther(row: number, value: unknown): void {
    if (typeof value === "number") {
      this.#setCell(row, 0, layout.NAN_HIGH_WORD);
      return;
    }
    const start = this.#used;
    this.#busy = true;
    try {
      this.#value(value, 0);
    } catch (error) {
      this.#used = start;
      throw error instanceof Refusal ? this.#explain(error) : error;
    } finally {
      this.#busy = false;
    }
    this.#setCell(row, start, layout.IN_HEAP);
  }

  #explain(refusal: Refusal): DaglingError {
    const what = this.#mode === "spec" ? "argument" : this.#mode;
    const place = refusal.path === "" ? "is" : `holds, at ${refusal.path},`;
    const rule =
      refusal === TOO_DEEP ? "" : `, which cannot cross between tasks; ${ALLOWED[this.#mode]}`;
    return new DaglingError("BAD_INPUT", `the ${what} ${place} ${refusal.found}${rule}`);
  }

  #reserve(bytes: number): void {
    if (this.#used + bytes > this.#heap.length) this.#growHeap(this.#used + bytes);
  }

  #growHeap(needed: number): void {
    checkSize(Math.max(this.#used, needed / 3), this.#maxBytes);
    const heap = new Uint8Array(Math.max(needed, this.#heap.length * 2, 256));
    heap.set(this.#heap.subarray(0, this.#used));
    this.#heap = heap;
    this.#view = new DataView(heap.buffer);
  }

  #tag(tag: number): void {
    this.#reserve(1);
    this.#heap[this.#used++] = tag;
  }

  /** Starts a value whose length `#close` fills in. */
  #open(tag: number, payloadBytes = 0): number {
    this.#reserve(layout.HEADER_BYTES + payloadBytes);
    this.#heap[this.#used] = tag;
    this.#used += layout.HEADER_BYTES;
    return this.#used;
  }

  #close(start: number): void {
    this.#view.setUint32(start - 4, this.#used - start, true);
  }

  #text(tag: number, text: string): void {
    const start = this.#open(tag, text.length * 3);
    this.#used = writeText(text, this.#heap, start);
    this.#close(start);
  }

  #number(value: number): void {
    this.#reserve(9);
    const at = this.#used;
    this.#heap[at] = layout.NUMBER;
    if (Number.isNaN(value)) {
      this.#view.setUint32(at + 1, 0, true);
      this.#view.setUint32(at + 5, layout.NAN_HIGH_WORD, true);
    } else {
      this.#view.setFloat64(at + 1, this.#isKey ? value + 0 : value, true);
    }
    this.#used = at + 9;
  }

  #value(value: unknown, depth: number): void {
    if (typeof value === "number") this.#number(value);
    else if (typeof value === "string") this.#text(layout.TEXT, value);
    else if (Array.isArray(value)) this.#array(value, depth);
    else if (value === null) this.#tag(layout.NULL);
    else if (typeof value === "object") this.#object(value, depth);
    else if (typeof value === "boolean") this.#tag(value ? layout.TRUE : layout.FALSE);
    else if (typeof value === "bigint") this.#text(layout.BIGINT, value.toString());
    else if (value === undefined && !this.#isKey) this.#tag(layout.UNDEFINED);
    else this.#refuse(value);
  }

  #array(array: unknown[], depth: number): void {
    const hasProperties = isRegexMatch(array) || (this.#samplesLeft > 0 && this.#sample(array));
    if (!hasProperties || this.#mode === "spec") this.#items(layout.ARRAY, array, depth);
    else if (this.#isKey) throw new Refusal("a regex match or another array with named properties");
    else this.#items(layout.ARRAY_WITH_PROPERTIES, [[...array], getNamedProperties(array)], depth);
  }

  /** Rejects a symbol key. Returns whether `value` is an array with named properties. */
  #sample(value: object): boolean {
    this.#samplesLeft--;
    const symbol = this.#mode === "spec" ? undefined : findSymbolKey(value);
    if (symbol) throw new Refusal(`an object with the key ${String(symbol)}`);
    if (!Array.isArray(value) || !hasNamedProperties(value)) return false;
    // Other records are likely to have them too.
    this.#samplesLeft = MAX_SAMPLE_COUNT;
    return true;
  }

  #items(tag: number, items: readonly unknown[], depth: number): void {
    if (depth === layout.MAX_DEPTH) throw TOO_DEEP;
    const start = this.#open(tag);
    let index = 0;
    try {
      for (; index < items.length; index++) this.#value(items[index], depth + 1);
    } catch (error) {
      throw within(error, `[${index}]`);
    }
    this.#close(start);
  }

  #object(value: object, depth: number): void {
    if (!isPlainObject(value)) {
      this.#instance(value, depth);
      return;
    }
    if (depth === layout.MAX_DEPTH) throw TOO_DEEP;
    if (this.#samplesLeft > 0) this.#sample(value);
    const start = this.#open(layout.OBJECT);
    let name = "";
    try {
      if (this.#isKey) {
        for (name of Object.keys(value).sort()) this.#entry(name, value[name], depth);
      } else {
        // Engines read a property far faster in this form of loop.
        for (name in value) if (hasOwn.call(value, name)) this.#entry(name, value[name], depth);
      }
    } catch (error) {
      throw within(error, `.${name}`);
    }
    this.#close(start);
  }

  #entry(name: string, value: unknown, depth: number): void {
    this.#text(layout.TEXT, name);
    this.#value(value, depth + 1);
  }

  /** Goes by the constructor's name: a subclass would not come back as itself, and other realms count. */
  #instance(value: object, depth: number): void {
    const kind = this.#mode === "value" ? value.constructor?.name : undefined;
    const typed =
      kind === "Buffer"
        ? layout.NODE_BUFFER
        : layout.TYPED_ARRAYS.findIndex((type) => type.name === kind);
    const is = (type: string): boolean =>
      kind === type && Object.prototype.toString.call(value) === `[object ${type}]`;
    if (is("Date")) this.#items(layout.DATE, [(value as Date).getTime()], depth);
    else if (is("Map"))
      this.#items(layout.MAP, [...(value as Map<unknown, unknown>)].flat(), depth);
    else if (is("Set")) this.#items(layout.SET, [...(value as Set<unknown>)], depth);
    else if (ArrayBuffer.isView(value) && (kind === "Uint8Array" || typed >= 0))
      this.#bytes(value, typed);
    else this.#refuse(value);
  }

  #bytes(value: ArrayBufferView, typed: number): void {
    const start = this.#open(typed < 0 ? layout.BYTES : layout.TYPED_ARRAY, value.byteLength + 1);
    if (typed >= 0) this.#heap[this.#used++] = typed;
    this.#heap.set(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), this.#used);
    this.#used += value.byteLength;
    this.#close(start);
  }

  #refuse(value: unknown): void {
    const found = kindOf(value);
    if (this.#mode !== "spec") throw new Refusal(found);
    this.#text(typeof value === "function" ? layout.FUNCTION : layout.OTHER, found);
  }
}

export function checkSize(bytes: number, maxBytes: number): void {
  if (bytes > maxBytes)
    throw new DaglingError(
      "OUT_OF_MEMORY",
      `the data is larger than maxMemoryBytes (${maxBytes} bytes)`,
    );
}

const hasOwn = Object.prototype.hasOwnProperty;

/** Puts a short ASCII string in its cell and gives 0; for any other, gives 1. */
function packShort(text: string, words: Uint32Array, row: number): number {
  const length = text.length;
  let low = 0;
  let high = 0;
  let bits = 0;
  if (length > 0) {
    const a = text.charCodeAt(0);
    const b = unitOrZero(text, 1);
    const c = unitOrZero(text, 2);
    const d = unitOrZero(text, 3);
    const e = unitOrZero(text, 4);
    const f = unitOrZero(text, 5);
    low = a | (b << 8) | (c << 16) | (d << 24);
    high = e | (f << 8);
    bits = a | b | c | d | e | f;
  }
  words[2 * row] = low;
  words[2 * row + 1] = layout.SHORT_TEXT | (length << 16) | high;
  return ((layout.SHORT_TEXT_BYTES - length) | (0x7f - bits)) >>> 31;
}

/** It has no branch, as a word's length is as hard to predict as anything. */
function unitOrZero(text: string, index: number): number {
  const mask = (index - text.length) >> 31;
  return text.charCodeAt(index & mask) & mask;
}

/** Returns how many values there were before the first that is not a plain number. */
function copyPlainNumbers(values: ArrayLike<unknown>, cells: Float64Array, start: number): number {
  let index = 0;
  for (; index < values.length; index++) {
    const value = values[index];
    if (!layout.isPlainNumber(value)) break;
    cells[start + index] = value;
  }
  return index;
}

function within(error: unknown, step: string): unknown {
  if (error instanceof Refusal && error !== TOO_DEEP) error.path = step + error.path;
  return error;
}

function kindOf(value: unknown): string {
  if (typeof value === "object") return `an instance of ${value?.constructor?.name || "a class"}`;
  return value === undefined ? "undefined" : `a ${typeof value}`;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return (
    prototype === Object.prototype ||
    prototype === null ||
    Object.getPrototypeOf(prototype) === null
  );
}

export function encodeValues(values: ArrayLike<unknown>, maxBytes: number): Encoded {
  checkSize(values.length * 8, maxBytes);
  const [cells, heap] = new ColumnWriter("value", maxBytes, values.length).pushAll(values).take();
  // The writer checks only as it grows.
  checkSize(cells.length + heap.length, maxBytes);
  return [cells, heap];
}

const MAX_SPEC_BYTES = 2 ** 30;

/** Specs and options cross as records do, which bounds their depth and shows Rust every key. */
export function encodeSpec(spec: unknown): Encoded {
  return new ColumnWriter("spec", MAX_SPEC_BYTES, 1).pushAll([spec]).take();
}

keepShape(new ColumnWriter("value", 0));
