import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { Row } from "../sandbox/protocol.js";
import { define } from "../ui/define.js";
import { count, number, shorten } from "../ui/format.js";
import { frameEnded } from "../ui/frames.js";
import { icon } from "../ui/icons.js";
import { renderStaleMarker } from "../ui/stale.js";
import { theme } from "../ui/theme.js";
import { download } from "./download.js";
import { panelStyles } from "./panel-styles.js";

const MOST_ROWS = 100;
const MOST_LINES = 500;
/** Of `MOST_LINES`, how many come from the end, where a job that hangs or fails has its last output. */
const TAIL_LINE_COUNT = 100;
const MOST_CELLS = 20;
/** A table grows by this many cells in each frame, as the view is drawing too. */
const CELLS_AT_ONCE = 60;

const styles = css`
  input.control { width: 110px; }
  .note { padding: 6px 14px; overflow-wrap: anywhere; }
  table { width: 100%; border-collapse: collapse; }
  th { position: sticky; top: 0; background: var(--dl-surface); color: var(--dl-muted); font-size: 12px; text-align: start; }
  th, td { padding: 2px 14px; overflow-wrap: anywhere; }
  pre { padding: 0 14px 4px; white-space: pre-wrap; overflow-wrap: anywhere; }
  .gap { font-family: var(--dl-font); font-style: italic; }
  tbody td { border-top: 1px solid var(--dl-border); }
  .amount:only-child { text-align: start; }
  .amount { width: 1%; padding-right: 4px; font-weight: 600; text-align: end; white-space: nowrap; }
  .share { width: 24%; padding-left: 6px; }
  .share i { display: block; height: 8px; border-radius: 2px; background: var(--dl-accent); opacity: 0.75; }
`;

/** `<dagling-output>` shows the first of what a job printed and returned. All can be searched and downloaded. */
export class OutputElement extends LitElement {
  static override styles = [theme, panelStyles, styles];
  static override properties = {
    rows: { attribute: false },
    columns: { attribute: false },
    printed: {},
    note: {},
    edits: {},
    guest: { type: Boolean },
    query: { state: true },
  };
  declare rows: readonly Row[] | undefined;
  declare columns: readonly string[] | undefined;
  declare printed: string | undefined;
  /** Why there is no output, or no more. */
  declare note: string | undefined;
  /** What has changed since the run, if the output is out of date. */
  declare edits: string | undefined;
  /** In somebody else's page, it adds no heading and no landmark. */
  declare guest: boolean | undefined;
  declare private query: string | undefined;
  #batchesDrawn = 1;
  /** These two are kept, as a growing table is drawn many times and an output can be long. */
  #lines: readonly string[] = [];
  #found: readonly Row[] = [];

  override willUpdate(changed: PropertyValues): void {
    // A query lasts while one run's output grows, and must not filter the next run's.
    const hasGrown = (this.printed ?? "").startsWith(changed.get("printed") ?? "");
    if (changed.has("rows") || !hasGrown) this.query = "";
    const { rows = [], printed, query } = this;
    if (changed.has("printed")) this.#lines = printed ? printed.replace(/\n$/, "").split("\n") : [];
    if (!changed.has("rows") && !changed.has("query")) return;
    this.#found = query
      ? rows.filter((row) => row.some((cell) => text(cell).includes(query)))
      : rows;
    this.#batchesDrawn = 1;
  }

