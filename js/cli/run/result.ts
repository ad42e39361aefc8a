// What a job returned, as data and as lines for stdout.

import type { DAGClient } from "dagling";
import { toJson } from "../format.js";
import { oneLine } from "../printable.js";

type PrintLines = (lines: string) => void;

/** By its shape, as a job may import a second copy of the SDK. */
export function isClient(result: unknown): result is DAGClient {
  return typeof Object(result).waitForCompletion === "function";
}

/** The records of each vertex that emitted any, in the order of its tasks. */
export function outputOf(client: DAGClient): Record<string, unknown[]> {
  const { vertices } = client.getGraph();
  const outputs = vertices.map(({ name }) => [name, client.getOutput(name).flat()] as const);
  return Object.fromEntries(outputs.filter(([, records]) => records.length > 0));
}

const LINES_AT_ONCE = 4096;

export function printResult(result: unknown, print: PrintLines): void {
  if (typeof result === "string") print(result.replace(/\n$/, ""));
  else if (isClient(result)) printOutput(result, print);
  else if (result !== undefined) print(toJson(result));
}

function printOutput(client: DAGClient, print: PrintLines): void {
  const outputs = Object.entries(outputOf(client));
  for (const [vertex, records] of outputs) {
    const label = outputs.length > 1 ? `${oneLine(vertex)}\t` : "";
    for (let start = 0; start < records.length; start += LINES_AT_ONCE) {
      const some = records.slice(start, start + LINES_AT_ONCE);
      print(some.map((record) => label + toJson(record)).join("\n"));
    }
  }
}
