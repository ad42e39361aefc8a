/**
 * A replacer for `JSON.stringify`. Maps, sets and typed arrays become arrays. Bigints, NaN and
 * infinities become strings.
 */
export function toJsonValue(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (value instanceof Map || value instanceof Set) return [...value];
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value;
}
