// Runs one job in the embed's Worker, on a thread that is ended when its time is up.

import { readdirSync, readFileSync } from "node:fs";
import { MessageChannel, Worker } from "node:worker_threads";
import type { JobRequest, Outcome, Setup, WorkerMessage } from "../../../www/sandbox/protocol.js";

const EMBED = new URL("./www/embed/", import.meta.url);
const START_WITHIN_MS = 120_000;
/** A function can recurse about as deep in these as in Chromium's Worker. Node's own is 4. */
const STACK_MB = { python: 0.67, javascript: 1 };

/** `parts` are its history, as JSON. A `problem` kept the job from ending. */
export type Ending =
  { outcome: Outcome; parts: string[]; faultStates: string[] } | { problem: string };

function setupFor(isPython: boolean): Setup {
  const python = isPython
    ? readdirSync(new URL("python/", EMBED)).map((name) => `python/${name}`)
    : [];
  const assets = ["dagling.wasm", ...python].map((path) => [
    path.replace("python/", ""),
    new Uint8Array(readFileSync(new URL(path, EMBED))).buffer,
  ]);
  return { assets: Object.fromEntries(assets) };
}

/** Starting the interpreter does not count towards `seconds`. */
export async function runInWorker(request: JobRequest, seconds: number): Promise<Ending> {
  const isPython = request.language === "python";
  const script = readFileSync(
    new URL(`${isPython ? "python" : "javascript"}-worker.js`, EMBED),
    "utf8",
  );
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(new URL("./check-thread.js", import.meta.url), {
    execArgv: ["--experimental-vm-modules", "--no-warnings"],
    workerData: { script, port: port2 },
    resourceLimits: { stackSizeMb: isPython ? STACK_MB.python : STACK_MB.javascript },
    transferList: [port2],
    stdout: true,
    stderr: true,
  });
  let clock: NodeJS.Timeout | undefined;
  const parts: string[] = [];
  let faultStates: string[] = [];
  const ending = await new Promise<Ending>((resolve) => {
    const allow = (ms: number, problem: string): void => {
      clearTimeout(clock);
      clock = setTimeout(() => resolve({ problem }), ms);
    };
    allow(START_WITHIN_MS, "its interpreter did not start");
    worker.on("error", (error) => resolve({ problem: `its Worker died: ${error}` }));
    port1.on("message", (message: WorkerMessage) => {
      if (message.type === "started")
        allow(seconds * 1000, `it was still running after ${seconds} s; --timeout allows more`);
      else if (message.type === "history") parts.push(message.part);
      else if (message.type === "faults") faultStates = message.states;
      else if (message.type === "done") resolve({ outcome: message.outcome, parts, faultStates });
      else if (message.type === "broken") resolve({ problem: message.message });
    });
    port1.postMessage(setupFor(isPython));
    port1.postMessage(request);
  });
  clearTimeout(clock);
  port1.close();
  await worker.terminate();
  return ending;
}
