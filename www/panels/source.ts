import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import type { Work } from "../page/work.js";
import { define, emit } from "../ui/define.js";
import { shorten } from "../ui/format.js";
import { rootCause } from "../ui/message.js";
import { renderStaleMarker } from "../ui/stale.js";
import { theme } from "../ui/theme.js";
import type { Editor } from "./editor.js";
import { panelStyles } from "./panel-styles.js";

const styles = css`
  header { flex-wrap: wrap; gap: 0; height: auto; min-height: 40px; padding: 5px 8px 5px 14px; border-bottom: 1px solid var(--dl-border); }
  .title { flex: 1; font-weight: 600; }
  h2.title { min-width: 6.2ch; }
  .editor { flex: 1; min-height: 60px; }
  .editor[hidden] { display: none; }
  textarea.mono {
    flex: 1; padding: 4px 4px 4px 38px; border: 0; background: none; color: inherit;
    font-size: var(--dl-code-size, 12px); line-height: 1.5; outline-offset: -2px; resize: none;
  }
  .problem { flex: none; max-height: 40%; overflow: auto; border-radius: 0; outline-offset: -2px; white-space: normal; }
  .problem.outdated { border-color: var(--dl-muted); background: var(--dl-canvas); }
  .problem p b { margin-right: 6px; }
  .problem pre { white-space: pre-wrap; }
`;

/**
 * `<dagling-source>` edits a job, as plain text until CodeMirror has loaded. While it is `resting`,
 * it shows its `listing` slot and loads nothing. It emits `dagling-edit` with the code,
 * `dagling-line` when the cursor is put on a line, and `dagling-run`.
 */
export class SourceElement extends LitElement {
  static override styles = [theme, panelStyles, styles];
  static override properties = {
    work: { attribute: false },
    caption: {},
    code: {},
    resting: { type: Boolean },
    marked: { attribute: false, hasChanged: (a: unknown, b: unknown) => String(a) !== String(b) },
    error: {},
    edits: {},
    errorLine: { type: Number },
  };
  declare work: Pick<Work, "file" | "language"> | undefined;
  /** In place of the heading, in a page whose outline is somebody else's. */
  declare caption: string | undefined;
  declare resting: boolean | undefined;
  declare code: string;
  /** Line numbers, from 1. */
  declare marked: readonly number[];
  declare error: string | undefined;
  declare errorLine: number | undefined;
  /** What has changed since the run, if `error` is out of date. */
  declare edits: string | undefined;
  #editor: Editor | undefined;
  #loading = false;

  override render(): TemplateResult {
    const { work, error } = this;
    const edit = ({ target }: Event): void =>
      emit(this, "dagling-edit", (target as HTMLTextAreaElement).value);
    return html`
      <header part="header">${this.caption === undefined ? html`<h2 class="title mono clip">${work?.file ?? "Code"}</h2>` : html`<span class="title clip">${this.caption}</span>`}<slot></slot></header>
      <div class="editor" part="editor" ?hidden=${!this.#editor}></div>
      ${this.resting ? html`<slot name="listing"></slot>` : this.#editor ? nothing : html`<textarea class="mono" part="editor plain" aria-label="Code" spellcheck="false" ?readonly=${!work} .value=${this.code} @input=${edit}></textarea>`}
      ${error ? this.#problem(error) : nothing}`;
  }

  #problem(error: string): TemplateResult {
    const { errorLine } = this;
    const [first, ...rest] = error.split("\n");
    const cause = rootCause(error);
    const detail = cause === first ? rest.join("\n") : error;
    return html`
      <div class="problem ${this.edits ? "outdated" : ""}" role="alert" tabindex="0">
        ${renderStaleMarker(this.edits)}
        <p><b>${shorten(cause, 500)}</b>
          ${errorLine && !this.resting ? html`<button class="link" @click=${() => this.#editor?.goTo(errorLine)}>Go to line ${errorLine}</button>` : nothing}</p>
        <pre class="mono">${shorten(detail, 5000)}</pre>
      </div>`;
  }

  /** Ends a rest, with the cursor `offset` characters into the code. */
  async wake(offset: number): Promise<void> {
    this.resting = false;
    await this.updateComplete;
    const plain = this.renderRoot.querySelector("textarea");
    plain?.setSelectionRange(offset, offset);
    plain?.focus({ preventScroll: true });
  }

  #load(): void {
    this.#loading = true;
    // If it does not load, the plain text area serves.
    import("./editor.js").then(
      ({ Editor }) => this.#install(Editor),
      () => {},
    );
  }

  async #install(Loaded: typeof Editor): Promise<void> {
    const typing = this.renderRoot.querySelector<HTMLTextAreaElement>("textarea:focus");
    this.#editor = new Loaded(this.renderRoot.querySelector(".editor") as HTMLElement, {
      edit: (code) => emit(this, "dagling-edit", code),
      line: (line) => emit(this, "dagling-line", line),
      run: () => emit(this, "dagling-run", undefined),
    });
    this.requestUpdate("work", null);
    await this.updateComplete;
    if (typing) this.#editor.focusAt(typing.selectionStart);
  }

  override updated(changed: PropertyValues): void {
    if (!this.resting && !this.#loading) this.#load();
    const editor = this.#editor;
    if (changed.has("work")) editor?.open(this.code, this.work?.language);
    else if (changed.has("code")) editor?.replace(this.code);
    if (["work", "marked", "errorLine"].some((name) => changed.has(name)))
      editor?.mark(this.marked, this.errorLine);
  }
}

define("dagling-source", SourceElement);
