import { css, html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { define } from "../../ui/define.js";
import { number } from "../../ui/format.js";
import { type IconName, icon } from "../../ui/icons.js";
import { keepFocus } from "../../ui/keep-focus.js";
import { stateStyles } from "../../ui/state.js";
import { theme } from "../../ui/theme.js";
import type { Moment, Selection, Vertex } from "../moment.js";
import { PartElement } from "../part.js";
import { select, taskStyles } from "../tasks.js";
import type { DaglingView } from "../types.js";
import { Camera, ZOOM_STEP } from "./camera.js";
import { arrowheads, edgeLabel, edgeLegend, edgeLine, edgeStyles } from "./edge-line.js";
import { type Extent, extentFrom, MOST_EDGES, MOST_VERTICES } from "./extent.js";
import { figureOf, layOutFigure } from "./figure.js";
import type { Layout } from "./layout.js";
import { type Outline, outlineOf } from "./outline.js";
import { type Detail, vertexBox, vertexStyles } from "./vertex-box.js";

/** With more boxes than this, only what can be seen and read is drawn in full. */
const MOST_ALWAYS_DRAWN = 16;
const SMALLEST_LEGIBLE = 0.4;
const SMALLEST_NAMED = 0.22;
/** Below this a box is a few pixels across, and has no room for a shape. */
const SMALLEST_SHAPED = 0.05;
const NEAR = 260;
/** Past this many boxes and lines, dashes take too long to paint. */
const CROWD = 64;
/** Boxes that are out of sight are added this many at a time, so that no frame pays for them all. */
const ADDED_AT_ONCE = 25;

const styles = css`
  :host { display: flex; flex-direction: column; min-height: 0; }
  .limit { display: flex; flex-wrap: wrap; gap: 2px 12px; padding: 6px 14px; font-size: 13px; }
  .viewport {
    flex: 1; display: flex; overflow: auto; contain: size; outline-offset: -2px; cursor: grab; user-select: none;
    touch-action: pan-x pan-y;
    background: radial-gradient(var(--dl-border) 1px, transparent 1.2px) 0 0 / 18px 18px local;
  }
  .room { flex: none; margin: auto; overflow: clip; }
  .drawing { position: relative; transform-origin: 0 0; }
  .crowded .edge.edge.wide { stroke-dasharray: none; stroke-width: 4; }
  .tiny .plain button { overflow: visible; font-size: 0; }
  .drawing > svg { display: block; contain: layout; }
  .tools { display: flex; flex-wrap: wrap; justify-content: flex-end; align-items: center; gap: 4px; padding: 4px 14px 6px; font-size: 12px; }
  .zoom { display: flex; gap: 4px; }
  .legend { flex: auto; display: flex; flex-wrap: wrap; gap: 0 14px; }
  .legend span { display: inline-flex; align-items: center; gap: 6px; }
  .legend svg { width: 24px; height: 10px; }
  .legend i { width: 7px; height: 7px; border-radius: 50%; background: var(--dl-failed); }
`;

/** `<dagling-graph>` draws a moment, and raises `dagling-select` for what is clicked. */
export class GraphElement extends PartElement {
  static override styles = [theme, stateStyles, taskStyles, vertexStyles, edgeStyles, styles];
  static override properties = {
    moment: { attribute: false },
    selection: { attribute: false },
    direction: {},
    first: { state: true },
    unfolded: { state: true },
  };
  declare moment: Moment;
  declare selection: Selection | undefined;
  declare direction: DaglingView["direction"];
  /** Where the drawn part of a very large graph starts. */
  declare private first: number | undefined;
  declare private unfolded: boolean | undefined;

  readonly #camera = new Camera(this);
  #outlined: { key: string; outline: Outline; extent: Extent } | undefined;
  /** How many of the extent's boxes are in the page, whether they can be seen or not. */
  #added = 0;
  /** The selected vertex, once it has been brought into sight. */
  #revealed: string | undefined;
  /** Whether this drawing has had a box brought into sight. Its corner may be empty. */
  #isAimed = false;
  /** It stays once it is true, as a legend that came and went would resize the graph. */
  #hasRetries = false;

  constructor() {
    super();
    keepFocus(this, ".viewport");
  }

  override willUpdate(changed: PropertyValues): void {
    this.#hasRetries ||= this.moment.vertices.some(({ taskStates }) => /[a-z]/.test(taskStates));
    // One element draws all of a session's DAGs, as a new one would have to measure the page again.
    if (changed.has("moment") && changed.get("moment")?.status.id !== this.moment.status.id) {
      this.first = this.unfolded = this.#revealed = this.#outlined = undefined;
      this.#isAimed = false;
      this.#camera.reset();
    }
    if (changed.has("unfolded")) [this.#revealed, this.#isAimed] = [undefined, false];
  }

  override updated(): void {
    if (this.#added < (this.#outlined?.extent.slots.length ?? 0)) this.requestUpdate();
  }

  #outline(): { outline: Outline; extent: Extent } {
    const { vertices, edges } = this.moment;
    const key = JSON.stringify([
      this.first,
      this.unfolded,
      edges.length,
      vertices.map(({ name }) => name),
    ]);
    if (this.#outlined?.key !== key) {
      const outline = outlineOf(this.moment, !this.unfolded);
      const first = Math.min(this.first ?? 0, Math.max(outline.slots.length - 1, 0));
      this.#outlined = { key, outline, extent: extentFrom(outline, first) };
      this.#added = 0;
    }
    return this.#outlined;
  }

  /** Keeps a new selection in sight, or else what is running, or at first where the work starts. */
  #follow(shown: readonly Vertex[], layout: Layout): void {
    const selected = this.selection?.vertex;
    const target =
      selected !== this.#revealed
        ? shown.findIndex(({ name }) => name === selected)
        : shown.findIndex(
            ({ progress }) => this.#camera.following && !selected && progress.runningTaskCount > 0,
          );
    const aim =
      target >= 0 || this.#isAimed ? target : shown.findIndex(({ stage }) => !stage.skipped);
    if (this.#camera.isMeasured) [this.#revealed, this.#isAimed] = [selected, true];
    if (aim >= 0) this.#camera.reveal(layout.boxes[aim]);
  }

  override render(): TemplateResult {
    const camera = this.#camera;
    const { outline, extent } = this.#outline();
    const { boxes, lines } = figureOf(this.moment, outline, extent, this.selection?.vertex);
    const isVertical = this.direction ? this.direction === "vertical" : camera.isUpright;
    const layout = layOutFigure({ boxes, lines }, isVertical);
    camera.aimAt(layout);
    this.#follow(
      boxes.map(({ vertex }) => vertex),
      layout,
    );

    const { width, height } = layout;
    const dag = this.moment.status.id;
    const { scale, listener } = camera;
    const crowded = lines.length + boxes.length > CROWD;
    const detailAt = (x: number, y: number): Detail => {
      // What can be seen is known once the viewport has been measured, and that is quick while it is empty.
      if (!camera.isMeasured) return "name";
      if (boxes.length <= MOST_ALWAYS_DRAWN) return "full";
      if (!camera.sees({ x, y }, NEAR)) return "name";
      return scale < SMALLEST_SHAPED ? "tone" : scale < SMALLEST_LEGIBLE ? "state" : "full";
    };
    if (camera.isMeasured) this.#added = Math.min(this.#added + ADDED_AT_ONCE, boxes.length);
    const details = layout.boxes.map(({ x, y, width, height }, index) => {
      const detail = detailAt(x + width / 2, y + height / 2);
      return detail !== "name" || index < this.#added ? detail : undefined;
    });
    return html`
      ${extent.slots.length < outline.slots.length ? this.#limit(extent, outline) : nothing}
      <div class="viewport" role="group" aria-label="Graph" aria-busy=${this.#added < boxes.length} tabindex="0"
        @pointerdown=${listener} @pointermove=${listener} @wheel=${listener} @touchstart=${listener} @touchmove=${listener}
        @scroll=${listener} @keydown=${this.#press} @click=${this.#clickBackground}>
        <div class="room" .style=${`width: ${width * scale}px; height: ${height * scale}px`}>
          <div class="drawing ${crowded ? "crowded" : ""} ${scale < SMALLEST_NAMED ? "tiny" : ""}" .style=${`width: ${width}px; scale: ${scale}`}>
            <svg width=${width} height=${height} aria-hidden="true">
              ${arrowheads}
              ${lines.map((line, index) =>
                details[line.from] || details[line.to]
                  ? edgeLine(line, layout.links[index].path, !crowded)
                  : nothing,
              )}
            </svg>
            ${boxes.map(({ vertex, round }, index) => {
              const [box, detail] = [layout.boxes[index], details[index]];
              return detail ? vertexBox(dag, vertex, box, this.selection, detail, round) : nothing;
            })}
            ${lines.map((line, index) => {
              const { label } = layout.links[index];
              return detailAt(label.x, label.y) === "full" ? edgeLabel(line, label) : nothing;
            })}
          </div>
        </div>
      </div>
      ${this.#tools(outline)}`;
  }

  #tools({ folds }: Outline): TemplateResult {
    const camera = this.#camera;
    const button = (label: string, name: IconName, press: () => void): TemplateResult =>
      html`<button class="control square small" aria-label=${label} title=${label} @click=${press}>${icon(name)}</button>`;
    const toggle = (): void => {
      this.unfolded = !this.unfolded;
      this.first = 0;
      camera.reset();
    };
    return html`
      <div class="tools">
        <div class="legend muted">
          ${edgeLegend}
          ${this.#hasRetries ? html`<span><i></i>several attempts</span>` : nothing}
        </div>
        <slot></slot>
        ${folds.length > 0 ? html`<button class="control small" @click=${toggle}>${this.unfolded ? "Fold" : "Unfold"} rounds</button>` : nothing}
        <div class="zoom">
        ${button("Zoom out", "minus", () => camera.zoomBy(1 / ZOOM_STEP))}
        ${button("Zoom in", "plus", () => camera.zoomBy(ZOOM_STEP))}
        ${button("Fit the graph", "fit", () => camera.fit())}
        </div>
      </div>`;
  }

  #limit({ first, slots }: Extent, outline: Outline): TemplateResult {
    const [end, total] = [first + slots.length, outline.slots.length];
    const turn = (label: string, to: number, disabled: boolean): TemplateResult =>
      html`<button class="link" ?disabled=${disabled} @click=${() => {
        this.first = to;
      }}>${label}</button>`;
    return html`
      <p class="limit">
        <span>Vertices ${number(first + 1)} to ${number(end)} of ${number(total)}, with the edges among them.
          <span class="muted">The limit is ${MOST_VERTICES} vertices and ${MOST_EDGES} edges at a time.</span></span>
        ${turn("Earlier vertices", Math.max(0, first - slots.length), first === 0)}
        ${turn("Later vertices", end, end >= total)}
      </p>`;
  }

  #clickBackground(event: Event): void {
    if (!this.#camera.dragged) select(event, null);
  }

  #press(event: KeyboardEvent): void {
    this.#camera.listener.handleEvent(event);
    if (event.key === "Escape") select(event, null);
  }
}

define("dagling-graph", GraphElement);
