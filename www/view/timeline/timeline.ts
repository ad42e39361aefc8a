import { css, html, nothing, type TemplateResult } from "lit";
import { define, emit } from "../../ui/define.js";
import { duration, number, shorten } from "../../ui/format.js";
import { type IconName, icon } from "../../ui/icons.js";
import { keepFocus } from "../../ui/keep-focus.js";
import { ignoreRepeatedClicks } from "../../ui/single-click.js";
import { theme } from "../../ui/theme.js";
import type { Breaker } from "../breaker.js";
import { dagNumber } from "../ids.js";
import { type DagRun, type Ledger, MOST_TASKS, type Span, stateAt } from "../ledger.js";
import type { Moment, Selection } from "../moment.js";
import { PartElement } from "../part.js";
import type { Playhead } from "../playhead.js";
import { select } from "../tasks.js";
import { criticalPath, hasCriticalPath } from "./critical-path.js";
import { AXIS_HEIGHT, drawing, drawingStyles, type Scene } from "./drawing.js";
import { type Found, findAt, neighbour } from "./find.js";
import { frameOf, type LaneName, laneNames, MOST_LANES, wholeLengthMs } from "./frame.js";
import { arrange, type Rows } from "./lanes.js";
import { legendFor } from "./legend.js";

const MOST_ZOOM = 4096;

const styles = css`
  :host { display: flex; flex-direction: column; min-height: 0; font-size: 12px; }
  .rows { flex: 1; display: flex; align-items: flex-start; min-height: 0; padding: 4px 14px 6px; overflow: hidden auto; }
  .names { flex: none; width: 104px; }
  .names div { display: flex; align-items: center; justify-content: space-between; padding-right: 6px; }
  .names button { display: grid; place-items: center; width: 24px; height: 24px; flex: none; border-radius: 6px; color: var(--dl-failed); }
  .names button:hover { background: color-mix(in srgb, var(--dl-failed) 14%, transparent); }
  .plot { flex: 1; min-width: 0; overflow: hidden; cursor: pointer; user-select: none; touch-action: pan-y; }
  .plot svg { display: block; }
  .tools { display: flex; gap: 4px; padding: 4px 14px 0; }
  .legend { flex: 1; padding-top: 5px; font-size: 11px; line-height: 16px; text-align: end; }
  /* Room for the tabs, which the view lays over this corner. */
  .legend::before { content: ""; float: left; width: 150px; height: 24px; }
  .legend span { display: inline-flex; align-items: center; gap: 3px; margin-right: 8px; vertical-align: top; white-space: nowrap; }
  @container (width < 520px) {
    .tools { flex-wrap: wrap; justify-content: flex-end; }
    .legend { order: 1; flex-basis: 100%; padding-top: 0; text-align: start; }
    .legend::before { content: none; }
  }
  .note { padding: 2px 14px; }
`;

/** `<dagling-timeline>` raises `dagling-select` for an attempt, and `dagling-seek` for a time. */
export class TimelineElement extends PartElement {
  static override styles = [theme, drawingStyles, styles];
  static override properties = {
    ledger: { attribute: false },
    playhead: { attribute: false },
    // The two above change in place, and these say when.
    ledgerVersion: { attribute: false },
    ms: { attribute: false },
    moment: { attribute: false },
    selection: { attribute: false },
    breaker: { attribute: false },
    minEndMs: { attribute: false },
    width: { state: true },
    zoom: { state: true },
    spoken: { state: true },
  };
  declare ledger: Ledger;
  declare playhead: Playhead;
  declare moment: Moment;
  declare selection: Selection | undefined;
  declare breaker: Breaker | undefined;
  /** The time axis extends at least to this timestamp. */
  declare minEndMs: number | undefined;
  declare private width: number | undefined;
  declare private zoom: number | undefined;
  declare private spoken: string | undefined;

