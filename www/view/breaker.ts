// The buttons that break things. The view only asks: its host runs the job again.
import type { DAGStatus, Fault, RerunOptions } from "dagling";
import { html, type TemplateResult } from "lit";
import { duration } from "../ui/format.js";
import { type IconName, icon } from "../ui/icons.js";
import { ignoreRepeatedClicks } from "../ui/single-click.js";
import { dagNumber, justAfter } from "./ids.js";
import type { Player } from "./player.js";
import type { ViewAct } from "./types.js";

export class Breaker {
  readonly #view: EventTarget;
  readonly #player: Player;

  constructor(view: EventTarget, player: Player) {
    this.#view = view;
    this.#player = player;
  }

  /** A round time that is long enough to show in this run. */
  get delayMs(): number {
    const { startMs = 0, endMs = 0 } = this.#player.playhead ?? {};
    return Math.max(Number(((endMs - startMs) / 3).toPrecision(1)), 100);
  }

  /** For the faults that lie in wait for an attempt. */
  arm(fault: Fault): void {
    this.#ask({ fault });
  }

  /** For the faults that fire at a moment. */
  strike(fault: Fault): void {
    const ms = justAfter(this.#player.playhead?.ms ?? 0);
    this.#ask({ fault: { ...fault, at: { ms } } as Fault });
  }

  rerun(dagId: string, options: RerunOptions): void {
    this.#ask({ rerun: { dag: dagNumber(dagId), options } });
  }

  #ask(detail: ViewAct): void {
    this.#view.dispatchEvent(
      new CustomEvent("dagling-act", { detail, bubbles: true, composed: true }),
    );
  }
}

export function actButton(text: string, act: () => void, name: IconName = "bolt"): TemplateResult {
  return html`<button class="control small ${name === "bolt" ? "danger" : ""}" @click=${ignoreRepeatedClicks(act)}>${icon(name)}${text}</button>`;
}

/** It keeps its place, and the focus, while there is no master to restart. */
export function restartButton({ source }: DAGStatus, breaker: Breaker): TemplateResult {
  const up = source === "AM";
  const hint = up
    ? `It stays down for ${duration(breaker.delayMs)}`
    : "Go to a moment at which the DAG is running";
  return html`<button class="control small danger" aria-disabled=${!up} title=${hint}
    @click=${ignoreRepeatedClicks(() => up && breaker.strike({ kind: "restart-master", downMs: breaker.delayMs }))}>${icon("bolt")}Restart the master</button>`;
}
