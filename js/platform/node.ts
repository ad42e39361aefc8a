import type { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers";
import { diskFiles, fs } from "../files/disk.js";
import type { Files } from "../files/files.js";
import type { AsyncContext } from "./async-context.js";

export function defaultFiles(): Files {
  return diskFiles;
}

export async function compileWasm(): Promise<WebAssembly.Module> {
  // Functions compile when first called, so blocking here is quicker than a trip to a thread.
  return new WebAssembly.Module(fs.readFileSync(new URL("./dagling.wasm", import.meta.url)));
}

// Taken now, so that a test's fake timers do not stop the engine.
const immediate = setImmediate;

/** Runs `task` once microtasks have drained. */
export function nextTask(task: () => void): void {
  immediate(task);
}

export function createAsyncContext<T>(): AsyncContext<T> {
  const hooks = process.getBuiltinModule("node:async_hooks");
  const storage: AsyncLocalStorage<T | undefined> = new hooks.AsyncLocalStorage();
  return {
    followsEveryAwait: true,
    get: () => storage.getStore(),
    run: (value, code) => storage.run(value, code),
    resume: (_, resolve) => resolve(),
  };
}

let gc: (() => void) | undefined;

/** Runs a full garbage collection. */
export function collectGarbage(): void {
  gc ??= globalThis.gc ?? exposeGc();
  gc();
}

/** The flag adds `gc` only to the contexts that are created while it is set. */
function exposeGc(): () => void {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--expose-gc");
  const exposed = process.getBuiltinModule("node:vm").runInNewContext("gc");
  setFlagsFromString("--no-expose-gc");
  return exposed;
}
