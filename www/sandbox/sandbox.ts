import { files, type Interpreter, loadAssets } from "./assets.js";
import { type JobRequest, NEEDS_BLOB, type Setup } from "./protocol.js";
import { framedWorker, ownOriginWorker } from "./workers.js";

/** A Worker that is kept from the site. Each runs one job, so no job's code can affect the next. */
export class Sandbox {
  static #spare: Sandbox | undefined;
  /** Remembered, since the browser reports each refusal to the site. */
  static #framesRefused = false;

  readonly interpreter: Interpreter;
  readonly #ending = new AbortController();
  readonly #death = Promise.withResolvers<string>();
  readonly #port: Promise<MessagePort>;
  #isFramed = true;

  /** Starts an interpreter ahead of the job that will need it. */
  static warm(interpreter: Interpreter): void {
    Sandbox.#spare = Sandbox.take(interpreter);
  }

  static closeSpare(): void {
    Sandbox.#spare?.close();
  }

  static take(interpreter: Interpreter): Sandbox {
    const spare = Sandbox.#spare;
    Sandbox.#spare = undefined;
    if (spare?.interpreter === interpreter && !spare.#ending.signal.aborted) return spare;
    spare?.close();
    return new Sandbox(interpreter);
  }

  private constructor(interpreter: Interpreter) {
    this.interpreter = interpreter;
    this.#port = this.#open();
    this.#port.catch(() => this.close());
  }

  async #open(): Promise<MessagePort> {
    const { script, assets } = await loadAssets(this.interpreter);
    const lifetime = { signal: this.#ending.signal, onDeath: this.#death.resolve };
    const framed = Sandbox.#framesRefused
      ? undefined
      : await framedWorker(script, files.frame, lifetime);
    // The lab runs strangers' links, so it has a frame or nothing.
    if (!framed && !files.frame) throw new Error(NEEDS_BLOB);
    Sandbox.#framesRefused ||= !framed;
    const port = framed ?? (await ownOriginWorker(files.workers[this.interpreter], lifetime));
    this.#isFramed = framed !== undefined;
    const setup: Setup = { assets, ownOrigin: framed ? undefined : { urls: files.python } };
    port.postMessage(setup);
    return port;
  }

  /** What the Worker said before this call has waited in its port, and is heard now. */
  async start(
    request: JobRequest,
    onMessage: (message: unknown) => void,
    onDeath: (reason: string) => void,
  ): Promise<void> {
    const port = await this.#port;
    // Nothing takes `import()` from JavaScript, so on this origin only the site's own files run.
    const isOwnFile = request.url?.startsWith(`${origin}/`);
    if (!this.#isFramed && request.language === "javascript" && !isOwnFile)
      throw new Error(NEEDS_BLOB);
    port.onmessage = ({ data }) => onMessage(data);
    void this.#death.promise.then(onDeath);
    port.postMessage(this.#isFramed ? { ...request, url: undefined } : request);
  }

  /** Ends the Worker. The messages that it has already posted are still delivered. */
  terminate(): void {
    this.#ending.abort();
  }

  /** Ends the Worker, and discards its undelivered messages. */
  close(): void {
    this.terminate();
    this.#port.then(
      (port) => port.close(),
      () => {},
    );
  }
}
