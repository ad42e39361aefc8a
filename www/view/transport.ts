// Play, pause, step, speed and the scrubber.
import { css, html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { duration } from "../ui/format.js";
import { type IconName, icon } from "../ui/icons.js";
import type { Player } from "./player.js";
import type { Playhead } from "./playhead.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];
const NOTCHES = 500;

export function transport(player: Player, setSpeed: (speed: number) => void): TemplateResult {
  const { ms = 0, startMs = 0, endMs = 0, moving, atEnd } = player.playhead ?? {};
  const idle = !player.moment;
  const notch = endMs > startMs ? ((ms - startMs) / (endMs - startMs)) * NOTCHES : 0;
  const button = (label: string, name: IconName, move: (playhead: Playhead) => void, kind = "") =>
    html`<button class="control square ${kind}" aria-label=${label} title=${label} ?disabled=${idle}
      @click=${() => player.move(move)}>${icon(name)}</button>`;
  const scrub = (event: Event): void => {
    const share = (event.target as HTMLInputElement).valueAsNumber / NOTCHES;
    player.move((at) => at.seek(share < 1 ? startMs + share * (endMs - startMs) : at.endMs));
  };
  const [label, name]: [string, IconName] = moving
    ? ["Pause", "pause"]
    : atEnd && !idle
      ? ["Replay", "replay"]
      : ["Play", "play"];
  return html`
    <div class="transport" role="group" aria-label="Playback">
      ${button("Step back", "back", (at) => at.step(-1))}
      ${button(label, name, (at) => (moving ? at.seek(at.ms) : at.play()), "primary")}
      ${button("Step forward", "forward", (at) => at.step(1))}
      <input type="range" aria-label="Modelled time" aria-valuetext=${duration(ms)} max=${NOTCHES}
        .value=${live(String(Math.round(notch)))} ?disabled=${idle} @input=${scrub} />
      <span class="clock number"><b>${duration(ms)}</b> <span class="muted">of ${duration(endMs)}, modelled</span></span>
      <select class="control" aria-label="Speed"
        @change=${(event: Event) => setSpeed(Number((event.target as HTMLSelectElement).value))}>
        ${[...new Set([...SPEEDS, player.speed])].map(
          (speed) =>
            html`<option value=${speed} .selected=${speed === player.speed}>${speed}×</option>`,
        )}
      </select>
    </div>`;
}

export const transportStyles = css`
  .transport { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; padding: 8px 14px; }
  .transport input { flex: 1 1 90px; width: 0; min-width: 0; height: 24px; margin: 0 6px; accent-color: var(--dl-accent); }
  @container (width < 500px) { .transport input { flex-basis: calc(100% - 130px); } }
  .transport select { padding: 0 2px 0 6px; }
  .clock { min-width: 168px; margin-right: auto; font-size: 12px; }
`;
