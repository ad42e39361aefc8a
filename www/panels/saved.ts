import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import type { SavedFile } from "../sandbox/protocol.js";
import { define } from "../ui/define.js";
import { count, number, shorten } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { messageOf } from "../ui/message.js";
import { theme } from "../ui/theme.js";
import { download } from "./download.js";

const MOST_FILES = 50;
const MOST_SHOWN_BYTES = 2000;

const styles = css`
  :host { display: block; padding: 2px 14px; font-size: 13px; }
  .all { display: flex; justify-content: space-between; gap: 8px; padding-bottom: 4px; }
  li { position: relative; border-top: 1px solid var(--dl-border); }
  summary { padding: 4px 30px 4px 0; overflow-wrap: anywhere; cursor: pointer; }
  li button { position: absolute; top: 1px; right: 0; display: flex; padding: 4px; color: var(--dl-accent); }
  pre { padding: 0 0 6px 14px; white-space: pre-wrap; overflow-wrap: anywhere; }
`;

/** `<dagling-saved>` lists the files that a job saved, to be read or downloaded. */
export class SavedElement extends LitElement {
  static override styles = [theme, styles];
  static override properties = { files: { attribute: false }, problem: { state: true } };
  declare files: readonly SavedFile[];
  declare private problem: string | undefined;

  override render(): TemplateResult {
    const { files, problem } = this;
    return html`
      <p class="all"><b>Saved ${count(files.length, "file")}</b>
        <button class="link" @click=${this.#downloadAll}>Download as a zip</button></p>
      ${problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing}
      <ul aria-label="Saved files">${files.slice(0, MOST_FILES).map(row)}</ul>
      ${files.length > MOST_FILES ? html`<p class="muted">The zip has the other ${number(files.length - MOST_FILES)} too.</p>` : nothing}`;
  }

  async #downloadAll(): Promise<void> {
    try {
      const { downloadZip } = await import("client-zip");
      const entries = this.files.map(({ path, bytes }) => ({ name: path, input: bytes }));
      download("saved.zip", await downloadZip(entries).blob());
      this.problem = undefined;
    } catch (error) {
      this.problem = `The zip could not be made: ${messageOf(error)}`;
    }
  }
}

function row({ path, bytes }: SavedFile): TemplateResult {
  const start = bytes.subarray(0, MOST_SHOWN_BYTES);
  // As a stream, so that a character that is cut in two is left out.
  const text = new TextDecoder().decode(start, { stream: true });
  const shown = start.includes(0) ? "Not text." : text + (start.length < bytes.length ? "…" : "");
  const name = shorten(path);
  return html`
    <li>
      <details>
        <summary><span class="mono">${name}</span> <span class="muted">${count(bytes.length, "byte")}</span></summary>
        <pre class="mono">${shown}</pre>
      </details>
      <button aria-label="Download ${name}" title="Download" @click=${() => download(path.split("/").at(-1) ?? path, bytes)}>${icon("download")}</button>
    </li>`;
}

define("dagling-saved", SavedElement);
