// The row that lists what has been done to a run, each with a button that takes it back.
import type { Fault } from "dagling";
import { css, html, nothing, type TemplateResult } from "lit";
import { duration, shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { ignoreRepeatedClicks } from "../ui/single-click.js";
import type { ChangeState } from "./change-states.js";
import type { Change, Runs } from "./runs.js";

/** Only a change that was applied is described in the past tense. */
export function describeChange(change: Change, state: ChangeState): string {
  if ("perturb" in change) return "The sweep's variation";
  if ("rerun" in change)
    return `${state === "no-effect" ? "No effect: repeat" : "Repeat"} DAG ${change.rerun.dag}`;
  const text = describeFault(change.fault, state === "applied");
  return { applied: text, pending: `Pending: ${text}`, "no-effect": `No effect: ${text}` }[state];
}

/** Describes `fault` as an event if `wasTriggered`, and otherwise as a request. */
export function describeFault(fault: Fault, wasTriggered: boolean): string {
  const task = "task" in fault ? `task ${fault.task} of ${shorten(fault.vertex, 30)}` : "";
  const container = "container" in fault ? fault.container : "";
  const dag = fault.dag === undefined ? "DAG" : `DAG ${fault.dag}`;
  const [event, request] = {
    "kill-container": [`Container ${container} killed`, `kill container ${container}`],
    "fail-attempt": [`Failed ${task}`, `fail ${task}`],
    "reject-attempt": [`Rejected ${task}`, `reject ${task}`],
    "slow-attempt": [`Slowed ${task}`, `slow ${task}`],
    "lose-output": [`Lost the output of ${task}`, `lose the output of ${task}`],
    "restart-master": ["Master restarted", "restart the master"],
    "kill-dag": [`${dag} killed`, `kill ${dag}`],
    "suspend-dag": [`${dag} suspended`, `suspend ${dag}`],
    "resume-dag": [`${dag} resumed`, `resume ${dag}`],
    random: ["Random faults", "random faults"],
  }[fault.kind];
  const ms = "at" in fault && fault.at && "ms" in fault.at ? fault.at.ms : undefined;
  return (wasTriggered ? event : request) + (ms === undefined ? "" : ` at ${duration(ms)}`);
}

export const changeStyles = css`
  .changes { display: flex; flex-wrap: wrap; gap: 6px; font-size: 13px; }
  .changes li {
    display: flex; align-items: center; gap: 2px; padding: 1px 2px 1px 10px;
    border: 1px solid var(--dl-killed); border-radius: 99px; color: var(--dl-killed);
  }
  .changes li:not(.applied) { border-style: dashed; border-color: currentColor; color: var(--dl-muted); }
  .changes button { display: flex; padding: 4px; border-radius: 99px; }
`;

export function changeList(
  { changes, changeStates }: Pick<Runs, "changes" | "changeStates">,
  replace: (changes: readonly Change[]) => void,
): TemplateResult | typeof nothing {
  if (changes.length === 0) return nothing;
  return html`<ul class="changes" aria-label="Changes to this job">${changes.map(
    (
      change,
      index,
    ) => html`<li class=${changeStates[index]}>${describeChange(change, changeStates[index])}
      <button aria-label=${`Take back change ${index + 1}`} title="Take this back"
        @click=${ignoreRepeatedClicks(() => replace(changes.toSpliced(index, 1)))}>${icon("cross")}</button></li>`,
  )}</ul>`;
}
