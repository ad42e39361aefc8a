/** A file's text, without a byte order mark. Another encoding is refused with a `Problem`. */
export function decodeFile(
  name: string,
  bytes: ArrayBuffer | Uint8Array | undefined,
  Problem: new (message: string) => Error,
): string {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    // UTF-16 without a mark is valid UTF-8.
    if (!text.includes("\0")) return text;
  } catch {}
  throw new Problem(`${name} is not UTF-8 text; save it as UTF-8`);
}
