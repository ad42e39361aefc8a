import { loadHistory } from "dagling";
import { firstQuietFailure } from "../../js/dags.js";
import "dagling/view";
import type { DaglingView, ViewAct, ViewChange } from "dagling/view";
import { html, type LitElement, nothing, type TemplateResult } from "lit";
import type { Panel } from "../../js/marks.js";
import { sampleText } from "../page/sample-text.js";
import "../panels/output.js";
import "../panels/saved.js";
import { changeList } from "../runs/changes.js";
import { hasEnded, headline, listNotices, outputOf } from "../runs/notes.js";
import { type Change, historyOf, Runs } from "../runs/runs.js";
import { type SourceMarks, sourceMarks } from "../runs/source-lines.js";
import { describeEdits } from "../runs/staleness.js";
import { loadEngine } from "../sandbox/assets.js";
import { bytesOf } from "../sandbox/downloads.js";
import { type JobRequest, MAIN_INPUT, SAMPLE_RECORDS } from "../sandbox/protocol.js";
import { Sandbox } from "../sandbox/sandbox.js";
import { shorten } from "../ui/format.js";
import { messageOf } from "../ui/message.js";
import type { Example } from "./card.js";

const END = Number.POSITIVE_INFINITY;

/** An embed's runs, with their view and their output. It draws into its card. */
export class Stage {
  readonly #card: LitElement;
  readonly #example: Example;
  readonly #shows: (panel: Panel) => boolean;
  readonly #runs = new Runs(
    () => this.#changed(),
    (atMs) => {
      if (this.#view) this.#view.resumeAtMs = atMs;
    },
  );
  /** Stands for the run that is waiting for its files. */
  #fetching: symbol | undefined;
  #problem: string | undefined;
  #shown: ViewChange | undefined;
  #hasSelected = false;

  constructor(card: LitElement, example: Example, shows: (panel: Panel) => boolean) {
    this.#card = card;
    this.#example = example;
    this.#shows = shows;
  }