  #arranged:
    | { ledger: Ledger; version: number; rows: Rows; legend: unknown; paths: Map<DagRun, Span[]> }
    | undefined;
  #scene: Scene | undefined;
  /** The left edge when zoomed in, and the playhead that it was last brought to. */
  #fromMs = 0;
  #followedMs = Number.NaN;
  /** The attempt that the arrow keys move from. */
  #cursor: Span | undefined;
  #scrubbing = false;
  readonly #resizes = new ResizeObserver(([entry]) => {
    this.width = Math.floor(entry.contentRect.width);
  });

  constructor() {
    super();
    keepFocus(this, ".plot");
  }

  override connectedCallback(): void {
    super.connectedCallback();
    void this.updateComplete.then(() => this.#resizes.observe(this.#plot));
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
  }

  get #plot(): HTMLElement {
    return this.renderRoot.querySelector(".plot") as HTMLElement;
  }

  #arrange(): { rows: Rows; critical: Span[] } {
    const { ledger } = this;
    if (this.#arranged?.ledger !== ledger || this.#arranged.version !== ledger.version) {
      const rows = arrange(ledger);
      this.#arranged = {
        ledger,
        version: ledger.version,
        rows,
        legend: legendFor(rows),
        paths: new Map(),
      };
    }
    const { rows, paths } = this.#arranged;
    const run = ledger.find(this.moment.status);
    if (!run || !hasCriticalPath(ledger, run)) return { rows, critical: [] };
    const critical = paths.get(run) ?? criticalPath(ledger.runs, run, rows);
    paths.set(run, critical);
    return { rows, critical };
  }

  /** The stretch on show. It turns like a page when the playhead leaves it. */
  #window(): { fromMs: number; toMs: number } {
    const { startMs, endMs, ms } = this.playhead;
    const wholeMs = wholeLengthMs({ startMs, endMs: Math.max(endMs, this.minEndMs ?? 0) });
    const lengthMs = wholeMs / (this.zoom ?? 1);
    if (ms !== this.#followedMs && (ms < this.#fromMs || ms > this.#fromMs + lengthMs))
      this.#fromMs = ms - lengthMs / 2;
    this.#followedMs = ms;
    this.#fromMs = Math.max(startMs, Math.min(this.#fromMs, startMs + wholeMs - lengthMs));
    return { fromMs: this.#fromMs, toMs: this.#fromMs + lengthMs };
  }

  override render(): TemplateResult {
    const { rows, critical } = this.#arrange();
    const scene: Scene = {
      ...this.#window(),
      ...frameOf(rows),
      critical,
      width: this.width || 600,
      playheadMs: this.playhead.ms,
      dagId: this.moment.status.id,
      selection: this.selection,
    };
    this.#scene = scene;
    const zoom = (label: string, name: IconName, factor: number): TemplateResult =>
      html`<button class="control square small" aria-label=${label} title=${label}
        @click=${() => this.#zoomBy(factor, this.playhead.ms)}>${icon(name)}</button>`;
    const note = (applies: boolean, text: unknown): unknown =>
      applies ? html`<p class="note muted">${text}</p>` : nothing;
    return html`
      <div class="tools">
        <div class="legend muted">${this.#arranged?.legend}</div>
        ${zoom("Show more time", "minus", 1 / 2)} ${zoom("Show less time", "plus", 2)}
      </div>
      <div class="rows">
        <div class="names muted">${this.#names(scene)}</div>
        <div class="plot" role="application" tabindex="0" aria-busy=${this.ledger.isReading}
          aria-label="Attempts by container. Arrow keys select them."
          @pointerdown=${this.#press} @pointermove=${this.#point} @click=${this.#click}
          @keydown=${this.#key} @wheel=${{ handleEvent: this.#wheel, passive: false }}>${drawing(scene)}</div>
      </div>
      <p class="unseen" aria-live="polite">${this.spoken}</p>
      ${note(rows.lanes.length > MOST_LANES, html`The first ${MOST_LANES} of ${number(rows.lanes.length)} slots.`)}
      ${note(rows.dags.length > scene.dags.length, html`Bars for ${scene.dags.length} of ${number(rows.dags.length)} concurrent DAGs. Jobs lists all.`)}
      ${note(this.ledger.isFull, html`The first ${number(MOST_TASKS)} tasks.`)}
`;
  }

  #names(scene: Scene): TemplateResult {
    const { laneHeight, top, dags, playheadMs } = scene;
    const breaker = this.moment.status.isCompleted ? undefined : this.breaker;
    const name = ({ text, height, container, slot, life }: LaneName): TemplateResult => {
      const alive = life && life.launchMs <= playheadMs && playheadMs < life.stopMs;
      const kill = `Kill container ${container}`;
      return html`
        <div .style=${`height: ${height}px`}>
          <span class="clip">${text}</span>
          ${
            breaker && alive && slot === 0 && height === laneHeight
              ? html`<button aria-label=${kill} title=${kill}
                  @click=${ignoreRepeatedClicks(() => breaker.strike({ kind: "kill-container", container }))}>${icon("bolt")}</button>`
              : nothing
          }
        </div>`;
    };
    return html`
      <div .style=${`height: ${top}px; padding-top: ${AXIS_HEIGHT}px`}>${dags.length > 0 ? "Jobs" : nothing}</div>
      ${laneNames(scene).map(name)}`;
  }

  #under({ clientX, clientY }: MouseEvent): Found {
    const { left, top } = this.#plot.getBoundingClientRect();
    return findAt(this.#scene as Scene, clientX - left, clientY - top);
  }

  #describe(span: Span): string {
    const { ms } = this.playhead;
    const { task, vertex, attempt, dag, startMs, endMs, container, reason } = span;
    const time =
      endMs <= ms ? `${duration(startMs)} to ${duration(endMs)}` : `since ${duration(startMs)}`;
    return [
      `Job ${dagNumber(dag)}, ${shorten(vertex)}, task ${task}, attempt ${attempt}:`,
      `${stateAt(span, ms).toLowerCase()}, container ${container}, ${time}.`,
      this.#scene?.critical.includes(span) && "On the critical path.",
      reason?.text,
    ]
      .filter(Boolean)
      .join(" ");
  }

  #press(event: PointerEvent): void {
    this.#scrubbing = this.#under(event).onAxis;
    if (this.#scrubbing) this.#plot.setPointerCapture(event.pointerId);
  }

  #point(event: PointerEvent): void {
    const { ms, span, run } = this.#under(event);
    if (this.#scrubbing && event.buttons === 1) emit(this, "dagling-seek", ms);
    this.#plot.title = span
      ? this.#describe(span)
      : run
        ? shorten(run.name)
        : `Go to ${duration(ms)}`;
  }

  #click(event: MouseEvent): void {
    const { ms, span, run } = this.#under(event);
    if (this.#scrubbing || !(span || run)) emit(this, "dagling-seek", ms);
    else if (span) this.#pick(event, span);
    else if (run) emit(this, "dagling-choose", run.id);
  }

  #pick(event: Event, span: Span): void {
    this.#cursor = span;
    this.spoken = this.#describe(span);
    if (span.dag !== this.moment.status.id) emit(this, "dagling-choose", span.dag);
    select(event, { vertex: span.vertex, task: span.task });
  }

  #key(event: KeyboardEvent): void {
    const scene = this.#scene as Scene;
    const { fromMs, toMs } = scene;
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[
      event.key
    ];
    if (event.key === "Escape") select(event, null);
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const next = neighbour(scene, this.#cursor, step);
    if (!next) return;
    if (next.endMs < fromMs || next.startMs > toMs)
      this.#fromMs = next.startMs - (toMs - fromMs) / 2;
    this.#pick(event, next);
  }

  readonly #wheel = (event: WheelEvent): void => {
    const { fromMs, toMs, width } = this.#scene as Scene;
    const across = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey)
      this.#zoomBy(2 ** (-event.deltaY / 200), this.#under(event).ms);
    else if ((this.zoom ?? 1) > 1 && Math.abs(across) >= Math.abs(event.deltaY))
      this.#fromMs += (across / width) * (toMs - fromMs);
    else return;
    event.preventDefault();
    this.requestUpdate();
  };

  /** `aboutMs` stays where it is. */
  #zoomBy(factor: number, aboutMs: number): void {
    const before = this.zoom ?? 1;
    this.zoom = Math.min(Math.max(before * factor, 1), MOST_ZOOM);
    this.#fromMs = aboutMs - ((aboutMs - this.#fromMs) * before) / this.zoom;
  }
}

define("dagling-timeline", TimelineElement);
