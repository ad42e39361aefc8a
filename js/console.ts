// A job's `console`. `dagling run`, the grader and the lab share it, so that they print the same text.

import { preview } from "dagling";
import { toJsonValue } from "./json-value.js";

/** The methods that write to stdout, which checks and sweeps read. No other method does. */
const STDOUT_METHODS = ["log", "info", "debug"] as const;

const SPECIFIERS: Record<string, (value: unknown) => string> = {
  "%s": formatValue,
  "%o": formatValue,
  "%O": formatValue,
  "%d": (value) => String(typeof value === "bigint" ? value : Number(value)),
  "%i": (value) => String(Number.parseInt(String(value), 10)),
  "%f": (value) => String(Number.parseFloat(String(value))),
  "%c": () => "",
};

/** An object becomes one line of JSON. Node's own format would omit items past the 100th. */
export function formatValue(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Error || value instanceof RegExp) return String(value);
  try {
    return JSON.stringify(value, toJsonValue);
  } catch {
    return preview(value);
  }
}

/** The line for `console.log(...values)`, without its line feed. */
export function formatLogLine(values: readonly unknown[]): string {
  const [template, ...rest] = values;
  if (typeof template !== "string" || rest.length === 0) return values.map(formatValue).join(" ");
  const text = template.replace(/%[soOdifc%]/g, (specifier) => {
    if (specifier === "%%") return "%";
    return rest.length > 0 ? SPECIFIERS[specifier](rest.shift()) : specifier;
  });
  return [text, ...rest.map(formatValue)].join(" ");
}

/** The `console` methods that write to stdout. Each passes its arguments to `log`. */
export function createStdoutMethods(log: (values: unknown[]) => void): Partial<Console> {
  const method = (...values: unknown[]): void => log(values);
  return Object.fromEntries(STDOUT_METHODS.map((name) => [name, method]));
}
