// The byte layout of a column, which `kernel/src/record/` describes.

/** The high word of a cell that holds a short string; its length is added in bits 16 to 18. */
export const SHORT_TEXT = 0xfff8_0000;
export const SHORT_TEXT_BYTES = 6;
/** The high word of a cell whose low word is a heap offset. */
export const IN_HEAP = 0xffff_0000;
export const NAN_HIGH_WORD = 0x7ff8_0000;

/** Whether a value's own bits are its cell, as a key and as a value alike. NaN's and -0's are not. */
export function isPlainNumber(value: unknown): value is number {
  return typeof value === "number" && (value > 0 || value < 0 || 1 / value > 0);
}

/** Values in order. A typed array holds only plain numbers, and may be shared, so it is never changed. */
export type Values = unknown[] | Float64Array;

export const NULL = 0;
export const UNDEFINED = 1;
export const FALSE = 2;
export const TRUE = 3;
export const NUMBER = 4;
export const TEXT = 5;
export const BIGINT = 6;
export const ARRAY = 7;
export const OBJECT = 8;
export const BYTES = 9;
export const DATE = 10;
export const MAP = 11;
export const SET = 12;
export const TYPED_ARRAY = 13;
/** Only in specs, where Rust checks what was found. */
export const FUNCTION = 14;
export const OTHER = 15;
/** The items as an array, and then the named properties as an object. */
export const ARRAY_WITH_PROPERTIES = 17;

/** A tag and a 32-bit length. */
export const HEADER_BYTES = 5;
export const MAX_DEPTH = 128;
export const BATCH_ROWS = 4096;

export const TYPED_ARRAYS = [
  Int8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
] as const;
/** In place of an index into `TYPED_ARRAYS`. */
export const NODE_BUFFER = 255;
