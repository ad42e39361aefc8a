// Runs a submission in a process of its own, within limits, and trusts nothing that comes back.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { serialize } from "node:v8";
import { InputError } from "../exit.js";
import { REPORT_DESCRIPTOR, type Report, type Request } from "./protocol.js";

export interface Limits {
  /** In seconds. */
  timeout: number;
  /** In MB. */
  memory: number;
}

export type Outcome =
  | { output: string; report: Extract<Report, { how: "returned" }> }
  /** `details` are the submission's own words, so they may give its inputs away. */
  | { reason: string; details?: string };

const MB = 1_000_000;
const MOST_PRINTED = 2 * MB;
const MOST_REPORTED = 32 * MB;
const START_WITHIN_MS = 120_000;
const WEIGH_EVERY_MS = 25;

export const FORGED = "It tampered with the grader's report.";

const beside = (name: string): string => join(import.meta.dirname, name);
const CHILD = "grade-child.js";
/** dagling's code, and not the lessons that lie beside it. Nothing may be written. */
const READABLE = [CHILD, "node.js", "dagling.wasm", "python.node.js", "www/embed/python/*"];

const running = new Set<ChildProcess>();

// A submission that loops for ever would otherwise outlive the grader.
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

function start({ memory }: Limits): ChildProcess {
  const flags = [
    "--permission",
    ...READABLE.map((name) => `--allow-fs-read=${beside(name)}`),
    "--experimental-vm-modules",
    "--no-warnings",
    // A backstop: the heap is only a part of what is weighed.
    `--max-old-space-size=${2 * memory}`,
  ];
  return spawn(process.execPath, [...flags, beside(CHILD)], {
    // Where a crash may leave its core.
    cwd: tmpdir(),
    env: {},
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
}

export async function runSandboxed(job: Omit<Request, "token">, limits: Limits): Promise<Outcome> {
  const token = randomUUID();
  const child = start(limits);
  running.add(child);
  let stoppedFor: string | undefined;
  const stop = (reason: string): void => {
    stoppedFor ??= reason;
    child.kill("SIGKILL");
  };

  const flood = () => stop(`It printed more than ${MOST_PRINTED / MB} MB.`);
  const output = gather(child.stdout as Readable, MOST_PRINTED, flood);
  const complaints = gather(child.stderr as Readable, MOST_PRINTED, flood);
  const channel = child.stdio[REPORT_DESCRIPTOR] as Readable;
  const reported = gather(channel, MOST_REPORTED, () => stop("Its run is too large to check."));

  let clock = setTimeout(() => stop("it was too slow to start"), START_WITHIN_MS);
  channel.once("data", () => {
    clearTimeout(clock);
    const late = `It was still running after ${limits.timeout} s. Is there a loop that never ends?`;
    clock = setTimeout(() => stop(late), limits.timeout * 1000);
  });
  const scales = setInterval(() => {
    if (residentBytes(child) > limits.memory * MB)
      stop(`It used more than ${limits.memory} MB of memory.`);
  }, WEIGH_EVERY_MS);

  // A child that dies before it has read this is dealt with below.
  child.stdin?.on("error", () => {}).end(serialize({ ...job, token }));
  const [code, signal] = await once(child, "close").finally(() => {
    clearTimeout(clock);
    clearInterval(scales);
    running.delete(child);
  });

  const [started, last, ...rest] = reported().split("\n");
  // None of the submission has run, so this is no reason for a zero.
  if (started !== token)
    throw new InputError(`cannot start a submission's process: ${stoppedFor ?? complaints()}`);
  if (stoppedFor) return { reason: stoppedFor };
  if (!last && rest.length === 0)
    return { reason: `Its process ended before the job did (${signal ?? `exit code ${code}`}).` };
  const isOurs = last.startsWith(token) && rest.length === 1 && rest[0] === "";
  return isOurs ? interpret(last.slice(token.length), output()) : { reason: FORGED };
}

function interpret(line: string, output: string): Outcome {
  try {
    const report: Report = JSON.parse(line);
    if (report.how === "returned") return { output, report };
    if (report.how === "threw") return { reason: "It failed.", details: String(report.error) };
    if (report.how === "stalled") return { reason: "It waited for something that never came." };
    return { reason: "It replaced a built-in or a session method that the grader relies on." };
  } catch {
    return { reason: FORGED };
  }
}

function gather(stream: Readable, most: number, overflow: () => void): () => string {
  const chunks: Buffer[] = [];
  let length = 0;
  stream.on("data", (chunk: Buffer) => {
    length += chunk.length;
    if (length > most) overflow();
    else chunks.push(chunk);
  });
  return () => Buffer.concat(chunks).toString();
}

/** Asked of the system, as V8's limits leave out wasm memories and buffers. */
function residentBytes({ pid }: ChildProcess): number {
  try {
    const kibibytes =
      process.platform === "linux"
        ? /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]
        : execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
    return Number(kibibytes ?? 0) * 1024;
  } catch {
    // It has just ended.
    return 0;
  }
}
