import type { ReactiveControllerHost } from "lit";
import { selectMainInput } from "../../js/main-input.js";
import { type JobRequest, MAIN_INPUT, SAMPLE_RECORDS } from "../sandbox/protocol.js";
import { Sandbox } from "../sandbox/sandbox.js";
import { messageOf } from "../ui/message.js";
import { EXAMPLES, loadExample } from "./examples.js";
import { DEFAULT_SCOPE } from "./input-store.js";
import { Inputs } from "./inputs.js";
import { loadLesson } from "./lessons.js";
import { sampleText } from "./sample-text.js";
import {
  type EditorState,
  loadEditorState,
  onSavedElsewhere,
  type ReplacedDraft,
  recall,
  remember,
  saveEditorState,
} from "./saved-work.js";
import { linkedWork, readLink } from "./share-link.js";
import { type Draft, sameDraft, type Work } from "./work.js";

const FIRST_ID = `example:${EXAMPLES[0].file}`;
const SAMPLE_INPUT = new Blob([sampleText()]);

/** What the visitor is working on: the work that is picked, its draft, and the input files. */
export class Desk {
  readonly #host: ReactiveControllerHost;
  /** Of the work that is picked, which may still be loading. */
  id = "";
  work: Work | undefined;
  draft: Draft = { code: "", settings: {} };
  /** What Reset or Open took away, until the next edit. */
  replaced: ReplacedDraft | undefined;
  /** A link's code is a stranger's, so it gets only the files that are chosen while it is open. */
  inputs: Inputs;
  readonly #inputsByScope = new Map<string, Inputs>();
  problem: string | undefined;
  /** The text of a saved draft that this version cannot read. */
  unreadable: string | undefined;
  /** What storage rejected, by work id. It is kept here while other work is open. */
  readonly #unsaved = new Map<string, EditorState & { work: Work }>();
  #loading: Promise<void> = Promise.resolve();

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
    this.inputs = this.#getInputs(DEFAULT_SCOPE);
    onSavedElsewhere((id) => {
      if (this.work?.id !== id) return;
      this.#loadEditorState(this.work);
      host.requestUpdate();
    });
    addEventListener("beforeunload", (event) => this.#unsaved.size > 0 && event.preventDefault());
    // The visitor may be back from editing an input file.
    addEventListener("focus", () => void this.inputs.synchronize());
  }

