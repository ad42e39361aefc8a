// Reads the values of flags. Only their syntax is checked here; the engine judges the rest.

import { InvalidArgumentError } from "commander";
import type { Fault, SessionOptions } from "dagling";

export interface SessionFlags {
  containers?: number;
  seed?: number;
  options?: SessionOptions;
  fault?: Fault[];
}

export interface ReportFlags {
  counters?: boolean;
  json?: boolean;
  trace?: string;
  ui?: boolean;
  port?: number;
}

/** A flag of its own wins over the same key in `--options`, but faults add up. */
export function toSessionOptions(flags: SessionFlags): SessionOptions {
  const { options, containers, seed, fault } = flags;
  return {
    ...options,
    ...(containers !== undefined && { containers }),
    ...(seed !== undefined && { seed }),
    ...(fault && { faults: [options?.faults ?? [], fault].flat() }),
  };
}

export function wholeNumber(least: number, most?: number): (text: string) => number {
  return (text) => {
    const number = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= (most ?? Number.MAX_SAFE_INTEGER)) return number;
    const range = most === undefined ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`It must be a whole number, ${range}.`);
  };
}

export const list = (text: string): string[] => text.split(",").map((item) => item.trim());

const DECIMAL = /^(\d+\.?\d*|\.\d+)$/;

export function milliseconds(text: string): number {
  const number = text.replace(/ms$/, "");
  if (DECIMAL.test(number)) return Number(number);
  throw new InvalidArgumentError("It must be a number of milliseconds, 0 or more.");
}

export function jsonObject(text: string): object {
  if (!text.trimStart().startsWith("{"))
    throw new InvalidArgumentError("It must be a JSON object.");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${(error as Error).message}.`);
  }
}

export const FAULT_HELP = `
Faults are written KIND:KEY=VALUE,... or as a JSON object:
  fail-attempt:vertex=V,task=0[,attempts=0,1]   reject-attempt: the same
  slow-attempt:vertex=V,task=0,ms=5000          lose-output:vertex=V,task=0,at=WHEN
  kill-container:container=0,at=WHEN            restart-master:downMs=1000,at=WHEN
  kill-dag:at=WHEN, and so suspend-dag and resume-dag
  random:rate=0.1
WHEN is a time, as in 600ms, or a share of a DAG's tasks, as in 50%. Add dag=N
to strike only the Nth DAG.`;

export function addFault(text: string, faults: Fault[] = []): Fault[] {
  return [...faults, (text.trimStart().startsWith("{") ? jsonObject(text) : fault(text)) as Fault];
}

function fault(text: string): object {
  const [kind, settings] = text.split(/:(.*)/s);
  const fields = new Map<string, unknown>([["kind", kind]]);
  // A comma that no key follows belongs to the value: a list of attempts, or a vertex's name.
  for (const setting of settings ? settings.split(/,\s*(?=\w+=)/) : []) {
    const [key = "", value] = setting.split(/=(.*)/s);
    if (value === undefined)
      throw new InvalidArgumentError("Write it as in fail-attempt:vertex=Tokenizer,task=0.");
    if (fields.has(key)) throw new InvalidArgumentError(`It gives ${key} twice.`);
    fields.set(key, faultField(key, value));
  }
  return Object.fromEntries(fields);
}

function faultField(key: string, value: string): unknown {
  if (key === "vertex") return value;
  if (key === "attempts") return value.split(",").map(numberOrText);
  if (key !== "at") return numberOrText(value);
  const [, amount = "", unit] = /^(.*)(ms|%)$/.exec(value) ?? [];
  if (!DECIMAL.test(amount))
    throw new InvalidArgumentError("Give at a unit: a time as at=600ms, or progress as at=50%.");
  return unit === "ms" ? { ms: Number(amount) } : { progress: Number(`${amount}e-2`) };
}

const numberOrText = (text: string): number | string => (DECIMAL.test(text) ? Number(text) : text);

/** A fault as `--fault` takes it. */
export function faultText({ kind, ...fields }: Fault): string {
  const settings = Object.entries(fields).map(([key, value]) => {
    if (key !== "at") return `${key}=${value}`;
    const { ms, progress } = Object(value);
    return ms === undefined ? `at=${Number((progress * 100).toPrecision(15))}%` : `at=${ms}ms`;
  });
  return `${kind}:${settings.join(",")}`;
}
