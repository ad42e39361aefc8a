import type { AttemptStatus } from "dagling";
import { html, nothing, type TemplateResult } from "lit";
import { duration, shorten } from "../../ui/format.js";
import { gist } from "../../ui/message.js";
import { stateBadge } from "../../ui/state.js";
import type { Breaker } from "../breaker.js";
import type { Moment, Vertex } from "../moment.js";
import { type Accepted, sampleRecords, shuffles } from "./records.js";
import { counters, counterTables, firstOf, lines, section, title } from "./sections.js";
import { taskActs } from "./task-acts.js";

const MOST_ATTEMPTS = 50;

export function taskPanel(
  moment: Moment,
  vertex: Vertex,
  index: number,
  accepted: Accepted,
  breaker: Breaker | undefined,
): TemplateResult {
  const task = moment.client.getTask(vertex.name, index);
  const skipped = vertex.taskStates[index] === "-";
  const why = task.attempts.findLast(({ reason }) => reason)?.reason;
  const failure = why?.kind === "retry" ? task.attempts[why.attempt ?? -1] : undefined;
  const error = gist(failure?.diagnostics[0]);
  const attempts =
    task.attempts.length > 0
      ? firstOf([...task.attempts.entries()], MOST_ATTEMPTS, ([number, status]) =>
          attempt(number, status),
        )
      : html`<p class="muted">${skipped ? "This DAG does not need it." : "None so far."}</p>`;
  // A failed attempt's records are the ones to see, until one succeeds.
  const sampled =
    task.attempts.find(({ state }) => state === "SUCCEEDED") ??
    task.attempts.findLast(({ samples }) => samples);
  return html`
    ${title(`Task ${index}`, task.id, skipped ? "SKIPPED" : task.state)}
    ${why ? section(why.kind === "speculation" ? "Why it has a second copy" : "Why it ran again", html`<p>${shorten(why.text, 1000)} <span class="mono">${shorten(error)}</span></p>`) : nothing}
    ${breaker && !skipped ? taskActs(moment, vertex, task, breaker) : nothing}
    ${section("Attempts", attempts)}
    ${sampleRecords(sampled?.samples)}
    ${skipped ? nothing : shuffles(moment, vertex.name, accepted, index)}
    ${skipped ? nothing : counters(() => task.counters)}`;
}

function attempt(number: number, status: AttemptStatus): TemplateResult {
  const { state, reason, cause, diagnostics, logs, counters } = status;
  const discarded = state !== "SUCCEEDED" && Object.keys(counters).length > 0;
  return html`
    <div class="card" role="group" aria-label="Attempt ${number}">
      <div class="row"><b title=${status.id}>Attempt ${number}</b>${stateBadge(state)}</div>
      <p class="muted">${whereAndWhen(status)}</p>
      ${reason ? html`<p><span class="muted">Why it was needed:</span> ${reason.text}</p>` : nothing}
      ${cause ? html`<p><span class="muted">Cause:</span> <span class="mono">${cause}</span></p>` : nothing}
      ${lines(diagnostics, "problem")}
      ${logs.length > 0 ? html`<div><span class="muted">Log</span>${lines(logs, "log")}</div>` : nothing}
      ${discarded ? html`<details><summary class="muted">Its counters, which do not count</summary>${counterTables(counters)}</details>` : nothing}
    </div>`;
}

function whereAndWhen({ container, startMs, endMs, lostMs }: AttemptStatus): string {
  if (startMs === null) return endMs === null ? "Waiting for a slot" : "It never started";
  const time =
    endMs === null ? `since ${duration(startMs)}` : `${duration(startMs)} to ${duration(endMs)}`;
  return `Container ${container}, ${time}${lostMs === null ? "" : `, lost at ${duration(lostMs)}`}, modelled`;
}
