import type { HistoryFeed, Session, SessionEvent } from "dagling";
import type { Print } from "./job.js";
import { inPieces } from "./pieces.js";
import { MOST_PRINTED, Printer } from "./printer.js";
import type { JobRequest, WorkerMessage } from "./protocol.js";

const SEND_EVERY_MS = 50;
const MOST_PROMPT_SENDS = 200;

/** Streams a session's history, and what its job prints, from the Worker to the page. */
export class Reporter {
  stdout = "";
  readonly #session: Session;
  readonly #send: (message: WorkerMessage) => void;
  readonly #feed: HistoryFeed;
  readonly #printer: Printer;
  readonly #timer = setInterval(() => this.#report(), SEND_EVERY_MS);
  readonly #request: JobRequest;
  /** The DAG that a Python script waits for, while that is suspended. */
  #suspended: string | undefined;
  #sentFaultStates = "";
  #promptSends = 0;
  #sentAt = 0;

  constructor(session: Session, request: JobRequest, send: (message: WorkerMessage) => void) {
    this.#session = session;
    this.#request = request;
    this.#send = send;
    this.#feed = session.followHistory();
    this.#printer = new Printer((text, isThrottled) =>
      send({ type: "printed", text, isThrottled }),
    );
    // Timers do not fire while Python runs, and a DAG's first task may never return.
    session.subscribe((event) => this.#hear(event));
  }

  readonly print: Print = (text, stream) => {
    if (this.isLeftSuspended()) return;
    if (stream === "stdout" && this.stdout.length < MOST_PRINTED) this.stdout += text;
    this.#printer.print(text);
  };

  /**
   * Python kills a DAG that stays suspended, as nothing on its thread could resume it. The page can,
   * by branching, so it is told nothing from that kill on.
   */
  isLeftSuspended(): boolean {
    if (!this.#suspended) return false;
    return this.#session.getDAGClient(this.#suspended).getDAGStatus().state === "KILLED";
  }

  #hear(event: SessionEvent): void {
    if (this.isLeftSuspended()) return;
    const isSuspension = event.type === "dag" && event.state === "SUSPENDED";
    if (event.type === "dag" && this.#request.language === "python")
      this.#suspended = isSuspension && !this.#willKill(event.dagId) ? event.dagId : undefined;
    const isPrompt =
      ["dag", "fault"].includes(event.type) && this.#promptSends++ < MOST_PROMPT_SENDS;
    const isDue = performance.now() - this.#sentAt > SEND_EVERY_MS;
    if (isSuspension || this.#suspended || isPrompt || isDue) this.#report();
  }

  #willKill(dagId: string): boolean {
    const { faults = [] } = this.#request.options;
    return faults.some(
      ({ kind, dag }) => kind === "kill-dag" && (!dag || dagId.endsWith(`_${dag}`)),
    );
  }

  #report(): void {
    if (this.isLeftSuspended()) return;
    this.#printer.flush();
    this.#reportFaultStates();
    for (const piece of inPieces(this.#feed.next()))
      this.#send({ type: "history", part: JSON.stringify(piece) });
    this.#sentAt = performance.now();
  }

  #reportFaultStates(): void {
    if (!this.#request.options.faults?.length) return;
    const states = this.#session.getFaults().map(({ state }) => state);
    if (String(states) === this.#sentFaultStates) return;
    this.#sentFaultStates = String(states);
    this.#send({ type: "faults", states });
  }

  finish(): void {
    clearInterval(this.#timer);
    this.#report();
  }
}
