// Copies an answer into a tree that later runs cannot change.

import { DaglingError } from "dagling";
import { maskObjectAddresses } from "../object-addresses.js";

/** A `Branch` or a primitive. */
export type Snapshot = unknown;

export class Branch {
  constructor(
    readonly kind: string,
    readonly items: Snapshot[],
    readonly isOrdered: boolean,
  ) {}
}

interface SnapshotOptions {
  /** Arrays whose order is not compared, besides the answer itself. */
  rowLists?: WeakSet<object>;
  /** Receives a sentence for each kind of value whose contents cannot be compared. */
  limitations?: Set<string>;
}

const PYTHON_OBJECT = /<(?:\w+\.)*(\w+) object[^>]*>? at 0x/g;

export function createSnapshot(
  answer: unknown,
  { rowLists, limitations }: SnapshotOptions = {},
): Snapshot {
  const ancestors: object[] = [];
  const copyValue = (value: unknown): Snapshot => {
    if (typeof value === "string") return copyString(value);
    if (typeof value === "function" || typeof value === "symbol") return typeof value;
    if (typeof value !== "object" || value === null) return value;
    if (ancestors.includes(value)) return new Branch("cycle", [ancestors.indexOf(value)], true);
    ancestors.push(value);
    const branch = copyObject(value);
    ancestors.pop();
    return branch;
  };
  const copyString = (text: string): string => {
    const masked = maskObjectAddresses(text);
    for (const [, className] of masked === text ? [] : text.matchAll(PYTHON_OBJECT)) {
      const advice = className === "ResultIterable" ? "use mapValues(list)" : "print them";
      limitations?.add(
        `The output shows the address of a ${className} object, so its contents were not compared; ${advice}.`,
      );
    }
    return masked;
  };
  const copyEntry = (entry: [unknown, unknown]): Branch =>
    new Branch("", entry.map(copyValue), true);
  const copyObject = (value: object): Branch => {
    if (Array.isArray(value))
      return new Branch(
        "",
        Array.from(value, copyValue),
        value !== answer && !rowLists?.has(value),
      );
    if (value instanceof Map) return new Branch("Map", Array.from(value, copyEntry), false);
    if (value instanceof Set) return new Branch("Set", Array.from(value, copyValue), false);
    if (value instanceof Date) return new Branch("Date", [value.getTime()], true);
    if (value instanceof Error) return new Branch(value.name, [value.message], true);
    if (value instanceof ArrayBuffer) return copyObject(new Uint8Array(value));
    if (value instanceof DataView)
      return copyObject(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    if (ArrayBuffer.isView(value))
      return new Branch(value.constructor.name, Array.from(value as Uint8Array), true);
    rejectHandle(value);
    const entries = Object.entries(value);
    const className = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
    if (entries.length > 0 || className === "Object")
      return new Branch("Object", entries.map(copyEntry), false);
    const state = getPublicState(value);
    if (state === undefined)
      limitations?.add(
        `The answer has a ${className} object without public fields, so its contents were not compared; give it a toJSON method.`,
      );
    return new Branch(className, [copyValue(state)], true);
  };
  return copyValue(answer);
}

/** For an instance without enumerable fields, such as a `URL`, a `RegExp` or one with private fields. */
function getPublicState(instance: object): unknown {
  if ("toJSON" in instance && typeof instance.toJSON === "function") return instance.toJSON();
  if (Symbol.iterator in instance) return Array.from(instance as Iterable<unknown>);
  return instance.toString === Object.prototype.toString ? undefined : instance.toString();
}

/** These hide their contents, so any two would be equal and the sweep could find nothing. */
function rejectHandle(value: object): void {
  for (const [method, description, advice] of [
    ["then", "a promise", "await it"],
    ["toDebugString", "an RDD", "return the result of an action, such as collect()"],
    ["getDAGStatus", "a DAG client", "wait for the DAG and return getOutput(vertex)"],
    ["reset", "an accumulator", "return its value"],
    ["next", "an iterator", "spread it into an array"],
  ] as const) {
    if (typeof Reflect.get(value, method) === "function")
      throw new DaglingError("BAD_INPUT", `the job's answer holds ${description}; ${advice}`);
  }
}
