// The entry point of the trap build: the SDK, and one function more. Tests get it from trap.js.
import { loadRuntime } from "../../js/runtime.ts";

export * from "../../js/index.ts";

/** Gives a function that panics in the instance that open sessions share, and throws the SDK's error. */
export async function loadTrap() {
  const runtime = await loadRuntime();
  return () => runtime.call((wasm) => wasm.trap());
}
