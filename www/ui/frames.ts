// Fits long work in between the frames that the page draws.
import { nextTask } from "../../js/platform/next-task.js";

/** A page that is out of sight may have no frames. */
const LONGEST_FRAME_MS = 100;
/** How far into a frame work may go on. At 60 Hz, the next is due after 16.7. */
const SLICE_MS = 11;
/** Work that is done within this does not wait for a frame. */
export const AT_ONCE_MS = 2;
/** Work passes over this many full frames in a row, and then takes some time all the same. */
const MOST_PASSED = 2;

/** Resolves once the next frame has been drawn, to the time at which it began. */
export function frameEnded(): Promise<number> {
  return new Promise((resolve) => {
    requestAnimationFrame((beganAt) => setTimeout(resolve, 0, beganAt));
    setTimeout(() => resolve(performance.now()), LONGEST_FRAME_MS);
  });
}

let lastAsked: Promise<unknown> = Promise.resolve();
let fullFrames = 0;

/** Waits for a frame with time to spare, and resolves to how much. A frame goes to one caller. */
export function spareMs(): Promise<number> {
  const spare = lastAsked.then(nextSpareMs);
  lastAsked = spare;
  return spare;
}

async function nextSpareMs(): Promise<number> {
  for (;;) {
    const beganAt = document.hidden ? performance.now() : await frameEnded();
    // What was waiting to be drawn goes first.
    await new Promise<void>(nextTask);
    const usedMs = performance.now() - beganAt;
    fullFrames = usedMs < SLICE_MS ? 0 : fullFrames + 1;
    if (fullFrames === 0) return SLICE_MS - usedMs;
    // More with each, as on a slow machine every frame is full, but in proportion to the frame.
    if (fullFrames > MOST_PASSED) return Math.min(fullFrames, Math.max(SLICE_MS, usedMs / 2));
  }
}

/** The time that one piece of long work may take. */
export class TimeSlices {
  #until = performance.now() + AT_ONCE_MS;

  /** For the middle of the work. It waits only if the time is used up. */
  async pause(): Promise<void> {
    if (performance.now() >= this.#until) this.#until = (await spareMs()) + performance.now();
  }
}

/** A queue of work, which goes on while the frame has time to spare. */
export class Chores {
  #last = Promise.resolve();
  #waiting = 0;
  #time = new TimeSlices();

  add(chore: () => Promise<void>): void {
    if (this.#waiting++ === 0) this.#time = new TimeSlices();
    this.#last = this.#last
      .then(() => this.pause())
      .then(chore)
      .finally(() => this.#waiting--);
  }

  /** For the middle of a chore. */
  pause(): Promise<void> {
    return this.#time.pause();
  }
}