  override async updated(): Promise<void> {
    const batches = this.#batchesDrawn;
    if (!this.renderRoot.querySelector('[aria-busy="true"]')) return;
    await frameEnded();
    if (this.#batchesDrawn !== batches) return;
    this.#batchesDrawn++;
    this.requestUpdate();
  }

  override render(): TemplateResult {
    const { rows, printed, note } = this;
    const lines = this.#lines;
    return html`
      <header>
        <h2 class="heading" role=${this.guest ? "none" : nothing}>Output</h2>
        ${rows || printed ? this.#tools(lines) : nothing}
      </header>
      ${renderStaleMarker(this.edits)}
      <div class="body" role=${this.guest ? "group" : "region"} aria-label="Output" tabindex="0">
        ${printed ? guard([lines, this.query], () => this.#text(lines)) : nothing}
        ${rows ? this.#table(rows) : nothing}
        <slot name="saved"></slot>
        ${note ? html`<p class="note muted">${note} <slot></slot></p>` : nothing}
      </div>`;
  }

  #tools(lines: readonly string[]): TemplateResult {
    const { rows, printed = "" } = this;
    const saveText = (): void => download("output.txt", printed);
    const save = (): void => (rows ? download("output.json", JSON.stringify(rows)) : saveText());
    const search = (event: Event): void => {
      this.query = (event.target as HTMLInputElement).value;
    };
    return html`
      <span class="muted clip">${rows ? count(rows.length, "row") : count(lines.length, "line")}</span>
      <input class="control" type="search" aria-label="Find in the output" placeholder="Find" .value=${this.query ?? ""} @input=${search} />
      ${rows && printed ? html`<button class="control square" aria-label="Download what was printed" title="Download what was printed" @click=${saveText}>${icon("file")}</button>` : nothing}
      <button class="control square" aria-label="Download the output" title="Download all of it"
        @click=${save}>${icon("download")}</button>`;
  }

  #text(lines: readonly string[]): TemplateResult {
    const found = lines.filter((line) => line.includes(this.query ?? ""));
    if (found.length === 0) return html`<p class="note muted">No line matches the search.</p>`;
    const join = (part: readonly string[]): string =>
      part.map((line) => shorten(line, 2000)).join("\n");
    if (found.length <= MOST_LINES) return html`<pre class="mono">${join(found)}</pre>`;
    const gap = html`<span class="gap muted">${count(found.length - MOST_LINES, "line")} not shown here. Find or download them.</span>`;
    return html`<pre class="mono">${join(found.slice(0, MOST_LINES - TAIL_LINE_COUNT))}\n${gap}\n${join(found.slice(-TAIL_LINE_COUNT))}</pre>`;
  }

  #table(rows: readonly Row[]): TemplateResult {
    const { columns = [] } = this;
    const found = this.#found;
    const shown = found.slice(0, MOST_ROWS);
    const widest = Math.min(Math.max(1, ...shown.map(({ length }) => length)), MOST_CELLS);
    const drawn = shown.slice(0, (this.#batchesDrawn * CELLS_AT_ONCE) / widest);
    const isAmount = (rows[0] ?? []).slice(0, MOST_CELLS).map((cell) => typeof cell === "number");
    const last = isAmount.lastIndexOf(true);
    const isSize = (value: unknown): boolean => Number.isFinite(value) && Number(value) >= 0;
    // A bar is for comparing, so there must be several rows of one shape, each with a size.
    const compares =
      rows.length > 1 && shown.every((row) => row.length === rows[0].length && isSize(row[last]));
    const barred = compares ? last : -1;
    const largest = Math.max(...shown.map((row) => Number(row[barred]))) || 1;
    const bar = (row: Row): TemplateResult =>
      html`<td class="share"><i .style=${`width: ${(100 * Number(row[barred])) / largest}%`}></i></td>`;
    const cell = (value: unknown): TemplateResult =>
      typeof value === "number"
        ? html`<td class="amount">${number(value)}</td> `
        : html`<td class="mono">${shorten(text(value))}</td> `;
    return html`
      <table aria-busy=${drawn.length < shown.length}>
        <thead ?hidden=${columns.length === 0}><tr>${columns.map((name, column) => html`<th scope="col" class=${isAmount[column] ? "amount" : ""}>${name}</th>`)}${barred < 0 ? nothing : html`<td></td>`}</tr></thead>
        <tbody>${drawn.map((row) => html`<tr>${row.slice(0, MOST_CELLS).map(cell)}${row.length > MOST_CELLS ? cell("…") : nothing}${barred < 0 ? nothing : bar(row)}</tr>`)}</tbody>
      </table>
      ${found.length === 0 ? html`<p class="note muted">No rows.</p>` : nothing}
      ${more(shown.length, found.length)}`;
  }
}

function text(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function more(shown: number, found: number): TemplateResult | typeof nothing {
  if (shown === found) return nothing;
  return html`<p class="note muted">The first ${shown} of ${number(found)}. Find or download the rest.</p>`;
}

define("dagling-output", OutputElement);
