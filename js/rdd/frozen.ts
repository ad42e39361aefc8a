// Copies of users' data that no task can change.

import { BATCH_ROWS, isPlainNumber, type Values } from "../codec/layout.js";
import { hasExtraProperties, isRegexMatch, PROPERTY_SAMPLE_COUNT } from "../codec/properties.js";
import { ColumnReader } from "../codec/reader.js";
import { checkSize, encodeValues, isPlainObject } from "../codec/writer.js";
import { type Batch, isPair, Pairs, toRows } from "./batch.js";

type Column = (start: number, end: number) => Values;

/** Gives a fresh copy of any run of the records. */
export type Frozen = (start: number, end: number) => Batch;

function isMutable(value: unknown): boolean {
  const type = typeof value;
  return (
    type !== "number" &&
    type !== "string" &&
    (type === "object" ? value !== null : type === "function" || type === "symbol")
  );
}

/** Takes over `values`. Primitives need no copy; anything else is taken apart, or else encoded. */
function freezeColumn(values: Values, maxBytes: number): Column {
  const parts = takeApart(values, maxBytes, MOST_LEVELS);
  if (parts) return parts;
  const reader = new ColumnReader(encodeValues(values, maxBytes));
  return (start, end) => reader.slice(start, end);
}

const MOST_LEVELS = 3;
const MOST_FIELDS = 32;

/** Keeps arrays or objects that are all alike as a column for each field, which spares encoding them. */
function takeApart(values: Values, maxBytes: number, levels: number): Column | undefined {
  if (!Array.isArray(values)) return (start, end) => values.subarray(start, end);
  if (!values.some(isMutable)) return (start, end) => values.slice(start, end);
  const [first] = values;
  const isList = Array.isArray(first);
  if (levels === 0 || (isList ? first.length > MOST_FIELDS : !isPlainObject(first))) return;
  if (needsEncoding(values)) return;
  const names = isList ? [...first.keys()] : Object.keys(first as object);
  const share = maxBytes / names.length;
  if (names.length > MOST_FIELDS || values.length * 8 > share) return;
  const fields = names.map(() => new Array<unknown>(values.length));
  for (let row = 0; row < values.length; row++) {
    if (
      !(isList ? copyItems(values[row], fields, row) : copyFields(values[row], names, fields, row))
    )
      return;
  }
  const columns = fields.map((field) => takeApart(field, share, levels - 1));
  if (columns.includes(undefined)) return;
  const blank = Object.fromEntries(names.map((name) => [name, null]));
  return (start, end) => {
    const parts = columns.map((column) => (column as Column)(start, end));
    return isList ? toLists(parts, end - start) : toObjects(parts, end - start, names, blank);
  };
}

/** Columns would lose the named properties of an array, and the symbol keys of an object. */
function needsEncoding(records: readonly unknown[]): boolean {
  return records.slice(0, PROPERTY_SAMPLE_COUNT).some(hasExtraProperties);
}

function copyItems(list: unknown, fields: unknown[][], row: number): boolean {
  if (!Array.isArray(list) || list.length !== fields.length || isRegexMatch(list)) return false;
  for (let at = 0; at < fields.length; at++) (fields[at] as unknown[])[row] = list[at];
  return true;
}

function copyFields(object: unknown, names: unknown[], fields: unknown[][], row: number): boolean {
  if (!isPlainObject(object)) return false;
  let at = 0;
  for (const name in object) {
    if (name !== names[at]) return false;
    (fields[at++] as unknown[])[row] = object[name];
  }
  return at === names.length;
}

function toLists(parts: Values[], rows: number): unknown[] {
  if (parts.length === 2) return toRows(new Pairs(...(parts as [Values, Values])));
  return Array.from({ length: rows }, (_, row) => parts.map((part) => part[row]));
}

function toObjects(parts: Values[], rows: number, names: PropertyKey[], blank: object): unknown[] {
  const objects = new Array<unknown>(rows);
  for (let row = 0; row < rows; row++) {
    const object: Record<PropertyKey, unknown> = { ...blank };
    for (let at = 0; at < names.length; at++)
      object[names[at] as PropertyKey] = (parts[at] as Values)[row];
    objects[row] = object;
  }
  return objects;
}

/** Copies pairs of plain numbers, and returns the first row that is not one. */
function copyNumberPairs(
  records: readonly unknown[],
  keys: Float64Array,
  values: Float64Array,
  start: number,
  end: number,
): number {
  for (let row = start; row < end; row++) {
    const record = records[row];
    if (!isPair(record)) return row;
    const key = record[0];
    const value = record[1];
    if (!isPlainNumber(key) || !isPlainNumber(value)) return row;
    keys[row] = key;
    values[row] = value;
  }
  return end;
}

function copyPairs(
  records: readonly unknown[],
  keys: unknown[],
  values: unknown[],
  start: number,
  end: number,
): number {
  for (let row = start; row < end; row++) {
    const record = records[row];
    if (!isPair(record) || isRegexMatch(record)) return row;
    keys[row] = record[0];
    values[row] = record[1];
  }
  return end;
}

/** A batch to a call, because a function that is called often is optimised sooner than a long loop. */
function copyAll<C extends Values>(
  records: readonly unknown[],
  make: () => C,
  copy: (records: readonly unknown[], keys: C, values: C, start: number, end: number) => number,
): Pairs | undefined {
  const [keys, values] = [make(), make()];
  for (let start = 0; start < records.length; start += BATCH_ROWS) {
    const end = Math.min(start + BATCH_ROWS, records.length);
    if (copy(records, keys, values, start, end) < end) return undefined;
  }
  return new Pairs(keys, values);
}

/** The records as two columns, if all of them are pairs. */
export function splitPairs(records: readonly unknown[]): Pairs | undefined {
  const { 0: first, length } = records;
  if (!isPair(first) || needsEncoding(records)) return undefined;
  const numbers = first.every(isPlainNumber)
    ? copyAll(records, () => new Float64Array(length), copyNumberPairs)
    : undefined;
  return numbers ?? copyAll(records, () => new Array<unknown>(length), copyPairs);
}

export function freeze(records: readonly unknown[], maxBytes: number): Frozen {
  checkSize(records.length * 8, maxBytes);
  const pairs = splitPairs(records);
  if (!pairs) return freezeColumn(Array.from(records), maxBytes) as Frozen;
  const keys = freezeColumn(pairs.keys, maxBytes);
  const values = freezeColumn(pairs.values, maxBytes);
  return (start, end) => new Pairs(keys(start, end), values(start, end));
}

/** Gives a fresh copy of a value each time, as a zero must be. */
export function copier<T>(value: T, maxBytes: number): () => T {
  if (!isMutable(value)) return () => value;
  const column = new ColumnReader(encodeValues([value], maxBytes));
  return () => column.get(0) as T;
}
