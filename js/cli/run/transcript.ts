import { Printer } from "../../../www/sandbox/printer.js";

/** Keeps a copy of what is written to stdout from now on, up to the lab's limit. */
export class Transcript {
  #text = "";
  readonly #printer = new Printer((text) => {
    this.#text += text;
  });
  readonly add = this.#printer.print;

  constructor() {
    const { write } = process.stdout;
    const decoder = new TextDecoder();
    process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
      this.add(typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }));
      return Reflect.apply(write, process.stdout, [chunk, ...rest]);
    };
  }

  get text(): string {
    this.#printer.flush();
    return this.#text;
  }
}
