import type { Operator } from "dagling";
import { css, html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { shorten } from "../../ui/format.js";
import { type IconName, icon } from "../../ui/icons.js";
import { type State, stateIcon } from "../../ui/state.js";
import { type Selection, shownState, type Vertex } from "../moment.js";
import { CELL_PITCH, select, taskBar, taskGrid } from "../tasks.js";
import type { Point, Size } from "./layout.js";

export const COLUMNS = 6;
/** More tasks than this are drawn as a bar. */
export const MOST_CELLS = 5 * COLUMNS;
const MOST_OPERATOR_ROWS = 7;
export const OPERATOR_HEIGHT = 18;
export const ROUND_HEIGHT = 26;

/** How much of a box is drawn: little if it is out of sight, or too small to read. */
export type Detail = "full" | "state" | "tone" | "name";

/** A folded vertex's place in its loop, with the names of its counterparts on either side. */
export interface Round {
  readonly at: number;
  readonly rounds: number;
  readonly earlier: string | undefined;
  readonly later: string | undefined;
  /** The next hidden round in which a task had several attempts. */
  readonly retried: { readonly name: string; readonly at: number } | undefined;
}

/** Worked out and not measured, so that the graph is laid out once, before anything is drawn. */
export function boxSize({ taskStates, stage }: Vertex, round?: Round): Size {
  const taskRows = taskStates.length > MOST_CELLS ? 2 : Math.ceil(taskStates.length / COLUMNS);
  const rows = Math.min(stage.operators?.length ?? 0, MOST_OPERATOR_ROWS);
  const operators = rows > 0 ? rows * OPERATOR_HEIGHT + 8 : 0;
  return {
    width: COLUMNS * CELL_PITCH + 22,
    height: 66 + operators + taskRows * CELL_PITCH + (round ? ROUND_HEIGHT : 0),
  };
}

/** Most vertices are the same from one moment to the next, and those are not drawn again. */
export function vertexBox(
  dag: string,
  vertex: Vertex,
  box: Point & Size,
  selection: Selection | undefined,
  detail: Detail,
  round?: Round,
): unknown {
  const own = selection?.vertex === vertex.name ? selection : undefined;
  const { name, state, taskStates, stage } = vertex;
  const shown = {
    full: [state, taskStates, stage.skipped, round?.at, round?.retried?.at],
    state: [lookOf(vertex)],
    tone: [lookOf(vertex)],
    name: [],
  };
  return guard([dag, name, box, own, detail, ...shown[detail]], () =>
    draw(vertex, box, own, detail, round),
  );
}

/** Tez calls a vertex RUNNING from the start, while its tasks wait for input or for a slot. */
export function lookOf(vertex: Vertex): State {
  const state = shownState(vertex);
  return state === "RUNNING" && vertex.progress.runningTaskCount === 0 ? "SCHEDULED" : state;
}

export const stateWord = (state: State): string =>
  state === "SCHEDULED" ? "waiting" : state.toLowerCase();

/** How far it has got, such as "3/4". */
export function doneText({ progress, taskStates }: Vertex): string {
  const { succeededTaskCount: done, totalTaskCount: total } = progress;
  return taskStates.length > MOST_CELLS
    ? `${Math.floor((100 * done) / total)}%`
    : `${done}/${total}`;
}

function draw(
  vertex: Vertex,
  { x, y, width, height }: Point & Size,
  selection: Selection | undefined,
  detail: Detail,
  round?: Round,
): TemplateResult {
  const { stage } = vertex;
  const name = shorten(vertex.name);
  const state = lookOf(vertex);
  const asBar = vertex.taskStates.length > MOST_CELLS;
  const selected = selection?.vertex === vertex.name;
  const stateLine = (): TemplateResult => html`
    <div class="state">
      ${stateIcon(state)}<span class="clip">${stateWord(state)}</span>
      ${stage.skipped ? nothing : html`<span class="done">${doneText(vertex)}</span>`}
    </div>`;
  const body = (): TemplateResult => html`
    ${stage.operators?.length ? operatorList(stage.operators) : nothing}
    <div class="body">${asBar ? taskBar(vertex) : taskGrid(vertex, selection)}</div>
    ${round ? roundPicker(round) : nothing}`;
  return html`
    <div class="vertex ${selected ? "selected" : ""} ${round ? "folded" : ""} ${detail === "full" ? "" : "plain"}" role="group" aria-label=${name}
      data-state=${detail === "name" ? "" : state}
      title=${stage.skippedBecause ?? stage.endsBecause ?? name}
      .style=${`left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`}
      @click=${(event: Event) => select(event, { vertex: vertex.name })}>
      <div class="top">
        <button class="clip" aria-pressed=${selected}>${name}</button>
        ${detail === "full" ? stateLine() : nothing}
      </div>
      ${detail === "full" ? body() : detail === "state" ? stateIcon(state) : nothing}
    </div>`;
}

function roundPicker({ at, rounds, earlier, later, retried }: Round): TemplateResult {
  // Not `disabled`, which would drop the focus at the last round.
  const turn = (label: string, name: IconName, vertex: string | undefined): TemplateResult =>
    html`<button aria-label=${label} title=${label} aria-disabled=${vertex === undefined}
      @click=${(event: Event) => vertex !== undefined && select(event, { vertex })}>${icon(name)}</button>`;
  const retryLabel = retried && `Round ${retried.at + 1} has a task with several attempts`;
  return html`
    <div class="round">
      ${turn("Earlier round", "left", earlier)}
      <span class="clip">round <b>${at + 1}</b> of ${rounds}</span>
      ${
        retried
          ? html`<button class="retries" aria-label=${retryLabel} title=${retryLabel}
            @click=${(event: Event) => select(event, { vertex: retried.name })}><i></i></button>`
          : nothing
      }
      ${turn("Later round", "right", later)}
    </div>`;
}

export interface OperatorRow {
  readonly text: string;
  readonly cached: boolean;
  readonly line?: number | null;
}

export function operatorRows(operators: readonly Operator[]): OperatorRow[] {
  const fits = operators.length <= MOST_OPERATOR_ROWS;
  const shown = fits ? operators : operators.slice(0, MOST_OPERATOR_ROWS - 1);
  const rest = operators.slice(shown.length);
  const rows = shown.map(({ name, label, cached, line }): OperatorRow => {
    return { text: label && !cached ? `${name} (${shorten(label)})` : name, cached, line };
  });
  if (fits) return rows;
  return [...rows, { text: `and ${rest.length} more`, cached: rest.some(({ cached }) => cached) }];
}

function operatorList(operators: readonly Operator[]): TemplateResult {
  const row = ({ text, cached, line }: OperatorRow): TemplateResult => html`
    <li><span class="clip">${text}</span>
      ${cached ? html`<span class="cached">cached</span>` : line ? html`<span class="muted">:${line}</span>` : nothing}</li>`;
  return html`<ol class="operators mono" aria-label="Operators">${operatorRows(operators).map(row)}</ol>`;
}

export const vertexStyles = css`
  .vertex {
    position: absolute; overflow: hidden; contain: size layout; cursor: pointer;
    border: 1px solid color-mix(in srgb, var(--tone) 45%, var(--dl-surface)); border-radius: 10px;
    background: var(--dl-surface); box-shadow: 0 1px 2px #0000000f, 0 4px 14px #0000000f;
  }
  .vertex.folded {
    --sheets: 4px 4px 0 -1px var(--dl-surface), 4px 4px var(--dl-muted), 8px 8px 0 -1px var(--dl-surface), 8px 8px var(--dl-muted);
    box-shadow: var(--sheets);
  }
  /* There are hundreds of these at once, so they are cheap to paint. */
  .vertex.plain {
    overflow: visible; border-radius: 0; box-shadow: none;
    background: color-mix(in srgb, var(--tone) 35%, var(--dl-surface));
  }
  .vertex.plain.selected { outline: 10px solid var(--dl-accent); }
  .plain .top { height: 40px; background: none; font-size: 30px; }
  .plain .top button { line-height: 34px; }
  .plain .icon { display: block; width: 100%; height: calc(100% - 44px); overflow: visible; color: var(--tone); animation: none; }
  .vertex:hover { border-color: var(--tone); }
  .vertex.selected { border-color: var(--dl-accent); box-shadow: 0 0 0 2px var(--dl-accent), var(--sheets, 0 0 transparent); }
  .vertex[data-state="SKIPPED"] { border-style: dashed; border-color: var(--tone); background: var(--dl-canvas); }
  .top { height: 48px; padding: 5px 11px 0; background: var(--tint); }
  .top button { display: block; width: 100%; font-weight: 700; line-height: 20px; }
  .state { display: flex; align-items: center; gap: 2px; margin-left: -2px; color: var(--tone); font-size: 12px; }
  .state .icon { width: 14px; height: 14px; }
  .done { margin-left: auto; padding-left: 4px; white-space: nowrap; }
  .operators { padding: 8px 11px 0; }
  .operators li { display: flex; align-items: center; justify-content: space-between; gap: 4px; height: ${OPERATOR_HEIGHT}px; }
  .cached {
    padding: 0 5px; border-radius: 4px; background: var(--dl-accent); color: var(--dl-surface);
    font: 700 10px / 15px var(--dl-font);
  }
  .round {
    position: absolute; inset: auto 0 0; display: flex; align-items: center; justify-content: space-between;
    height: ${ROUND_HEIGHT}px; border-top: 1px solid var(--dl-border); font-size: 12px;
  }
  .round button { flex: none; display: grid; place-items: center; width: 26px; height: 100%; color: var(--dl-accent); outline-offset: -2px; }
  .round .retries { width: 24px; margin: 0 -4px; }
  .retries i { width: 8px; height: 8px; border-radius: 50%; background: var(--dl-failed); }
  .round [aria-disabled="true"] { opacity: 0.3; }
  .body { padding: 9px 9px 0 11px; }
`;
