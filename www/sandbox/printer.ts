/** In characters. */
export const MOST_PRINTED = 2_000_000;
/** The size and the refill rate of the token bucket. Each message takes one token. */
const MAX_BURST_MESSAGES = 5000;
const MESSAGES_PER_MS = 1;

/**
 * Passes on what a job prints. Each call is sent at once, as a job that then enters an endless loop
 * leaves no opportunity to flush. Above a rate that would block the page, calls are batched, and
 * `isThrottled` tells the receiver that later text may be held back.
 */
export class Printer {
  readonly #send: (text: string, isThrottled: boolean) => void;
  #waiting = "";
  #length = 0;
  #tokens = MAX_BURST_MESSAGES;
  #refilledAtMs = performance.now();
  #isThrottled = false;

  constructor(send: (text: string, isThrottled: boolean) => void) {
    this.#send = send;
  }

  readonly print = (text: string): void => {
    const room = MOST_PRINTED - this.#length;
    if (room < 0) return;
    this.#length += text.length;
    const fits = text.length <= room;
    this.#waiting += fits ? text : `${text.slice(0, room)}\n(The rest is not kept.)\n`;
    if (!this.#isThrottled || this.#refillTokens() >= 1 || !fits) this.flush();
  };

  flush(): void {
    if (!this.#waiting && !this.#isThrottled) return;
    this.#tokens = Math.max(this.#refillTokens() - 1, 0);
    this.#isThrottled = this.#tokens < 1 && this.#length <= MOST_PRINTED;
    this.#send(this.#waiting, this.#isThrottled);
    this.#waiting = "";
  }

  #refillTokens(): number {
    const nowMs = performance.now();
    const added = (nowMs - this.#refilledAtMs) * MESSAGES_PER_MS;
    this.#refilledAtMs = nowMs;
    this.#tokens = Math.min(this.#tokens + added, MAX_BURST_MESSAGES);
    return this.#tokens;
  }
}
