// How a state looks. Each has a shape of its own, so that colour is never the only sign.
import type { AttemptState, DAGState, TaskState, VertexState } from "dagling";
import { css, html, type TemplateResult } from "lit";
import { type IconName, icon } from "./icons.js";

export type State = DAGState | VertexState | TaskState | AttemptState | "SKIPPED";

const ICONS: Record<State, IconName> = {
  NEW: "circle",
  SUBMITTED: "dots",
  SCHEDULED: "dots",
  STARTING: "dots",
  RUNNING: "spinner",
  COMMITTING: "spinner",
  TERMINATING: "spinner",
  SUSPENDED: "pause",
  SUCCEEDED: "check",
  FAILED: "cross",
  ERROR: "cross",
  KILLED: "stop",
  SKIPPED: "skip",
};

export function stateIcon(state: State): TemplateResult {
  return icon(ICONS[state]);
}

export function stateBadge(state: State): TemplateResult {
  return html`<span class="badge" data-state=${state}>${stateIcon(state)}${state}</span>`;
}

/** Gives `--tone` to whatever has a `data-state`. */
export const stateStyles = css`
  [data-state] { --tone: var(--dl-muted); --tint: color-mix(in srgb, var(--tone) 11%, var(--dl-surface)); }
  [data-state="RUNNING"], [data-state="COMMITTING"] { --tone: var(--dl-running); }
  [data-state="SUCCEEDED"] { --tone: var(--dl-succeeded); }
  [data-state="FAILED"], [data-state="ERROR"] { --tone: var(--dl-failed); }
  [data-state="KILLED"], [data-state="TERMINATING"], [data-state="SUSPENDED"] { --tone: var(--dl-killed); }
  .badge {
    display: inline-flex; flex: none; align-items: center; gap: 3px; padding: 2px 9px 2px 5px;
    border-radius: 99px; background: var(--tint); color: var(--tone);
    font-size: 11px; font-weight: 700; letter-spacing: 0.03em;
  }
  [data-icon="spinner"] { animation: spin 1s linear infinite; animation-play-state: var(--dl-motion, running); }
  @keyframes spin { to { rotate: 1turn; } }
`;
