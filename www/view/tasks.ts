// A vertex's tasks, as cells to click or, when they are many, as one bar.
import type { Progress } from "dagling";
import { css, html, nothing, type TemplateResult } from "lit";
import { emit } from "../ui/define.js";
import { count, number } from "../ui/format.js";
import { type State, stateIcon } from "../ui/state.js";
import type { Selection, Vertex } from "./moment.js";

/** A cell with its gap, in pixels. */
export const CELL_PITCH = 24;

const STATES: Record<string, State> = {
  N: "NEW",
  Q: "SCHEDULED",
  R: "RUNNING",
  S: "SUCCEEDED",
  F: "FAILED",
  K: "KILLED",
  "-": "SKIPPED",
};

/** Reads one letter of a vertex's `taskStates`. */
export function taskOf(letter: string): { state: State; retried: boolean } {
  return { state: STATES[letter.toUpperCase()], retried: letter !== letter.toUpperCase() };
}

/** Raises `dagling-select` from the component in which `event` happened. */
export function select(event: Event, selection: Selection | null): void {
  event.stopPropagation();
  const { host } = (event.currentTarget as Node).getRootNode() as ShadowRoot;
  emit(host, "dagling-select", selection);
}

/** Tasks `from` up to `to`. The grid is one tab stop, and arrow keys move within it. */
export function taskGrid(
  vertex: Vertex,
  selection: Selection | undefined,
  from = 0,
  to = vertex.taskStates.length,
): TemplateResult {
  const selected = selection?.vertex === vertex.name ? selection.task : undefined;
  const tabStop = selected !== undefined && selected >= from && selected < to ? selected : from;
  const cells = [...vertex.taskStates.slice(from, to)].map((letter, offset) => {
    const task = from + offset;
    const { state, retried } = taskOf(letter);
    const label = `Task ${task}: ${state.toLowerCase()}${retried ? ", several attempts" : ""}`;
    return html`<button class="task ${retried ? "retried" : ""}" data-state=${state} title=${label}
      aria-label=${label} aria-pressed=${task === selected} tabindex=${task === tabStop ? 0 : -1}
      @click=${(event: Event) => select(event, { vertex: vertex.name, task })}
      >${state === "NEW" ? nothing : stateIcon(state)}</button>`;
  });
  return html`<div class="tasks" role="group" aria-label="Tasks" @keydown=${moveFocus}>${cells}</div>`;
}

function moveFocus(event: KeyboardEvent): void {
  const cells = [...(event.currentTarget as Element).querySelectorAll("button")];
  const columns = cells.filter((cell) => cell.offsetTop === cells[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (step === undefined) return;
  event.preventDefault();
  cells[cells.indexOf(event.target as HTMLButtonElement) + step]?.focus();
}

/** How many tasks are in each state that a bar shows. */
export function tally(progress: Progress): Array<[State, number]> {
  const parts: Array<[State, number]> = [
    ["SUCCEEDED", progress.succeededTaskCount],
    ["RUNNING", progress.runningTaskCount],
    ["FAILED", progress.failedTaskCount],
    ["KILLED", progress.killedTaskCount],
  ];
  return parts.filter(([, tasks]) => tasks > 0);
}

export function taskBar({ progress, stage, taskStates }: Vertex): TemplateResult {
  const present = tally(progress);
  return html`
    <div class="bar" aria-hidden="true">
      ${present.map(([state, tasks]) => html`<i data-state=${state} .style=${`width: ${(100 * tasks) / progress.totalTaskCount}%`}></i>`)}
    </div>
    <div class="tally">
      ${present.map(([state, tasks]) => html`<span data-state=${state} role="img" aria-label="${tasks} ${state.toLowerCase()}">${stateIcon(state)}${number(tasks)}</span>`)}
      <span class="muted total">${stage.skipped ? count(taskStates.length, "task") : html`of&nbsp;${number(progress.totalTaskCount)}`}</span>
    </div>`;
}

export const taskStyles = css`
  .tasks { display: flex; flex-wrap: wrap; gap: 3px; }
  .task {
    position: relative; display: grid; place-items: center; width: 21px; height: 21px;
    border: 1px solid color-mix(in srgb, var(--tone) 40%, var(--dl-surface)); border-radius: 5px;
    background: var(--tint); color: var(--tone);
  }
  .task .icon { width: 14px; height: 14px; stroke-width: 2.2; }
  .task[data-state="NEW"] { background: none; }
  .task[data-state="SKIPPED"] { border-style: dashed; background: none; }
  .task[data-state="RUNNING"], .task[data-state="FAILED"] { background: var(--tone); color: var(--dl-surface); }
  .task:hover { border-color: var(--tone); }
  .task[aria-pressed="true"] { box-shadow: 0 0 0 2px var(--dl-accent); }
  .retried::after {
    content: ""; position: absolute; top: -4px; right: -4px; width: 10px; height: 10px; z-index: 1;
    border: 2px solid var(--dl-surface); border-radius: 50%; background: var(--dl-failed);
  }
  .bar { display: flex; height: 10px; overflow: hidden; border-radius: 5px; background: var(--dl-border); }
  .bar i { min-width: 2px; background: var(--tone); }
  .tally { display: flex; flex-wrap: wrap; gap: 0 6px; margin-top: 6px; font-size: 11px; }
  .tally [data-state] { display: flex; align-items: center; color: var(--tone); }
  .total { margin-left: auto; }
`;
