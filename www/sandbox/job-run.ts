import { type History, loadHistory } from "dagling";
import { is } from "valibot";
import { Chores, frameEnded, spareMs } from "../ui/frames.js";
import { messageOf } from "../ui/message.js";
import { forgetDownloads } from "./downloads.js";
import { MOST_PRINTED } from "./printer.js";
import { type JobRequest, type Outcome, WorkerMessage } from "./protocol.js";
import { Sandbox } from "./sandbox.js";

/** A Worker that the browser ends raises no event, so a long silence is the only sign. */
const SILENCE_MS = 15_000;

/** One run of a job in a sandbox of its own, and what has come from it so far. */
export class JobRun {
  readonly request: JobRequest;
  /** Whether the interpreter is up, and the job's code has begun. */
  started = false;
  history: History | undefined;
  printed = "";
  /** Whether the Worker may be holding back text that was printed after `printed`. */
  isPrintThrottled = false;
  sweptRuns = 0;
  outcome: Outcome | undefined;
  /** What is wrong with the Worker, as opposed to the job. */
  problem: string | undefined;
  /** The latest state of each fault in `request.options.faults`. */
  faultStates: readonly string[] = [];
  stopped = false;
  readonly #onChange: () => void;
  /** Set while messages are accepted, which continues after `stop`. */
  #sandbox: Sandbox | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;
  /** The Worker can be far ahead, and frames are drawn while the page catches up. */
  readonly #chores = new Chores();
  #isPrintUpdateScheduled = false;

  constructor(request: JobRequest, onChange: () => void) {
    this.request = request;
    this.#onChange = onChange;
    const sandbox = Sandbox.take(request.language === "python" ? "python" : "javascript");
    this.#sandbox = sandbox;
    this.#enqueue(async () => {
      if (this.stopped) return;
      await sandbox.start(
        request,
        (message) => this.#handleMessage(message),
        (reason) => this.#enqueue(() => Promise.reject(`its Worker died (${reason})`)),
      );
    });
  }

  get busy(): boolean {
    return this.#sandbox !== undefined && !this.stopped;
  }

  /** Printed text bypasses the queue, as a job can send thousands of lines at once. */
  #handleMessage(message: unknown): void {
    const { type, text, isThrottled } = Object(message);
    if (type === "printed" && typeof text === "string")
      this.#appendPrinted(text, isThrottled === true);
    else this.#enqueue(() => this.#receive(message));
  }

  #appendPrinted(text: string, isThrottled: boolean): void {
    this.isPrintThrottled = isThrottled;
    if (this.printed.length <= MOST_PRINTED) this.printed += text;
    if (this.#isPrintUpdateScheduled) return;
    this.#isPrintUpdateScheduled = true;
    void frameEnded().then(() => {
      this.#isPrintUpdateScheduled = false;
      this.#enqueue(async () => {});
    });
  }

  #enqueue(step: () => Promise<void>): void {
    this.#chores.add(async () => {
      if (!this.#sandbox) return;
      try {
        this.problem = undefined;
        await step();
        if (this.busy) this.#watch();
      } catch (error) {
        this.#release();
        if (this.stopped) return;
        if (!this.started) forgetDownloads();
        this.problem = `The job could not run: ${messageOf(error)}.`;
      }
      await this.#chores.pause();
      if (this.#sandbox || !this.stopped) this.#onChange();
    });
  }

  async #receive(message: unknown): Promise<void> {
    if (!is(WorkerMessage, message)) throw new Error("its Worker sent a message of no known kind");
    switch (message.type) {
      case "started":
        this.started = true;
        break;
      case "history":
        if (this.history) this.history.append(JSON.parse(message.part));
        else this.history = await loadHistory(message.part);
        break;
      case "faults":
        this.faultStates = message.states;
        break;
      case "swept":
        this.sweptRuns = message.runs;
        break;
      case "done":
        this.outcome = message.outcome;
        // The Worker can finish before a `stop` that is called while its messages are queued.
        this.stopped = false;
        this.#release();
        // So that the next run, or a branch of this one, does not wait for Python.
        if (this.request.language === "python") Sandbox.warm("python");
        break;
      case "broken":
        throw new Error(message.message);
    }
  }

  /** It only warns: the Worker may be in one long task. */
  #watch(): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => {
      this.problem = `The Worker has not answered for ${SILENCE_MS / 1000} seconds. The job may be in an endless loop, or the Worker may have died. Stop ends it.`;
      this.#onChange();
    }, SILENCE_MS);
  }

  #release(): void {
    clearTimeout(this.#watchdog);
    this.#sandbox?.close();
    this.#sandbox = undefined;
  }

  /** Ends the job wherever it is. The history and output that its Worker has sent still arrive. */
  stop(): void {
    if (!this.busy) return;
    this.stopped = true;
    this.problem = undefined;
    clearTimeout(this.#watchdog);
    this.#sandbox?.terminate();
  }

  close(): void {
    this.stop();
    this.#release();
    // After the view has let go of it, and after a load that is under way.
    this.#chores.add(() => spareMs().then(() => this.history?.close()));
  }
}
