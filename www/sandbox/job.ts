// What the Worker needs of a language, and how it words a job's result or failure.
import { preview, type Session } from "dagling";
import { toJsonValue } from "../../js/json-value.js";
import type { JobRequest, Row } from "./protocol.js";

/** Both streams are shown, but checks and sweeps read stdout alone, as the command line does. */
export type Print = (text: string, stream: "stdout" | "stderr") => void;
export type Job = (session: Session, print: Print) => Promise<unknown>;
export type Loader = (request: JobRequest) => Job | Promise<Job>;

/** A failure whose message says all that is of use, so that it is shown without a stack. */
export class Mistake extends Error {}

/** A `Mistake` that relays a traceback or diagnostics from a job that loaded and then failed. */
export class RunFailure extends Mistake {}

/** With only those frames of the stack that are in the user's file. */
export function describeThrown(thrown: unknown, file: string): string {
  if (!(thrown instanceof Error)) return `Thrown: ${preview(thrown)}`;
  if (thrown instanceof Mistake) return thrown.message;
  const frames = String(thrown.stack)
    .replace(thrown.message, "")
    .split("\n")
    .filter((frame) => frame.includes(`${file}:`));
  return [`${thrown.name}: ${thrown.message}`, ...frames].join("\n");
}

/** A result as a table whose cells can all be posted to the page and saved as JSON. */
export function toRows(result: unknown): Row[] | undefined {
  if (result === undefined) return undefined;
  const isList = Array.isArray(result) || result instanceof Map || result instanceof Set;
  const isRecord = result !== null && Object.getPrototypeOf(result) === Object.prototype;
  const items = isList ? [...result] : isRecord ? Object.entries(result) : [result];
  return Array.from(items, (item) => Array.from(Array.isArray(item) ? item : [item], toCell));
}

/** Converts `value` to JSON data as `dagling run` does, or to text if JSON cannot represent it. */
function toCell(value: unknown): unknown {
  if (typeof value === "string" || Number.isFinite(value)) return value;
  if (value instanceof Error) return String(value);
  try {
    const json = JSON.stringify(value, toJsonValue);
    return json === undefined ? String(value) : JSON.parse(json);
  } catch {
    return preview(value);
  }
}

export function moduleUrl(code: BlobPart): string {
  return URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
}
