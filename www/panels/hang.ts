/**
 * How far in, in characters, the rest of a long line goes: under its own indentation, where it
 * cannot pass for a new line.
 */
export function hangOf(line: string): number {
  return Math.min(line.search(/[^ ]|$/), 24) + 4;
}
