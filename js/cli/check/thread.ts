// Stands in for a browser's Worker, so that the embed's own built script runs the job.

import { resolveObjectURL } from "node:buffer";
import * as vm from "node:vm";
import { type MessagePort, workerData } from "node:worker_threads";
import type { WorkerMessage } from "../../../www/sandbox/protocol.js";

const { script, port }: { script: string; port: MessagePort } = workerData;

const modules = new Map<string, Promise<vm.Module>>();

/** The sandbox can import only the blobs that it has made. */
function link(url: string): Promise<vm.Module> {
  const blob = url.startsWith("blob:") && resolveObjectURL(url);
  if (!blob) throw new TypeError(`a job can import only "dagling", at its top, and not "${url}"`);
  const linked =
    modules.get(url) ??
    blob.text().then(
      (source) =>
        new vm.SourceTextModule(source, {
          identifier: url,
          importModuleDynamically,
          initializeImportMeta: (meta) => Object.assign(meta, { url }),
        }),
    );
  modules.set(url, linked);
  return linked;
}

async function importModuleDynamically(url: string): Promise<vm.Module> {
  const module = await link(url);
  await module.link(link);
  await module.evaluate();
  return module;
}

const scope = globalThis as unknown as Record<string, (event: unknown) => void>;
process.on("unhandledRejection", (reason) => scope.onunhandledrejection({ reason }));
// As in a browser, an error that `onerror` does not handle goes on to the Worker's owner.
process.on("uncaughtException", (error) => {
  if (!globalThis.onerror?.(String(error), undefined, undefined, undefined, error)) throw error;
});

// Node sets it up on first use, from the globals that are about to go. The bundler would drop `void Response`.
Reflect.get(globalThis, "Response");
Object.assign(globalThis, {
  self: globalThis,
  // Pyodide asks whether it is in one.
  WorkerGlobalScope: Object,
  location: new URL("blob:null/worker"),
  postMessage() {},
  fetch: () => Promise.reject(new TypeError("a job has no network")),
});

function deleteProperties(target: object, names: string): void {
  for (const name of names.split(" ")) Reflect.deleteProperty(target, name);
}

// A job that depends on Node's own APIs would pass here and fail for its readers.
deleteProperties(globalThis, "process localStorage sessionStorage Storage Navigator");
deleteProperties(console, "Console");
deleteProperties(
  Performance.prototype,
  "eventLoopUtilization nodeTiming markResourceTiming timerify",
);
// Chromium does not have it.
deleteProperties(ReadableStream, "from");
// The sandbox is not a secure context.
deleteProperties(globalThis, "SharedArrayBuffer CryptoKey SubtleCrypto");
deleteProperties(Object.getPrototypeOf(crypto), "randomUUID subtle");

// Pyodide loads through `Response`, which in Node needs these, so they stay until the job starts.
const postToPort = port.postMessage.bind(port);
port.postMessage = (message: WorkerMessage) => {
  if (message.type === "started")
    deleteProperties(globalThis, "Buffer global setImmediate clearImmediate WebSocket");
  postToPort(message);
};

// A browser's timer is a number, which Node's `clearTimeout` takes too.
for (const name of ["setTimeout", "setInterval"] as const) {
  const timer = globalThis[name];
  Reflect.set(globalThis, name, (...args: unknown[]) =>
    Number(Reflect.apply(timer, globalThis, args)),
  );
}

// Node's own would tell a library that it runs in Node.
Object.defineProperty(globalThis, "navigator", {
  configurable: true,
  value: { userAgent: "dagling", language: "en-US", languages: ["en-US"], hardwareConcurrency: 1 },
});

new vm.Script(script, { filename: location.href, importModuleDynamically }).runInThisContext();
scope.onmessage({ ports: [port] });