  get #view(): DaglingView | null {
    return this.#card.renderRoot.querySelector("dagling-view");
  }

  get busy(): boolean {
    return this.#fetching !== undefined || this.#runs.busy;
  }

  get problem(): string | undefined {
    return this.#problem ?? this.#runs.problem;
  }

  /** Whether there is a DAG to show, in place of the picture. */
  get hasHistory(): boolean {
    return this.#view !== null && (this.busy || this.#shown?.status !== undefined);
  }

  marks(code: string): SourceMarks {
    return sourceMarks(this.#runs.current, code, this.#shown?.stage);
  }

  /** Returns "the code" if `code` is not what the run on show executed. */
  describeEdits(code: string): string | undefined {
    const request = this.#runs.plain?.job?.request;
    return describeEdits(request, request && { ...request, code });
  }

  selectLine(line: number, code: string): void {
    if (this.marks(code).ran) this.#view?.selectLine(line);
  }

  async start(code: string): Promise<void> {
    const fetching = Symbol();
    this.#fetching = fetching;
    this.#problem = this.#shown = undefined;
    this.#runs.show();
    const { isSaved, file } = this.#example;
    try {
      if (isSaved) {
        const opened = await loadHistory(await this.#savedRun());
        if (this.#fetching !== fetching) return opened.close();
        this.#runs.show({ title: file, changes: [], opened });
      } else {
        const request = await this.#request(code);
        if (this.#fetching !== fetching) return;
        this.#runs.start(file, request);
      }
    } catch (error) {
      if (this.#fetching !== fetching) return;
      const what = isSaved ? "The saved run cannot be shown" : "The job could not run";
      this.#problem = `${what}: ${messageOf(error)}.`;
    }
    this.#fetching = undefined;
    this.#card.requestUpdate();
  }

  stop(): void {
    this.#fetching = undefined;
    this.#runs.stop();
  }

  close(): void {
    this.#fetching = undefined;
    this.#runs.show();
    if (this.#example.language === "python") Sandbox.closeSpare();
  }

  #fetch(path: string): Promise<ArrayBuffer> {
    return bytesOf(new URL(path, this.#example.folder).href, `${path} did not load`);
  }

  async #savedRun(): Promise<Parameters<typeof loadHistory>[0]> {
    const { saved, settings } = this.#example;
    const reading = saved ?? this.#fetch(settings.history ?? "").then((all) => new Uint8Array(all));
    return (await Promise.all([reading, loadEngine()]))[0];
  }

  async #request(code: string): Promise<JobRequest> {
    const { language, file, options, inputs: paths, mainInputName, url } = this.#example;
    const fetched = [...paths].map(
      async ([name, path]) => [name, new Blob([await this.#fetch(path)])] as const,
    );
    const inputs = new Map(await Promise.all(fetched));
    if (inputs.size === 0) inputs.set(MAIN_INPUT, new Blob([sampleText()]));
    return {
      language,
      file,
      code,
      url: code === this.#example.code ? url : undefined,
      inputs,
      mainInputName,
      options: { sampleRecords: SAMPLE_RECORDS, ...options },
      reruns: [],
    };
  }

  #changed(): void {
    this.#card.requestUpdate();
    // The reader can still press Replay.
    if (matchMedia("(prefers-reduced-motion: reduce)").matches)
      void this.#card.updateComplete.then(() => this.#view?.seek(END));
  }

  #branch(changes: readonly Change[]): void {
    this.#view?.pause();
    this.#runs.branchAt(this.#view?.playheadMs ?? 0, changes);
  }

  /** `edits` is the result of `describeEdits`. */
  render(edits: string | undefined): TemplateResult {
    const runs = this.#runs;
    const job = runs.current?.job;
    const ended = hasEnded(this.#shown);
    const { rows, printed, saved, note, canSkip } = outputOf(runs, ended);
    const hasOutput = job?.started && (printed || rows || !(ended && job.outcome?.error));
    const failure = ended ? this.#unseenFailure() : undefined;
    return html`
      ${this.#watching()}
      ${failure ? html`<p class="problem" role="alert">${shorten(failure, 2000)}</p>` : nothing}
      ${changeList(runs, (rest) => this.#branch(rest))}
      ${ended ? listNotices(runs).map((text) => html`<p class="notice">${shorten(text, 500)}</p>`) : nothing}
      ${
        hasOutput && this.#shows("output")
          ? html`<dagling-output guest .rows=${rows} .printed=${printed} .note=${note} .edits=${edits}
            >${saved.length > 0 ? html`<dagling-saved slot="saved" .files=${saved}></dagling-saved>` : nothing}${canSkip ? html`<button class="link" @click=${() => this.#view?.seek(END)}>Skip to the end</button>` : nothing}</dagling-output>`
          : nothing
      }`;
  }

  /** One that neither the graph nor the job's own error tells of. */
  #unseenFailure(): string | undefined {
    const { current } = this.#runs;
    const history = historyOf(current);
    if (!history || this.busy || this.#shows("graph") || current?.job?.outcome?.error)
      return undefined;
    const status = firstQuietFailure(history.at())?.getDAGStatus();
    return (
      status &&
      [`The DAG "${status.name}" ended ${status.state}.`, ...status.diagnostics].join("\n")
    );
  }

  #watching(): TemplateResult | typeof nothing {
    const { current, changes } = this.#runs;
    const history = historyOf(current);
    const shows = this.#shows;
    const waiting = current?.job ? headline(current.job) : "Loading…";
    const hasView = shows("graph") || shows("timeline") || shows("inspector");
    // Once there is a view it stays through the next run, so that the page does not jump.
    if (!hasView || !(history?.at().listDAGs({ len: 1 }).total || (this.#view && this.busy)))
      return this.busy ? html`<p class="waiting muted" role="status">${waiting}</p>` : nothing;
    const { panels, breakable } = this.#example.settings;
    const hasInspector = panels ? shows("inspector") : this.#hasSelected;
    return html`
      <dagling-view class="${shows("graph") ? "" : "no-graph"} ${shows("timeline") ? "" : "no-timeline"}"
        .history=${history} .compact=${!hasInspector} .interactive=${breakable && current?.job !== undefined}
        @dagling-change=${this.#follow}
        @dagling-act=${({ detail }: CustomEvent<ViewAct>) => this.#branch([...changes, detail])}>
        <span slot="empty">${waiting}</span>
      </dagling-view>`;
  }

  readonly #follow = ({ detail }: CustomEvent<ViewChange>): void => {
    this.#shown = detail;
    this.#hasSelected ||= detail.stage !== undefined;
    this.#card.requestUpdate();
  };
}
