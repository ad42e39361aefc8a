// Describes a fatal error of the interpreter, which no `except` can catch.

/** The first two writes of the stack dump that a fatal error prints. */
const DUMP_PREFIX = ["Stack (most recent call first):\n", "  File "];

/** Filters that stack dump out of an output stream. */
export class StackDump {
  readonly #decoder = new TextDecoder();
  #buffered: Uint8Array[] = [];

  constructor(readonly forward: (bytes: Uint8Array) => void) {}

  readonly write = (bytes: Uint8Array): number => {
    if (!this.#matchesDump(bytes)) this.flush();
    if (this.#matchesDump(bytes)) this.#buffered.push(bytes.slice());
    else this.forward(bytes);
    return bytes.length;
  };

  #matchesDump(bytes: Uint8Array): boolean {
    const next = DUMP_PREFIX[this.#buffered.length];
    if (next === undefined) return true;
    return bytes.length === next.length && this.#decoder.decode(bytes) === next;
  }

  /** Forwards the buffered writes, which were the script's output. */
  flush(): void {
    for (const bytes of this.#buffered.splice(0)) this.forward(bytes);
  }

  getText(): string {
    return this.#buffered.map((bytes) => this.#decoder.decode(bytes)).join("");
  }
}

export function describeCrash(cause: unknown, stack: string): string {
  const scriptFrame = stack.match(/^ {2}File ("(?!\/lib\/python3|<).*)$/m)?.[1];
  const location = scriptFrame ? `, at ${scriptFrame}` : "";
  // Firefox has an InternalError where others have a RangeError.
  const reason = /call stack size|too much recursion/.test(String(cause))
    ? `calls or data were nested too deeply${location}`
    : `${cause}${location}`;
  return `Python has crashed: ${reason}. It cannot run another script until loadPython is called again`;
}
