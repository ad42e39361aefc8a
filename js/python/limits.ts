// Makes Python raise MemoryError and RecursionError before Pyodide reaches a limit of its host.

import type { PyodideAPI } from "pyodide";

/** The exports of Pyodide's Emscripten module that are used here. */
interface EmscriptenModule {
  memory: WebAssembly.Memory;
  _emscripten_stack_get_current(): number;
  _emscripten_stack_get_end(): number;
  _PyThreadState_Get(): number;
  _PyUnstable_ThreadState_SetStackProtection(thread: number, start: number, size: number): number;
}

const PAGE_BYTES = 1 << 16;
/** Above this, Pyodide converts strings and buffers through signed pointers, and corrupts them. */
const MAX_HEAP_BYTES = 2 ** 31;
/**
 * Python measures only the part of its C stack that is in linear memory. Recursion through a
 * built-in was measured to use up to 3.3 times as much of the JavaScript engine's own stack.
 */
const HOST_STACK_BYTES_PER_BYTE = 4;
const PROBE_ARGUMENTS = new Array<number>(1024).fill(0);
const BYTES_PER_ARGUMENT = 8;

const getModule = (pyodide: PyodideAPI): EmscriptenModule => Reflect.get(pyodide, "_module");

/** Emscripten reports a failure to grow its memory as a failed allocation. */
export function limitHeap(pyodide: PyodideAPI): void {
  const { memory } = getModule(pyodide);
  memory.grow = (pages: number): number => {
    if (memory.buffer.byteLength + pages * PAGE_BYTES > MAX_HEAP_BYTES)
      throw new RangeError(`Python's heap would exceed ${MAX_HEAP_BYTES} bytes`);
    return WebAssembly.Memory.prototype.grow.call(memory, pages);
  };
}

/** Fits Python's C stack to the host's stack that is free now. Overflowing that is fatal. */
export function limitStack(pyodide: PyodideAPI): void {
  const module = getModule(pyodide);
  const top = module._emscripten_stack_get_current();
  const size = Math.min(
    Math.floor(measureFreeStackBytes() / HOST_STACK_BYTES_PER_BYTE),
    top - module._emscripten_stack_get_end(),
  );
  module._PyUnstable_ThreadState_SetStackProtection(module._PyThreadState_Get(), top - size, size);
}

function measureFreeStackBytes(): number {
  let depth = 0;
  const recurse = (): void => {
    depth++;
    Reflect.apply(recurse, undefined, PROBE_ARGUMENTS);
  };
  try {
    recurse();
  } catch {
    // The stack is full.
  }
  return depth * PROBE_ARGUMENTS.length * BYTES_PER_ARGUMENT;
}
