import { LitElement } from "lit";
import { frameEnded } from "../ui/frames.js";

let lastTurn: Promise<unknown> = Promise.resolve();

/**
 * The graph, the timeline or the inspector. For a large run they take turns, a frame each, so that
 * no frame pays for all three. Whose turn it is draws the latest moment, and skips any it missed.
 */
export abstract class PartElement extends LitElement {
  takesTurns = false;

  protected override scheduleUpdate(): ReturnType<LitElement["scheduleUpdate"]> {
    if (!this.takesTurns) return super.scheduleUpdate();
    // A part is made in the frame that opens its DAG, which has had enough to do.
    const turn = this.hasUpdated ? lastTurn : lastTurn.then(frameEnded);
    lastTurn = turn.then(frameEnded);
    return turn.then(() => super.scheduleUpdate());
  }
}
