import "dagling/view";
import type { Perturb } from "dagling";
import type { DaglingView, ViewAct, ViewChange } from "dagling/view";
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { download } from "../panels/download.js";
import "../panels/source.js";
import { changeList } from "../runs/changes.js";
import { hasEnded } from "../runs/notes.js";
import { type Change, changedOptions, historyOf, Runs } from "../runs/runs.js";
import { sourceMarks } from "../runs/source-lines.js";
import { describeEdits } from "../runs/staleness.js";
import type { JobRequest } from "../sandbox/protocol.js";
import { shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { keepFocus } from "../ui/keep-focus.js";
import { messageOf } from "../ui/message.js";
import { ignoreRepeatedClicks } from "../ui/single-click.js";
import { dagNumber, justAfter } from "../view/ids.js";
import { checkList } from "./checks.js";
import { chooseFile } from "./choose-file.js";
import { CODE_FILES, downloadCode, isCodeFile, readCodeFile } from "./code-files.js";
import { Desk } from "./desk.js";
import { acceptDrops } from "./drop.js";
import { listInputWarnings, renderInputList } from "./input-list.js";
import { listLessons } from "./lessons.js";
import { keepOffline, type OfflineState, renderOfflineState } from "./offline.js";
import { type Choice, examplePicker, inputPicker, lessonPicker } from "./pickers.js";
import { output, results } from "./results.js";
import { isRunFile, readRunFile, serializeRun } from "./run-files.js";
import { editSettings } from "./settings.js";
import { offerLink } from "./share.js";
import { switchTheme } from "./theme-switch.js";

/** The breakpoints of styles.ts: one column, and then a phone's width. */
const SINGLE_COLUMN = matchMedia("(width < 900px)");
const PHONE = matchMedia("(width < 560px)");

/** The lab: joins the desk, where a job is written, to its runs and their view. */
export class PageElement extends LitElement {
  readonly #desk = new Desk(this);
  readonly #runs = new Runs(
    () => this.requestUpdate(),
    (atMs) => {
      this.#view.resumeAtMs = atMs;
    },
  );
  #lessons: readonly Choice[] = [];
  #shown: ViewChange | undefined;
  /** Counts what the visitor has asked to see, so that a slow answer cannot replace a later one. */
  #asked = 0;
  /** The request that Run or Sweep is waiting for. Stop cancels it. */
  #pendingRequest: Promise<unknown> | undefined;
  #offlineState: OfflineState | undefined;

  constructor() {
    super();
    keepFocus(this, ".action.primary");
  }

  override createRenderRoot(): HTMLElement {
    return this;
  }

  get #view(): DaglingView {
    return this.querySelector("dagling-view.current") as DaglingView;
  }

  get #nextLesson(): Choice | undefined {
    return this.#lessons.find((_, index) => this.#lessons[index - 1]?.id === this.#desk.id);
  }

  override firstUpdated(): void {
    void this.#arrive()
      .then(() => this.#listLessons())
      .then(() =>
        keepOffline(this.#lessons, (state) => {
          this.#offlineState = state;
          this.requestUpdate();
        }),
      );
    for (const query of [SINGLE_COLUMN, PHONE])
      query.addEventListener("change", () => this.requestUpdate());
    addEventListener("hashchange", () => void this.#arrive());
    acceptDrops(this, "dagling-source", (files, isOnEditor) => void this.#drop(files, isOnEditor));
  }

  /** Only an example as it was shipped runs unasked: saved code may hang, and a link's is a stranger's. */
  async #arrive(): Promise<void> {
    const asked = this.#clear();
    await this.#desk.followAddress();
    const { work, edited, problem, unreadable } = this.#desk;
    if (edited || problem || unreadable || !work?.id.startsWith("example:")) return;
    const request = work.language === "python" ? undefined : await this.#desk.request();
    if (!request || asked !== this.#asked) return;
    this.#runs.start(work.title, request, async ({ outcome }) => {
      await this.updateComplete;
      if (outcome && asked === this.#asked) this.#view.seek(Number.POSITIVE_INFINITY);
    });
  }

  async #listLessons(): Promise<void> {
    try {
      this.#lessons = await listLessons();
    } catch (error) {
      this.#desk.problem ??= `The lessons cannot be listed: ${messageOf(error)}.`;
    }
    this.requestUpdate();
  }

  /** What is on show always belongs to the work that is picked. */
  #clear(): number {
    this.#runs.show();
    this.#shown = this.#pendingRequest = undefined;
    return ++this.#asked;
  }

  #pick(id: string): void {
    this.#clear();
    void this.#desk.pick(id);
  }

  async #drop(files: File[], isOnEditor: boolean): Promise<void> {
    const areRuns = await Promise.all(files.map((file) => isRunFile(file).catch(() => undefined)));
    const unreadable = files[areRuns.indexOf(undefined)];
    if (unreadable)
      return this.#refuse(`${unreadable.name} cannot be read. Drop files, not a folder.`);
    const [run, ...otherRuns] = files.filter((_, index) => areRuns[index]);
    if (otherRuns.length > 0)
      return this.#refuse("Drop one run file at a time. Nothing has changed.");
    const [code, ...otherCode] = files.filter(
      (file) => isOnEditor && file !== run && isCodeFile(file, this.#desk.work),
    );
    if (otherCode.length > 0)
      return this.#refuse("Drop one code file at a time on the editor. Nothing has changed.");
    this.#addFiles(files.filter((file) => file !== run && file !== code));
    if (code) await this.#openCodeFile(code);
    if (run) await this.#openRunFile(run);
  }

  #addFiles(files: File[]): void {
    if (files.length > 0) void this.#desk.inputs.add(files);
  }

  #refuse(problem: string | undefined): void {
    this.#desk.problem = problem;
    this.requestUpdate();
    if (problem) void this.#bringIntoSight(".notes .problem");
  }

  #refuseFile({ name }: File, error: unknown): void {
    this.#refuse(`${name} cannot be opened: ${messageOf(error)}. Nothing has changed.`);
  }

  async #openRunFile(file: File): Promise<void> {
    try {
      const opened = await readRunFile(file);
      this.#clear();
      this.#runs.show({ title: file.name, changes: [], opened });
      this.#refuse(undefined);
    } catch (error) {
      this.#refuseFile(file, error);
    }
  }

  async #openCodeFile(file: File): Promise<void> {
    const { work } = this.#desk;
    try {
      const code = work && (await readCodeFile(file, work));
      if (code === undefined || work !== this.#desk.work) return;
      this.#desk.replace("open", { code });
      this.#refuse(undefined);
    } catch (error) {
      this.#refuseFile(file, error);
    }
  }

  /** Returns `undefined` if the work does not load, or if Stop or a later call comes first. */
  async #prepareRequest(): Promise<JobRequest | undefined> {
    const pending = this.#desk.request();
    this.#pendingRequest = pending;
    this.requestUpdate();
    const request = await pending;
    if (this.#pendingRequest !== pending) return undefined;
    this.#pendingRequest = undefined;
    this.requestUpdate();
    return request;
  }

  async #start(): Promise<void> {
    const asked = this.#clear();
    const request = await this.#prepareRequest();
    if (!request || asked !== this.#asked) return;
    this.#runs.start(this.#desk.work?.title ?? "", request, ({ outcome }) => {
      if (outcome?.error)
        this.querySelector("dagling-source")?.scrollIntoView({ block: "nearest" });
    });
    // On a phone, the view is far below the editor, and a lesson's checks are just above the view.
    await this.updateComplete;
    const target = this.querySelector("main > .checks") ?? this.#view;
    const { top } = target.getBoundingClientRect();
    if (top > innerHeight / 2 || (top < 0 && SINGLE_COLUMN.matches)) target.scrollIntoView();
  }

  async #sweep(): Promise<void> {
    const request = await this.#prepareRequest();
    if (!request) return;
    this.#runs.startSweep(request);
    await this.#bringIntoSight(".sweep");
  }

  /** On a phone, what a button brings about can be screens away from it. */
  async #bringIntoSight(selector: string): Promise<void> {
    await this.updateComplete;
    const element = this.querySelector(selector);
    const { top = 0, bottom = 0 } = element?.getBoundingClientRect() ?? {};
    if (top < 0 || bottom > innerHeight / 2) element?.scrollIntoView();
  }

  #branch(changes: readonly Change[]): void {
    this.#asked++;
    this.#view.pause();
    this.#runs.branchAt(this.#view.playheadMs, changes);
  }

  #act(act: ViewAct): void {
    this.#branch([...this.#runs.changes, act]);
  }

  /** A button that disables itself would drop the focus. */
  #focusRun(): void {
    this.querySelector<HTMLElement>(".action.primary")?.focus();
  }

  #stop(): void {
    this.#focusRun();
    this.#pendingRequest = undefined;
    this.#runs.stop();
  }

  #kill(): void {
    this.#focusRun();
    const { dagId, playheadMs } = this.#view;
    // Just after everything on show, which may include this DAG's own submission.
    const at = { ms: justAfter(playheadMs) };
    if (dagId) this.#act({ fault: { kind: "kill-dag", dag: dagNumber(dagId), at } });
  }

  #share(): void {
    const { work, draft } = this.#desk;
    if (!work) return;
    void offerLink({
      language: work.language,
      code: draft.code,
      settings: changedOptions(draft.settings, this.#runs.changes),
      lesson: work.lesson?.folder,
    });
  }

  override render(): TemplateResult {
    const runs = this.#runs;
    const { work, unreadable, unsavedTitles, inputs } = this.#desk;
    const problem = this.#desk.problem ?? inputs.problem ?? runs.problem;
    const { changes } = runs;
    const about = runs.current?.opened
      ? `This is the history in ${runs.current.title}. Press Run to go back to your job.`
      : this.#desk.about;
    const ended = hasEnded(this.#shown);
    const request = this.#desk.createRequest();
    const edits = describeEdits(runs.plain?.job?.request, request);
    const checkedJob = ended || changes.length > 0 ? runs.plain?.job : undefined;
    const checks = work?.lesson
      ? checkList(work.lesson, checkedJob, edits, this.#nextLesson)
      : nothing;
    return html`
      ${this.#toolbar()}
      <main>
        <div class="notes">
          ${renderInputList(this.#desk)}
          <div class="about">
            ${about && changes.length === 0 ? html`<p class="muted">${about}</p>` : nothing}
            ${SINGLE_COLUMN.matches ? nothing : checks}
            ${changeList(runs, (rest) => this.#branch(rest))}
          </div>
          ${this.#tools()}
          ${problem ? html`<p class="problem" role="alert">${shorten(problem, 2000)}</p>` : nothing}
          ${listInputWarnings(inputs).map((text) => html`<p class="problem" role="alert">${shorten(text, 2000)}</p>`)}
          ${unsavedTitles.length > 0 ? html`<p class="problem" role="alert">This browser's storage is full or switched off, so your work is not saved: ${unsavedTitles.join(", ")}. Download it before you close this page.</p>` : nothing}
          ${
            unreadable
              ? html`<p class="problem" role="alert">Your saved copy of this is damaged, or from a newer lab, so the starter is on show.
<button class="link" @click=${() => download("saved-work.json", unreadable)}>Download the saved copy</button></p>`
              : nothing
          }
        </div>
        <div class="desk">
          ${work?.lesson ? html`<dagling-lesson .name=${work.lesson.spec.title} .text=${work.lesson.text} .folder=${work.lesson.folder} .size=${runs.kept ? "folded" : "usual"}></dagling-lesson>` : nothing}
          ${this.#source(edits)}
          ${output(runs, work, ended, edits, () => this.#view.seek(Number.POSITIVE_INFINITY))}
        </div>
        ${SINGLE_COLUMN.matches ? checks : nothing}
        ${results({
          runs,
          title: work?.title,
          request,
          ended,
          direction: PHONE.matches ? "vertical" : "horizontal",
          onChange: (change) => {
            this.#shown = change;
            this.requestUpdate();
          },
          onAct: (act) => this.#act(act),
          onFinding: (perturb: Perturb) => runs.showFinding(work?.title ?? "", perturb),
        })}
      </main>`;
  }

  #toolbar(): TemplateResult {
    const desk = this.#desk;
    const runs = this.#runs;
    const canKill =
      this.#shown?.status?.isCompleted === false && runs.current?.job && !runs.branch?.job?.busy;
    return html`
      <header class="bar">
        <h1><img src="./logo.svg" alt="" />dagling</h1>
        ${examplePicker(desk.id, (id) => this.#pick(id))}
        ${lessonPicker(this.#lessons, desk.id, (id) => this.#pick(id))}
        ${inputPicker(desk, (files) => this.#addFiles(files))}
        <div class="actions">
        <button class="control action primary" title="Ctrl+Enter in the editor" @click=${this.#start}>${icon("play")}Run</button>
        <button class="control action" title="End the job's code now, even in an endless loop" ?disabled=${!runs.busy && !this.#pendingRequest}
          @click=${this.#stop}>${icon("stop")}Stop</button>
        <button class="control action kill" title="Kill the DAG at the playhead" ?disabled=${!canKill}
          @click=${ignoreRepeatedClicks(() => this.#kill())}>${icon("cross")}Kill</button>
        </div>
        ${renderOfflineState(this.#offlineState)}
        <button class="control square theme" aria-label="Switch between light and dark"
          title="Switch between light and dark" @click=${switchTheme}>${icon("contrast")}</button>
      </header>`;
  }

  #tools(): TemplateResult {
    const runs = this.#runs;
    const history = historyOf(runs.current);
    const includeSamples =
      runs.current?.opened !== undefined || "sampleRecords" in this.#desk.draft.settings;
    return html`
      <div class="tools">
        <button class="control" title="Look for a partitioning, an order or a fault that changes the answer"
          @click=${this.#sweep}>Sweep</button>
        <button class="control" title="Two histories side by side" aria-pressed=${runs.kept !== undefined}
          ?disabled=${!history && !runs.kept} @click=${() => runs.toggleComparison()}>Compare</button>
        <button class="control" @click=${() => chooseFile(".json", (file) => this.#openRunFile(file))}>Open history</button>
        <button class="control" ?disabled=${!history}
          @click=${() => history && download("run.json", serializeRun(history, includeSamples))}>Save history</button>
      </div>`;
  }

  #source(edits: string | undefined): TemplateResult {
    const desk = this.#desk;
    const { work, draft, edited, replaced } = desk;
    const { ran, marked, error, errorLine } = sourceMarks(
      this.#runs.current,
      draft.code,
      this.#shown?.stage,
    );
    const settings = Object.keys(draft.settings).length;
    return html`
      <dagling-source .work=${work} .code=${work ? draft.code : ""}
        .marked=${marked}
        .error=${error} .errorLine=${errorLine} .edits=${edits}
        @dagling-edit=${({ detail: code }: CustomEvent<string>) => desk.edit({ code })}
        @dagling-line=${({ detail }: CustomEvent<number>) => ran && this.#view.selectLine(detail)}
        @dagling-run=${this.#start}>
        <div class="code-tools">
          <button class="tool" @click=${() => editSettings(draft.settings, (settings) => desk.edit({ settings }))}
            >Settings${settings > 0 ? html`<span class="tally" title="Settings that are not the defaults">${settings}</span>` : nothing}</button>
          <button class="tool" @click=${this.#share}>Share</button>
          <button class="tool" title=${replaced ? "Bring back the code that was here" : "Go back to the starter code and settings"} ?disabled=${!edited && !replaced}
            @click=${ignoreRepeatedClicks(() => (replaced ? desk.edit(replaced.draft) : work && desk.replace("reset", work.starter)))}>${replaced ? `Undo ${replaced.by}` : "Reset"}</button>
          <button class="tool" title="Put a file's code in the editor" @click=${() => chooseFile(CODE_FILES, (file) => this.#openCodeFile(file))}>Open</button>
          <button class="tool" title="Download the code" @click=${() => work && downloadCode(work, draft.code)}>Download</button>
        </div>
      </dagling-source>`;
  }
}
