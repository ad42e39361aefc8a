// Properties that a loop over an array's items or an object's names would miss.

import { DaglingError } from "../errors.js";

/** Listing every property costs more than encoding a small record, so only this many are sampled. */
export const PROPERTY_SAMPLE_COUNT = 16;

/** Every match of `matchAll` references the whole text, so copying a long one would be quadratic. */
const MAX_MATCH_INPUT_LENGTH = 4096;

/** Cheap enough to call on every array. */
export function isRegexMatch(array: readonly unknown[]): boolean {
  return (array as Partial<RegExpMatchArray>).index !== undefined;
}

export function hasNamedProperties(array: readonly unknown[]): boolean {
  return Object.values(array).length > array.length;
}

export function findSymbolKey(object: object): symbol | undefined {
  return Object.getOwnPropertySymbols(object).find((symbol) =>
    Object.prototype.propertyIsEnumerable.call(object, symbol),
  );
}

export function hasExtraProperties(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return (Array.isArray(value) && hasNamedProperties(value)) || findSymbolKey(value) !== undefined;
}

export function getNamedProperties(array: readonly unknown[]): Record<string, unknown> {
  const entries = Object.entries(array).filter(([name]) => !/^\d+$/.test(name));
  const isLongInput = ([name, value]: [string, unknown]): boolean =>
    name === "input" && typeof value === "string" && value.length > MAX_MATCH_INPUT_LENGTH;
  return Object.fromEntries(
    isRegexMatch(array) ? entries.filter((entry) => !isLongInput(entry)) : entries,
  );
}

export function setNamedProperties(array: unknown[], properties: object): unknown[] {
  Object.defineProperties(array, Object.getOwnPropertyDescriptors(properties));
  if (!isRegexMatch(array) || !("groups" in array)) return array;
  const { groups, indices } = array as RegExpMatchArray;
  for (const object of [groups, indices?.groups]) if (object) Object.setPrototypeOf(object, null);
  if (!("input" in array)) Object.defineProperty(array, "input", { get: rejectInputRead });
  return array;
}

function rejectInputRead(): never {
  throw new DaglingError(
    "FATAL",
    `the input of a regex match is not copied with it if it is longer than ${MAX_MATCH_INPUT_LENGTH} characters`,
  );
}
