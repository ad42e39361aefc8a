// A lesson's checks, as they stand after the last plain run.
import { type CheckResult, checkRun } from "dagling/lessons";
import { html, nothing, type TemplateResult } from "lit";
import { hasSameOptions } from "../runs/staleness.js";
import type { JobRun } from "../sandbox/job-run.js";
import { SAMPLE_RECORDS } from "../sandbox/protocol.js";
import { shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { renderStaleMarker } from "../ui/stale.js";
import type { LoadedLesson } from "./lessons.js";

import type { Choice } from "./pickers.js";

const judged = new WeakMap<JobRun, CheckResult[]>();

function judge({ spec }: LoadedLesson, job: JobRun | undefined): CheckResult[] | undefined {
  if (!job?.outcome || job.outcome.error || job.outcome.suspended || !job.history) return undefined;
  const results =
    judged.get(job) ?? checkRun(spec, { output: job.outcome.stdout ?? "", history: job.history });
  judged.set(job, results);
  return results;
}

/** A pass on easier terms would not be one when the work is graded. */
function hasOwnTerms({ spec, inputs }: LoadedLesson, { request }: JobRun): boolean {
  return (
    !hasSameOptions(request.options, { sampleRecords: SAMPLE_RECORDS, ...spec.options }) ||
    request.inputs.size > inputs.size
  );
}

/** `edits` is what has changed since `job` ran. */
export function checkList(
  lesson: LoadedLesson,
  job: JobRun | undefined,
  edits: string | undefined,
  next: Choice | undefined,
): TemplateResult {
  const latest = judge(lesson, job);
  const failed = latest?.find(({ passed }) => !passed);
  // After an edit a failure stays, as the student works from it, but a pass no longer holds.
  const results = latest?.map((result) => (edits && result.passed ? undefined : result));
  const passedText = edits ? "Run the job again to check it." : "Every check passes.";
  const verdict = failed ? `${failed.name}: ${failed.message}` : passedText;
  const caveat = " The settings or inputs are not the lesson's own, so grading may differ.";
  return html`
    <section class="checks" aria-label="Checks">
      <h2 class="heading">Checks</h2>
      <ul>${lesson.spec.checks.map(({ name }, index) => {
        const result = results?.[index];
        const state = result ? (result.passed ? "passed" : "failed") : "unchecked";
        const shape = ({ passed: "check", failed: "cross", unchecked: "circle" } as const)[state];
        return html`<li class=${state} title=${result?.message ?? nothing}>${icon(shape)}${name}<span class="unseen">: ${state}</span></li>`;
      })}</ul>
      <p aria-live="polite" tabindex=${latest ? 0 : nothing}>${latest ? renderStaleMarker(edits) : nothing}
        ${job && latest ? shorten(verdict, 600) + (!edits && hasOwnTerms(lesson, job) ? caveat : "") : nothing}
        ${latest && !failed && !edits && next ? html`<a class="link" href=${`#${next.id.replace(":", "=")}`}>Go on to ${next.title}</a>` : nothing}</p>
    </section>`;
}
