// The session's DAGs at the playhead, with Oozie's verbs.

import type { DAGStatus, History, SlaEvent, StatusClient } from "dagling";
import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { isRddJob } from "../../js/dags.js";
import { define, emit } from "../ui/define.js";
import { duration, number, shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { keepFocus } from "../ui/keep-focus.js";
import { stateBadge, stateStyles } from "../ui/state.js";
import { theme } from "../ui/theme.js";
import { actButton, type Breaker } from "./breaker.js";
import { dagNumber } from "./ids.js";
import type { Moment } from "./moment.js";

const PAGE = 20;

const SLA_WORDS: Record<SlaEvent, string> = {
  START_MET: "started in time",
  START_MISS: "late start",
  DURATION_MET: "quick enough",
  DURATION_MISS: "ran too long",
  END_MET: "ended in time",
  END_MISS: "late end",
};

const styles = css`
  :host { container-type: inline-size; display: flex; flex-direction: column; min-height: 0; padding-top: 34px; font-size: 13px; }
  .list { padding: 0 14px 6px; overflow: auto; outline-offset: -2px; }
  table { width: 100%; border-collapse: collapse; }
  th, td { height: 32px; padding: 2px 12px 2px 0; text-align: start; white-space: nowrap; }
  thead th { height: 26px; }
  tbody tr { border-top: 1px solid var(--dl-border); }
  /* The name takes the room that is left, so that the actions stay in sight. */
  tbody th { width: 100%; max-width: 0; min-width: 76px; }
  tbody th button { display: block; max-width: 100%; }
  [aria-current="true"] { color: var(--dl-text); }
  .badge { vertical-align: middle; }
  td:last-child { padding-right: 0; }
  .sla, .acts, nav { display: flex; align-items: center; gap: 0 6px; }
  .sla { flex-wrap: wrap; width: max-content; max-width: 200px; font-size: 12px; }
  .sla [data-state] { display: inline-flex; align-items: center; color: var(--tone); }
  nav { gap: 12px; padding: 4px 14px 6px; }
  @container (width < 700px) { tr > :nth-child(3) { display: none; } }
  @container (width < 520px) {
    tr > :nth-child(4) { display: none; }
    .sla { width: auto; }
    th, td { padding-right: 6px; }
    .acts { flex-wrap: wrap; gap: 2px; }
  }
`;

/** `<dagling-jobs>` raises `dagling-choose` for the DAG that is clicked. */
export class JobsElement extends LitElement {
  static override styles = [theme, stateStyles, styles];
  static override properties = {
    history: { attribute: false },
    ms: { attribute: false },
    moment: { attribute: false },
    breaker: { attribute: false },
    page: { state: true },
  };
  declare history: History;
  declare ms: number;
  declare moment: Moment;
  declare breaker: Breaker | undefined;
  declare private page: number | undefined;

  constructor() {
    super();
    keepFocus(this, ".list");
  }

  override render(): TemplateResult {
    const session = this.history.at(this.ms);
    const { total } = session.listDAGs({ len: 1 });
    const page = Math.min(this.page ?? 0, Math.max(Math.ceil(total / PAGE) - 1, 0));
    const { dags } = session.listDAGs({ offset: page * PAGE + 1, len: PAGE });
    const turn = (label: string, to: number): TemplateResult =>
      html`<button class="link" ?disabled=${to < 0 || to * PAGE >= total} @click=${() => {
        this.page = to;
      }}>${label}</button>`;
    const headings = ["Job", "State", "Tasks", "Time", "SLA", ...(this.breaker ? ["Actions"] : [])];
    return html`
      <div class="list" role="group" aria-label="Jobs, newest first" tabindex="0">
        <table>
          <thead><tr>${headings.map((text) => html`<th class="heading" scope="col">${text}</th>`)}</tr></thead>
          <tbody>${dags.map(({ id }) => this.#row(session.getDAGClient(id)))}</tbody>
        </table>
      </div>
      ${
        total > PAGE
          ? html`<nav aria-label="Pages of jobs">${turn("Newer", page - 1)} ${turn("Older", page + 1)}
              <span class="muted">${number(page * PAGE + 1)} to ${number(page * PAGE + dags.length)} of ${number(total)}</span></nav>`
          : nothing
      }`;
  }

  #row(client: StatusClient): TemplateResult {
    const status = client.getDAGStatus();
    const { id, name, run, state, progress, startMs, endMs = this.ms, sla } = status;
    return html`
      <tr>
        <th scope="row"><button class="link clip" aria-current=${id === this.moment.status.id}
          @click=${() => emit(this, "dagling-choose", id)}>${dagNumber(id)}. ${shorten(name, 80)}</button></th>
        <td>${stateBadge(state)} ${run > 0 ? html`<span class="muted">rerun ${run}</span>` : nothing}</td>
        <td>${number(progress.succeededTaskCount)}/${number(progress.totalTaskCount)}</td>
        <td class="number">${startMs === undefined ? "not started" : duration(endMs - startMs)}</td>
        <td><div class="sla">${sla.length > 0 ? sla.map(slaEvent) : html`<span class="muted">no events</span>`}</div></td>
        ${this.breaker ? html`<td><div class="acts">${acts(status, client, this.breaker)}</div></td>` : nothing}
      </tr>`;
  }
}

function slaEvent(event: SlaEvent): TemplateResult {
  const met = event.endsWith("_MET");
  return html`<span data-state=${met ? "SUCCEEDED" : "FAILED"} title=${event}>${icon(met ? "check" : "cross")}${SLA_WORDS[event]}</span>`;
}

function acts(
  { id, state, isCompleted }: DAGStatus,
  client: StatusClient,
  breaker: Breaker,
): unknown[] {
  const dag = dagNumber(id);
  if (!isCompleted) {
    const suspended = state === "SUSPENDED";
    const kind = suspended ? "resume-dag" : "suspend-dag";
    return [
      state === "SUBMITTED"
        ? nothing
        : actButton(
            suspended ? "Resume" : "Suspend",
            () => breaker.strike({ kind, dag }),
            suspended ? "play" : "pause",
          ),
      actButton("Kill", () => breaker.strike({ kind: "kill-dag", dag })),
    ];
  }
  // The engine reruns DAGs. An RDD's job runs again when its action is called again.
  if (isRddJob(client)) return [];
  return [
    actButton("Rerun", () => breaker.rerun(id, {}), "replay"),
    state === "SUCCEEDED"
      ? nothing
      : actButton("Rerun what failed", () => breaker.rerun(id, { failedOnly: true }), "replay"),
  ];
}

define("dagling-jobs", JobsElement);
