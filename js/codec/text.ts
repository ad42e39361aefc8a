// Strings as WTF-8: UTF-8 that keeps lone surrogates, which TextEncoder would replace. A call to the
// platform's codecs costs more than a short string does, so they get long strings, or many at once.

import { keepShape } from "../shapes.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const LONG = 40;

/** Returns where the bytes end. `bytes` must have room for three per UTF-16 unit. */
export function writeText(text: string, bytes: Uint8Array, start: number): number {
  const length = text.length;
  if (length > LONG && text.isWellFormed()) {
    return start + encoder.encodeInto(text, bytes.subarray(start)).written;
  }
  let end = start;
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 0x80) {
      bytes[end++] = unit;
      continue;
    }
    const point = unit < 0xd800 ? unit : (text.codePointAt(index) as number);
    if (point < 0x800) {
      bytes[end++] = 0xc0 | (point >> 6);
    } else {
      if (point < 0x1_0000) {
        bytes[end++] = 0xe0 | (point >> 12);
      } else {
        index++;
        bytes[end++] = 0xf0 | (point >> 18);
        bytes[end++] = 0x80 | ((point >> 12) & 0x3f);
      }
      bytes[end++] = 0x80 | ((point >> 6) & 0x3f);
    }
    bytes[end++] = 0x80 | (point & 0x3f);
  }
  return end;
}

/** Tries a byte for each UTF-16 unit, and tells whether that was enough. */
export function writeAscii(text: string, bytes: Uint8Array, start: number): boolean {
  return encoder.encodeInto(text, bytes.subarray(start, start + text.length)).read === text.length;
}

const PAGE_BITS = 14;
/** The most bytes of a string that is cut from a page. Pages overlap by as many. */
const MOST_CUT = 256;
const masked = new Uint8Array((1 << PAGE_BITS) + MOST_CUT);
const maskedWords = new Int32Array(masked.buffer);

/** Reads strings from a heap. It decodes a page at a time as ASCII, and cuts them from that. */
export class TextReader {
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #pages: Array<string | undefined>;

  constructor(bytes: Uint8Array, view: DataView) {
    this.#bytes = bytes;
    this.#view = view;
    this.#pages = new Array((bytes.length >>> PAGE_BITS) + 1);
  }

  read(start: number, end: number): string {
    const bytes = this.#bytes;
    if (end - start > MOST_CUT) return readLong(bytes, start, end);
    const view = this.#view;
    let bits = 0;
    let at = start;
    for (; at + 4 <= end; at += 4) bits |= view.getInt32(at, true);
    for (; at < end; at++) bits |= bytes[at] as number;
    if ((bits & 0x8080_8080) !== 0) return readShort(bytes, start, end);
    const page = start >>> PAGE_BITS;
    const offset = start & ((1 << PAGE_BITS) - 1);
    return (this.#pages[page] ?? this.#decode(page)).substring(offset, offset + end - start);
  }

  #decode(page: number): string {
    const start = page * (1 << PAGE_BITS);
    const bytes = this.#bytes.subarray(start, start + masked.length);
    masked.set(bytes);
    for (let word = 0; 4 * word < bytes.length; word++)
      (maskedWords[word] as number) &= 0x7f7f_7f7f;
    const text = decoder.decode(masked.subarray(0, bytes.length));
    this.#pages[page] = text;
    return text;
  }
}

function readLong(bytes: Uint8Array, start: number, end: number): string {
  try {
    return decoder.decode(bytes.subarray(start, end));
  } catch {
    // It has a lone surrogate.
    let text = "";
    for (let from = start, to = start; from < end; from = to) {
      to = Math.min(from + MOST_CUT, end);
      while (to < end && (bytes[to] as number) >> 6 === 2) to--;
      text += readShort(bytes, from, to);
    }
    return text;
  }
}

const units = new Uint16Array(MOST_CUT);
/** One array of units for each length, so that a short string allocates only itself. */
const byLength: number[][] = [];

export function readShort(bytes: Uint8Array, start: number, end: number): string {
  let length = 0;
  for (let at = start; at < end;) {
    let point = bytes[at++] as number;
    if (point >= 0x80) {
      const lead = point;
      point = ((lead & 0x1f) << 6) | ((bytes[at++] as number) & 0x3f);
      if (lead >= 0xe0) point = (point << 6) | ((bytes[at++] as number) & 0x3f);
      if (lead >= 0xf0) {
        units[length++] = 0xd7c0 + ((point & 0x7fff) >> 4);
        point = 0xdc00 | ((point & 15) << 6) | ((bytes[at++] as number) & 0x3f);
      }
    }
    units[length++] = point;
  }
  byLength[length] ??= Array.from({ length }, () => 0);
  const codes = byLength[length] as number[];
  for (let index = 0; index < length; index++) codes[index] = units[index] as number;
  return String.fromCharCode.apply(null, codes);
}

keepShape(new TextReader(masked, new DataView(masked.buffer)));