  #getInputs(scope: string): Inputs {
    const inputs =
      this.#inputsByScope.get(scope) ?? new Inputs(scope, () => this.#host.requestUpdate());
    this.#inputsByScope.set(scope, inputs);
    return inputs;
  }

  #loadEditorState(work: Work): void {
    const state = this.#unsaved.get(work.id) ?? loadEditorState(work);
    this.draft = state.draft;
    this.replaced = state.replaced;
    this.unreadable = "unreadable" in state ? state.unreadable : undefined;
  }

  /** The titles of the work whose drafts exist only in this page. */
  get unsavedTitles(): string[] {
    return [...this.#unsaved.values()].map(({ work }) => work.title);
  }

  /** The visitor's file that is `input.txt`. A lesson's inputs have no alias. */
  get mainInputName(): string | undefined {
    return this.work?.lesson
      ? undefined
      : selectMainInput(this.inputs.files.map(({ name }) => name));
  }

  get edited(): boolean {
    return this.work !== undefined && !sameDraft(this.draft, this.work.starter);
  }

  /** An example's own words stop being true when its code is changed. */
  get about(): string | undefined {
    const { work, draft } = this;
    const isOwn = work?.id.startsWith("example:") && draft.code !== work.starter.code;
    return isOwn
      ? "Your own version of this example. Reset brings back the original."
      : work?.about;
  }

  /** Opens what the address names, or else what was open last. */
  async followAddress(): Promise<void> {
    const [, kind, name] = /^#(share|lesson)=(.*)$/s.exec(location.hash) ?? [];
    const last = recall("open") ?? FIRST_ID;
    await this.#open(kind ? `${kind === "share" ? "link" : kind}:${name}` : last);
    const { problem } = this;
    if (this.work || !problem) return;
    await this.#open(kind ? last : FIRST_ID);
    this.problem = problem;
    this.#host.requestUpdate();
  }

  pick(id: string): Promise<void> {
    // Back then returns to the link or the lesson.
    if (location.hash) history.pushState(null, "", location.pathname + location.search);
    return this.#open(id);
  }

  #open(id: string): Promise<void> {
    const isLink = id.startsWith("link:");
    this.inputs = this.#getInputs(isLink ? id : DEFAULT_SCOPE);
    this.id = id;
    this.work = this.problem = this.unreadable = this.replaced = undefined;
    this.#host.requestUpdate();
    const loading = loadWork(id)
      .then((work) => {
        if (this.#loading !== loading) return;
        this.work = work;
        this.#loadEditorState(work);
        if (work.language === "python") Sandbox.warm("python");
        if (!isLink) remember("open", id);
      })
      .catch((error) => {
        if (this.#loading !== loading) return;
        this.problem = `This ${id.split(":")[0]} cannot be opened: ${messageOf(error)}. Your saved work is unharmed.`;
      })
      .finally(() => this.#host.requestUpdate());
    this.#loading = loading;
    return loading;
  }

  edit(change: Partial<Draft>): void {
    this.replaced = undefined;
    this.#save(change);
  }

  /** After several in a row, the first draft is kept: the others are the starter or a file. */
  replace(by: ReplacedDraft["by"], change: Partial<Draft>): void {
    this.replaced = { by, draft: this.replaced?.draft ?? this.draft };
    this.#save(change);
  }

  #save(change: Partial<Draft>): void {
    const { work, replaced } = this;
    if (!work) return;
    this.draft = { ...this.draft, ...change };
    this.#unsaved.set(work.id, { work, draft: this.draft, replaced });
    this.#flushUnsaved();
  }

  #flushUnsaved(): void {
    for (const [id, state] of this.#unsaved)
      if (saveEditorState(state.work, state)) this.#unsaved.delete(id);
    this.#host.requestUpdate();
  }

  /** Waits for the work and its inputs to load. Nothing if the work does not load. */
  async request(): Promise<JobRequest | undefined> {
    await this.#loading;
    if (!this.work) await this.#open(this.id);
    this.inputs.problem = undefined;
    await this.inputs.synchronize();
    if (!this.work) return undefined;
    this.problem = undefined;
    this.#flushUnsaved();
    return this.createRequest();
  }

  /** Returns what Run would execute now, or `undefined` while the work is loading. */
  createRequest(): JobRequest | undefined {
    if (!this.work) return undefined;
    const { language, file, lesson } = this.work;
    // A lesson's inputs come last, so that they replace files of the same names.
    const inputs = new Map<string, Blob>([
      ...this.inputs.files.map(({ name, contents }) => [name, contents] as const),
      ...(lesson?.inputs ?? []),
    ]);
    if (!lesson && inputs.size === 0) inputs.set(MAIN_INPUT, SAMPLE_INPUT);
    const options = { sampleRecords: SAMPLE_RECORDS, ...this.draft.settings };
    const { mainInputName } = this;
    return { language, file, code: this.draft.code, inputs, mainInputName, options, reruns: [] };
  }
}

async function loadWork(id: string): Promise<Work> {
  const name = id.slice(id.indexOf(":") + 1);
  if (id.startsWith("example:")) return loadExample(name);
  if (id.startsWith("lesson:")) return loadLesson(name);
  const shared = await readLink(name);
  // The code is still worth having on a site that lacks its lesson.
  const lesson = shared.lesson ? await loadLesson(shared.lesson).catch(() => {}) : undefined;
  return { ...linkedWork(id, shared), lesson: lesson?.lesson };
}
