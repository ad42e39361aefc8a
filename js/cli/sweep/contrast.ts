// Shows how a counterexample's two runs differ, in a few lines.

import type { Counterexample } from "dagling/testing";
import { indent, toJson } from "../format.js";
import { describeThrown } from "../thrown.js";

const MOST_CHARS = 200;
const MOST_ROWS = 5;

export function contrast(found: Counterexample<unknown>): string[] {
  if ("error" in found) return [indent(`The varied run failed: ${describeThrown(found.error)}`)];
  const answers = pair("", found.expected, found.actual);
  if (!found.saved) return answers;
  const [expected, actual] = [found.saved.expected, found.saved.actual].map((files) =>
    Object.values(files).flatMap((text) => text.split("\n").filter(Boolean)),
  );
  return [...answers, ...pair(", saved", expected, actual)];
}

function pair(what: string, expected: unknown, actual: unknown): string[] {
  let texts = [toJson(expected), toJson(actual)];
  if (texts[0] === texts[1]) return [];
  const [before, after] = [rowsOf(expected), rowsOf(actual)];
  if (before && after && texts.some((text) => text.length > MOST_CHARS)) {
    texts = [rowsOnlyIn(before, after), rowsOnlyIn(after, before)];
    what += " only";
  }
  return [`  Plain run${what}:  ${clip(texts[0])}`, `  Varied run${what}: ${clip(texts[1])}`];
}

function rowsOf(answer: unknown): string[] | undefined {
  if (typeof answer !== "object" || answer === null) return undefined;
  const rows = Symbol.iterator in answer ? (answer as Iterable<unknown>) : Object.entries(answer);
  return Array.from(rows, (row) => toJson(row));
}

function rowsOnlyIn(rows: string[], others: string[]): string {
  const spare = new Map<string, number>();
  for (const row of others) spare.set(row, (spare.get(row) ?? 0) + 1);
  const own = rows.filter((row) => {
    const left = spare.get(row) ?? 0;
    spare.set(row, left - 1);
    return left <= 0;
  });
  const more = own.length > MOST_ROWS ? ` and ${own.length - MOST_ROWS} more` : "";
  return own.length === 0 ? "no rows" : own.slice(0, MOST_ROWS).join(" ") + more;
}

const clip = (text = ""): string =>
  text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS).toWellFormed()}…` : text;
