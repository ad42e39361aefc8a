import { css, html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { define } from "../../ui/define.js";
import { shorten } from "../../ui/format.js";
import { keepFocus } from "../../ui/keep-focus.js";
import { stateStyles } from "../../ui/state.js";
import { theme } from "../../ui/theme.js";
import type { Breaker } from "../breaker.js";
import { acceptedAt, type Ledger, type Span } from "../ledger.js";
import type { Moment, Selection } from "../moment.js";
import { PartElement } from "../part.js";
import { select, taskStyles } from "../tasks.js";
import { dagPanel } from "./dag-panel.js";
import { recordStyles } from "./records.js";
import { chartStyles } from "./task-chart.js";
import { taskPanel } from "./task-panel.js";
import { vertexPanel } from "./vertex-panel.js";

const styles = css`
  :host { display: flex; flex-direction: column; font-size: 13px; }
  nav {
    flex: none; display: flex; align-items: center; gap: 8px; height: 46px; padding: 0 16px;
    border-bottom: 1px solid var(--dl-border); white-space: nowrap;
  }
  nav [aria-current="true"] { color: var(--dl-text); }
  .panel { display: grid; gap: 16px; padding: 14px 16px; overflow: auto; outline-offset: -2px; }
  .panel, section, .card { grid-template-columns: minmax(0, 1fr); overflow-wrap: anywhere; }
  h2 { font-size: 16px; }
  .id { font-size: 11px; }
  section, .card { display: grid; gap: 6px; }
  .row { display: flex; align-items: center; justify-content: space-between; gap: 8px; }
  .acts { display: flex; flex-wrap: wrap; gap: 6px; }
  .aside { flex: none; }
  .row input { width: 84px; margin-left: auto; }
  .card { gap: 4px; padding: 8px 10px; border: 1px solid var(--dl-border); border-radius: 8px; }
  pre.mono { font-size: 11px; white-space: pre-wrap; }
  .log { padding: 2px 8px; background: var(--dl-canvas); }
  summary { cursor: pointer; }
  .more > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; }
  .more[open] > summary { margin-bottom: 6px; }
  table { width: 100%; border-collapse: collapse; }
  caption { padding: 2px 0; font-weight: 700; text-align: start; }
  th, td { padding: 3px 0; border-top: 1px solid var(--dl-border); }
  th { font: 11px var(--dl-mono); text-align: start; }
  th i { font: 10px var(--dl-font); white-space: nowrap; }
  td { padding-left: 8px; font-weight: 600; text-align: end; }
`;

/** `<dagling-inspector>` shows the selected DAG, vertex or task, and raises `dagling-select`. */
export class InspectorElement extends PartElement {
  static override styles = [theme, stateStyles, taskStyles, styles, chartStyles, recordStyles];
  static override properties = {
    moment: { attribute: false },
    selection: { attribute: false },
    breaker: { attribute: false },
    ledger: { attribute: false },
    // The ledger changes in place, and this says when.
    ledgerVersion: { attribute: false },
    metric: { state: true },
  };
  declare breaker: Breaker | undefined;
  declare moment: Moment | undefined;
  declare selection: Selection | undefined;
  declare ledger: Ledger | undefined;
  declare private metric: string | undefined;

  constructor() {
    super();
    keepFocus(this, ".panel");
  }

  readonly #accepted = (name: string): Array<Span | undefined> => {
    const { status, vertices, ms } = this.moment as Moment;
    const tasks = this.ledger?.find(status)?.vertices.get(name)?.tasks ?? [];
    const length = vertices.find((vertex) => vertex.name === name)?.taskStates.length ?? 0;
    return Array.from({ length }, (_, task) => acceptedAt(tasks[task], ms));
  };

  override render(): TemplateResult {
    const { moment, selection } = this;
    // What was selected may not exist at this moment: auto-parallelism takes tasks away.
    const vertex = selection && moment?.vertices.find(({ name }) => name === selection.vertex);
    const task = vertex?.taskStates[selection?.task ?? -1] ? selection?.task : undefined;
    const crumb = (text: string, to: Selection | null, current: boolean): TemplateResult => html`
      ${to ? html`<span class="muted" aria-hidden="true">/</span>` : nothing}
      <button class="link ${to && to.task === undefined ? "clip" : ""}" aria-current=${current}
        @click=${(event: Event) => select(event, to)}>${text}</button>`;
    const choice = {
      metric: this.metric,
      choose: (metric: string): void => {
        this.metric = metric;
      },
    };
    let panel: TemplateResult = html`<p class="muted">Counters, attempts and diagnostics appear here.</p>`;
    if (moment && !vertex) panel = dagPanel(moment);
    else if (moment && vertex)
      panel =
        task === undefined
          ? vertexPanel(moment, vertex, this.#accepted, choice)
          : taskPanel(moment, vertex, task, this.#accepted, this.breaker);
    return html`
      <nav aria-label="Selection">
        ${crumb("DAG", null, !vertex)}
        ${vertex ? crumb(shorten(vertex.name), { vertex: vertex.name }, task === undefined) : nothing}
        ${vertex && task !== undefined ? crumb(`Task ${task}`, { vertex: vertex.name, task }, true) : nothing}
      </nav>
      <div class="panel" role="region" aria-label="Details" tabindex="0">${panel}</div>`;
  }

  override updated(changed: PropertyValues): void {
    if (changed.has("selection")) this.renderRoot.querySelector(".panel")?.scrollTo(0, 0);
  }
}

define("dagling-inspector", InspectorElement);
