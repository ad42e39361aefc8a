import type { Files } from "../files/files.js";
import { MemoryFiles } from "../files/memory.js";
import type { AsyncContext } from "./async-context.js";

export { nextTask } from "./next-task.js";

export function defaultFiles(): Files {
  return new MemoryFiles();
}

export async function compileWasm(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("./dagling.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  // Streaming compilation would refuse the wrong MIME type that many static hosts send.
  return WebAssembly.compile(await response.arrayBuffer());
}

export function createAsyncContext<T>(): AsyncContext<T> {
  let current: T | undefined;
  const setLater = (value: T | undefined): void =>
    queueMicrotask(() => {
      current = value;
    });
  return {
    followsEveryAwait: false,
    get: () => current,
    run(value, code) {
      const outer = current;
      current = value;
      try {
        return code();
      } finally {
        current = outer;
      }
    },
    resume(value, resolve) {
      // Only the promise's own continuations are queued between these two microtasks.
      setLater(value);
      resolve();
      setLater(undefined);
    },
  };
}

/** Does nothing, as a page cannot request a garbage collection. */
export function collectGarbage(): void {}
