import { compileWasm } from "#platform";
import { DaglingError, type ErrorCode } from "./errors.js";
import createGlue from "./generated/glue.js";

export type Wasm = ReturnType<typeof createGlue>;

/** One instance of the wasm module. Sessions share it until it traps; later ones get a new one. */
export class Runtime {
  readonly #wasm: Wasm = createGlue();
  readonly #memory: WebAssembly.Memory;
  #trap: DaglingError | undefined;
  /** Whoever has promises to settle if it traps. */
  readonly onTrap = new Set<(trap: DaglingError) => void>();

  constructor(module: WebAssembly.Module) {
    this.#wasm.initSync({ module });
    this.#memory = this.#wasm.wasmMemory();
    this.#wasm.logPanics();
  }

  get trap(): DaglingError | undefined {
    return this.#trap;
  }

  /** wasm memory never shrinks, so this is the most that has been needed. */
  get memoryBytes(): number {
    return this.#memory.buffer.byteLength;
  }

  /** Every call into wasm goes through here, which makes it the one place that catches a trap. */
  call<T>(code: (wasm: Wasm) => T): T {
    if (this.#trap) throw this.#trap;
    try {
      return code(this.#wasm);
    } catch (error) {
      throw this.#translate(error);
    }
  }

  /**
   * For calls that user code makes, at any depth. A stack that overflowed inside wasm would leave
   * the engine half updated, so this overflows first if the stack is nearly full.
   */
  callFromTask<T>(code: (wasm: Wasm) => T): T {
    Reflect.apply(doNothing, undefined, STACK_PROBE);
    return this.call(code);
  }

  #translate(error: unknown): unknown {
    const { code, message } = Object(error) as { code?: ErrorCode; message: string };
    if (!this.#trap && !(error instanceof WebAssembly.RuntimeError)) {
      return code === undefined || error instanceof DaglingError
        ? error
        : new DaglingError(code, message);
    }
    if (!this.#trap) {
      const advice = "its sessions cannot go on; create a new session";
      const trap = new DaglingError("ENGINE", `the engine has trapped (${message}) and ${advice}`, {
        cause: error,
      });
      this.#trap = trap;
      for (const settle of [...this.onTrap]) settle(trap);
      this.onTrap.clear();
    }
    return this.#trap;
  }
}

const STACK_PROBE = new Array<number>(4096).fill(0);

function doNothing(): void {}

let module: Promise<WebAssembly.Module> | undefined;
let current: Runtime | undefined;

/**
 * Supplies the wasm module, for hosts where it cannot be fetched from beside the script. Call it
 * before the first session.
 */
export function useWasm(source: WebAssembly.Module | BufferSource): void {
  module =
    source instanceof WebAssembly.Module ? Promise.resolve(source) : WebAssembly.compile(source);
}

export async function loadRuntime(): Promise<Runtime> {
  try {
    module ??= compileWasm();
    const compiled = await module;
    if (current === undefined || current.trap) current = new Runtime(compiled);
    return current;
  } catch (cause) {
    // The next call tries again.
    module = undefined;
    throw new DaglingError("ENGINE", `dagling could not load its wasm module: ${cause}`, { cause });
  }
}
