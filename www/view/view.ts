import type { DAGStatus, History, SavedRun, Session } from "dagling";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { emit } from "../ui/define.js";
import { count, number, shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { stateBadge, stateStyles } from "../ui/state.js";
import { theme } from "../ui/theme.js";
import { Breaker, restartButton } from "./breaker.js";
import { dagPicker } from "./dag-picker.js";
import { feedFromData, feedFromHistory, feedFromSession, isHistory } from "./feed.js";
import { frameStyles } from "./frame-styles.js";
import "./graph/graph.js";
import "./jobs.js";
import "./timeline/timeline.js";
import "./inspector/inspector.js";
import { type Selection, stageOnLine } from "./moment.js";
import { Player } from "./player.js";
import { transport, transportStyles } from "./transport.js";
import type { DaglingView, ViewChange } from "./types.js";

const TABS = ["Timeline", "Jobs"] as const;

/** Puts the graph, the transport, the timeline, the jobs and the inspector around one player. */
export class ViewElement extends LitElement implements DaglingView {
  static override styles = [theme, stateStyles, transportStyles, frameStyles];
  // Listing them makes lit pass on what was set before the element was defined.
  static override properties = {
    session: { attribute: false, noAccessor: true },
    history: { attribute: false, noAccessor: true },
    dagId: { attribute: false, noAccessor: true },
    speed: { type: Number, noAccessor: true },
    interactive: { type: Boolean },
    compact: { type: Boolean },
    direction: {},
    timelineEndMs: { attribute: false },
  };
  declare interactive: boolean;
  declare compact: boolean;
  declare direction: DaglingView["direction"];
  declare timelineEndMs: number | undefined;
  resumeAtMs: number | undefined;

  readonly #player = new Player(this);
  readonly #breaker = new Breaker(this, this.#player);
  #session: DaglingView["session"];
  #history: DaglingView["history"];
  /** Counts the sources it has had, as two sessions give their DAGs the same ids. */
  #sources = 0;
  #tab: (typeof TABS)[number] = "Timeline";
  #selected: { dag: string; selection: Selection | undefined } | undefined;

  constructor() {
    super();
    this.interactive = false;
    this.compact = false;
  }

  get session(): DaglingView["session"] {
    return this.#session;
  }

  set session(session: Session | null | undefined) {
    if (session === this.#session) return;
    this.#session = session;
    if (!session && this.#history) return;
    this.#history = undefined;
    this.#sources++;
    this.#player.open(session ? () => feedFromSession(session) : undefined);
  }

  get history(): DaglingView["history"] {
    return this.#history;
  }

  set history(history: History | SavedRun | string | null | undefined) {
    if (history === this.#history) return;
    this.#history = history;
    if (!history && this.#session) return;
    this.#session = undefined;
    const { resumeAtMs } = this;
    this.resumeAtMs = undefined;
    if (resumeAtMs === undefined) this.#sources++;
    this.#player.open(
      history
        ? () => (isHistory(history) ? feedFromHistory(history) : feedFromData(history))
        : undefined,
      resumeAtMs,
    );
  }

  get dagId(): string | undefined {
    return this.#player.moment?.status.id;
  }

  set dagId(id: string | undefined) {
    this.#player.choose(id);
  }

  get speed(): number {
    return this.#player.speed;
  }

  set speed(speed: number) {
    if (!(speed > 0 && Number.isFinite(speed)))
      throw new RangeError(`speed must be a number above 0, not ${speed}`);
    this.#player.speed = speed;
    this.requestUpdate();
  }

  get playheadMs(): number {
    return this.#player.playhead?.ms ?? 0;
  }

  play(): void {
    this.#player.move((playhead) => playhead.play());
  }

  pause(): void {
    this.#player.move((playhead) => playhead.seek(playhead.ms));
  }

  seek(ms: number): void {
    this.#player.move((playhead) => playhead.seek(ms));
  }

  selectLine(line: number): boolean {
    const { history, dags } = this.#player;
    if (!history || !this.dagId) return false;
    const found = stageOnLine(history, [this.dagId, ...dags.map(({ id }) => id)], line);
    if (!found) return false;
    if (found.dag !== this.dagId) this.#player.choose(found.dag);
    this.#selected = { dag: this.#dagKey, selection: { vertex: found.vertex } };
    this.requestUpdate();
    return true;
  }

  get #dagKey(): string {
    return `${this.#sources} ${this.dagId}`;
  }

  get #selection(): Selection | undefined {
    return this.#selected?.dag === this.#dagKey ? this.#selected.selection : undefined;
  }

  #select({ detail }: CustomEvent<Selection | null>): void {
    this.#selected = { dag: this.#dagKey, selection: detail ?? undefined };
    this.requestUpdate();
  }

  override render(): TemplateResult {
    const { moment, dags, playhead, ledger, problem, isPinned, isLarge } = this.#player;
    const status = moment?.status;
    const breaker = this.interactive ? this.#breaker : undefined;
    return html`
      <div class="frame ${playhead?.paused ? "still" : ""} ${this.compact ? "compact" : ""}" part="frame" @dagling-select=${this.#select}
        @dagling-choose=${({ detail }: CustomEvent<string>) => this.#player.choose(detail)}
        @dagling-seek=${({ detail }: CustomEvent<number>) => this.seek(detail)}>
        <header>
          ${status ? dagPicker(status, dags, (id) => this.#player.choose(id)) : nothing}
          <div role="status">
            ${
              status
                ? html`<span class="id mono muted clip">${status.id}</span> ${stateBadge(status.state)}`
                : html`<span class="muted">No DAG yet</span>`
            }
          </div>
          ${status ? progress(status) : nothing}
        </header>
        <div class="stage" part="graph">
          <div class="over">
            <slot name="badge"></slot>
            ${status?.source === "CACHE" ? html`<span class="badge" data-state="FAILED">${icon("bolt")}The master is down</span>` : nothing}
            ${isPinned && dags.length > 1 ? html`<button class="control small" @click=${() => this.#player.choose(undefined)}>Follow the current job</button>` : nothing}
          </div>
          ${problem ? html`<p class="problem" role="alert">This cannot be shown: ${shorten(problem, 2000)}</p>` : nothing}
          ${
            moment
              ? keyed(
                  this.#sources,
                  html`<dagling-graph .takesTurns=${isLarge} .direction=${this.direction} .moment=${moment} .selection=${this.#selection}>${breaker && restartButton(moment.status, breaker)}</dagling-graph>`,
                )
              : html`<div class="empty muted"><slot name="empty">A DAG appears here when it is submitted.</slot></div>`
          }
        </div>
        ${transport(this.#player, (speed) => {
          this.speed = speed;
        })}
        ${problem ? nothing : this.#dock(breaker)}
        ${
          this.compact
            ? nothing
            : html`<dagling-inspector .takesTurns=${isLarge} .moment=${moment} .selection=${this.#selection}
          .ledger=${ledger} .ledgerVersion=${ledger?.version} .breaker=${breaker}></dagling-inspector>`
        }
        <slot class="below" name="below"></slot>
      </div>`;
  }

  #dock(breaker: Breaker | undefined): TemplateResult | typeof nothing {
    const { moment, playhead, ledger, history, isLarge } = this.#player;
    if (!moment) return nothing;
    const tab = (name: (typeof TABS)[number]): TemplateResult =>
      html`<button aria-pressed=${name === this.#tab} @click=${() => {
        this.#tab = name;
        this.requestUpdate();
      }}>${name}</button>`;
    return html`
      <div class="dock" part="timeline">
        <div class="tabs">${TABS.map(tab)}</div>
        ${
          this.#tab === "Jobs"
            ? html`<dagling-jobs .history=${history} .ms=${playhead?.ms} .moment=${moment} .breaker=${breaker}></dagling-jobs>`
            : html`<dagling-timeline .ledger=${ledger} .ledgerVersion=${ledger?.version} .playhead=${playhead} .ms=${playhead?.ms} .minEndMs=${this.timelineEndMs}
                .takesTurns=${isLarge} .moment=${moment} .selection=${this.#selection} .breaker=${breaker}></dagling-timeline>`
        }
      </div>`;
  }

  override updated(): void {
    const { moment, playhead } = this.#player;
    const vertex = this.#selection?.vertex;
    emit<ViewChange>(this, "dagling-change", {
      playheadMs: this.playheadMs,
      atEnd: playhead?.atEnd ?? false,
      status: moment?.status,
      stage: moment?.vertices.find(({ name }) => name === vertex)?.stage,
    });
  }
}

function progress({ progress }: DAGStatus): TemplateResult {
  const failed = progress.failedTaskAttemptCount;
  return html`
    <span class="progress muted">
      ${number(progress.succeededTaskCount)} of ${count(progress.totalTaskCount, "task")} done
      ${failed > 0 ? html`· ${count(failed, "failed attempt")}` : nothing}
    </span>`;
}
