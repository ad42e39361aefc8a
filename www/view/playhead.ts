import type { History } from "dagling";

/** How long a run plays for at speed 1, whatever its modelled length. */
const PLAY_MS = 5000;

/** A position in a history, and how it moves. It has no clock: the caller says how long has passed. */
export class Playhead {
  readonly #history: History;
  startMs = 0;
  endMs = 0;
  ms = 0;
  /** It stays false at the end, so that what arrives later is played too. */
  paused = false;
  /** The start of the stretch that is scaled to `PLAY_MS`. */
  #originMs = 0;
  /** Where it is to carry on from, until the history has grown that far. */
  #resumeAtMs: number | undefined;

  constructor(history: History, resumeAtMs?: number) {
    this.#history = history;
    this.#resumeAtMs = resumeAtMs;
    this.measure();
  }

  get atEnd(): boolean {
    return this.ms >= this.endMs;
  }

  get moving(): boolean {
    return !this.paused && !this.atEnd;
  }

  /** Call it when the history has grown. */
  measure(): void {
    const history = this.#history;
    if (this.atEnd) this.#originMs = this.ms;
    const startsAtZero = history.at(0).listDAGs({ len: 1 }).total > 0;
    this.startMs = startsAtZero ? 0 : (history.nextEventMs(0) ?? 0);
    this.endMs = history.previousEventMs(Number.POSITIVE_INFINITY) ?? 0;
    this.ms = Math.max(this.ms, this.startMs);
    this.#originMs = Math.max(this.#originMs, this.startMs);
    if (this.#resumeAtMs === undefined) return;
    const wanted = this.#resumeAtMs;
    this.seek(wanted);
    this.paused = false;
    if (wanted > this.endMs) this.#resumeAtMs = wanted;
  }

  advance(realMs: number): void {
    if (!this.moving) return;
    this.ms = Math.min(this.endMs, this.ms + ((this.endMs - this.#originMs) * realMs) / PLAY_MS);
  }

  play(): void {
    if (this.atEnd) this.seek(this.startMs);
    this.paused = false;
  }

  seek(ms: number): void {
    this.ms = Math.min(Math.max(ms || 0, this.startMs), this.endMs);
    this.#originMs = this.startMs;
    this.#resumeAtMs = undefined;
    this.paused = true;
  }

  /** To the next or the previous moment at which something happened. */
  step(direction: 1 | -1): void {
    this.seek(
      direction > 0
        ? (this.#history.nextEventMs(this.ms) ?? this.endMs)
        : (this.#history.previousEventMs(this.ms) ?? this.startMs),
    );
  }
}
