// The main input: the file that a job can read as `input.txt`, and that JavaScript gets as `text`.

export const MAIN_INPUT = "input.txt";

/** Returns `input.txt` if `names` includes it, and otherwise the last name. */
export function selectMainInput(names: readonly string[]): string | undefined {
  return names.includes(MAIN_INPUT) ? MAIN_INPUT : names.at(-1);
}

/** `textFile` selects a codec by the extension, so a compressed file has no `input.txt` alias. */
export function isCompressed(name: string): boolean {
  return /\.(gz|bz2|deflate)$/i.test(name);
}
