// Draws the runs: the view of one or of two, and what the job gave.
import type { History, Perturb } from "dagling";
import type { DaglingView, ViewAct, ViewChange } from "dagling/view";
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import "../panels/comparison.js";
import "../panels/output.js";
import "../panels/saved.js";
import { sweepReport } from "../panels/sweep.js";
import { getChangeStates } from "../runs/change-states.js";
import { describeChange } from "../runs/changes.js";
import { headline, listNotices, outputOf } from "../runs/notes.js";
import { historyOf, isIncomplete, type Runs, type Take, wasKilled } from "../runs/runs.js";
import { describeEdits } from "../runs/staleness.js";
import type { JobRequest } from "../sandbox/protocol.js";
import { shorten } from "../ui/format.js";
import { renderStaleMarker } from "../ui/stale.js";
import type { Work } from "./work.js";

interface Results {
  runs: Runs;
  /** The title of the work in the editor. */
  title: string | undefined;
  /** What Run would execute now. */
  request: JobRequest | undefined;
  /** Whether playback has reached the end, before which the output would give the end away. */
  ended: boolean;
  /** The direction of both graphs in a comparison. */
  direction: DaglingView["direction"];
  onChange(change: ViewChange): void;
  onAct(act: ViewAct): void;
  onFinding(perturb: Perturb): void;
}

export function results({
  runs,
  title,
  request,
  ended,
  direction,
  onChange,
  onAct,
  onFinding,
}: Results): TemplateResult {
  const { current, plain, kept, sweep } = runs;
  const job = current?.job;
  const edits = describeEdits(plain?.job?.request, request);
  const keptEdits = kept?.title === title ? describeEdits(kept?.job?.request, request) : undefined;
  const timelineEndMs = kept && Math.max(getEndMs(kept), getEndMs(current));

  return html`
    <div class="results">
      ${sweep ? sweepReport(sweep, describeEdits(sweep.request, request), onFinding, () => runs.closeSweep()) : nothing}
      <div class="views ${kept ? "two" : ""}">
        ${
          kept
            ? html`
              <h2 class="side clip"><b>A</b>${caption(kept)}${keptEdits ? html` <span class="muted">· before ${keptEdits} changed</span>` : nothing}</h2>
              ${keyed(getCompleteHistory(kept), html`<dagling-view class="kept" .compact=${true} .direction=${direction} .timelineEndMs=${timelineEndMs} .resumeAtMs=${Number.MAX_VALUE} .history=${getCompleteHistory(kept)}><span slot="empty">${describeMissingRun(kept)}</span></dagling-view>`)}
              <h2 class="side clip"><b>B</b>${kept === current ? "Now change or break something" : caption(current)}</h2>`
            : nothing
        }
        <dagling-view class="current" .history=${historyOf(current)} .interactive=${job !== undefined}
          .compact=${kept !== undefined} .direction=${kept && direction} .timelineEndMs=${timelineEndMs}
          @dagling-change=${({ detail }: CustomEvent<ViewChange>) => onChange(detail)}
          @dagling-act=${({ detail }: CustomEvent<ViewAct>) => onAct(detail)}>
          ${edits ? html`<p slot="badge">${renderStaleMarker(edits)}</p>` : nothing}
          <div class="welcome" slot="empty">
            <img src="./logo.svg" alt="" />
            <h2>${headline(job)}</h2>
            <p>Jobs run in your browser, on a real scheduler with real shuffles, and your files stay here. Pause one, rewind it or break it.</p>
          </div>
        </dagling-view>
      </div>
      ${ended ? listNotices(runs).map((text) => html`<p class="notice">${shorten(text, 500)}</p>`) : nothing}
    </div>`;
}

/** `edits` is what has changed since the run on show. */
export function output(
  runs: Runs,
  work: Work | undefined,
  ended: boolean,
  edits: string | undefined,
  skip: () => void,
): TemplateResult {
  const { current, kept } = runs;
  const job = current?.job;
  const { rows, printed, saved, note, canSkip } = outputOf(runs, ended);
  const columns = job?.request.code === work?.starter.code ? work?.columns : undefined;
  return html`
    ${kept ? html`<dagling-comparison .a=${getCompleteHistory(kept)} .b=${getCompleteHistory(current)} .edits=${edits}>${renderComparisonNote(runs)}</dagling-comparison>` : nothing}
    <dagling-output ?hidden=${work?.lesson && !current} class=${work?.lesson && job?.outcome?.error && !job.printed && !wasKilled(current) ? "empty" : ""} .columns=${columns} .rows=${rows}
      .printed=${printed} .edits=${edits}
      .note=${note}
      >${saved.length > 0 ? html`<dagling-saved slot="saved" .files=${saved}></dagling-saved>` : nothing}${canSkip ? html`<button class="link" @click=${skip}>Skip to the end</button>` : nothing}</dagling-output>`;
}

/** Returns `undefined` for a run that is still going, was stopped or is suspended. */
function getCompleteHistory(take: Take | undefined): History | undefined {
  const outcome = take?.job?.outcome;
  return take?.opened ?? (outcome && !outcome.suspended ? historyOf(take) : undefined);
}

function getEndMs(take: Take | undefined): number {
  return historyOf(take)?.previousEventMs(Number.POSITIVE_INFINITY) ?? 0;
}

function describeMissingRun(take: Take): string {
  if (take.job?.busy) return "Run A appears when it has ended.";
  return isIncomplete(take) ? "Run A was stopped before its end." : "Run A has no complete DAG.";
}

/** Says why there are no totals to compare. */
function renderComparisonNote(runs: Runs): TemplateResult | string {
  if (isIncomplete(runs.kept))
    return html`Run A was stopped before its end. <button class="link" @click=${() => runs.completeComparisonRun()}>Run A again</button>`;
  if (isIncomplete(runs.current)) return "Run B was stopped before its end, so it has no totals.";
  return "It shows when both have ended.";
}

function caption(take: Take | undefined): string {
  if (!take) return "The next job";
  const states = getChangeStates(take);
  const changes = take.changes.map((change, index) => describeChange(change, states[index]));
  return [take.title, ...changes].join(" · ");
}
