import type { Perturb } from "dagling";
import { html, nothing, type TemplateResult } from "lit";
import type { JobRun } from "../sandbox/job-run.js";
import { shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { renderStaleMarker } from "../ui/stale.js";

/** A sweep's progress, and then its finding. `edits` is what has changed since it started. */
export function sweepReport(
  run: JobRun,
  edits: string | undefined,
  show: (perturb: Perturb) => void,
  close: () => void,
): TemplateResult {
  const difference = run.outcome?.sweep?.difference;
  const answers = difference && fromDifference(difference.expected, difference.actual);
  const answer = (title: string, text: string): TemplateResult => html`
    <figure><figcaption class="heading">${title}</figcaption>
      <pre class="mono" tabindex="0">${shorten(text, 5000) || "(No output)"}</pre></figure>`;
  return html`
    <section class="sweep" aria-label="Sweep">
      <div>
        <h2 class="heading">Sweep</h2>
        <p aria-live=${run.busy ? "off" : "polite"}>${renderStaleMarker(edits)}${shorten(summary(run), 1000)}</p>
        ${difference ? html`<button class="control" @click=${() => show(difference.perturb)}>Show both</button>` : nothing}
        <button class="control square" aria-label="Close the sweep" @click=${close}>${icon("cross")}</button>
      </div>
      ${answers ? html`<div>${answer("The plain answer", answers[0])}${answer("The varied answer", answers[1])}</div>` : nothing}
    </section>`;
}

/** The boxes show few lines, so those that both answers start with make way. */
function fromDifference(...answers: string[]): string[] {
  const [a, b] = answers.map((answer) => answer.split("\n"));
  const same = a.findIndex((line, index) => line !== b[index]);
  const skipped = same < 0 ? a.length : same;
  if (skipped < 2) return answers;
  return [a, b].map((lines) => [`(${skipped} equal lines)`, ...lines.slice(skipped)].join("\n"));
}

function summary({ outcome, busy, sweptRuns }: JobRun): string {
  if (outcome?.sweep) return outcome.sweep.message;
  if (outcome) return `The job fails even with nothing varied. ${outcome.error}`;
  if (!busy) return `Stopped after ${sweptRuns} variations.`;
  return `Trying other partitionings, orders and faults: ${sweptRuns} so far…`;
}
