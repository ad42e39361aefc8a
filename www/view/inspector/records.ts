// What the `sampleRecords` option kept: a task's first records, and who sent how many to whom.
import type { Samples } from "dagling";
import { css, html, nothing, type TemplateResult } from "lit";
import { number, shorten } from "../../ui/format.js";
import type { Span } from "../ledger.js";
import type { Moment } from "../moment.js";
import { firstOf, type Part, section } from "./sections.js";

const MOST_SHUFFLES = 4;
/** Tasks along each side of a table, and in a single row or column. */
const MOST_EACH_WAY = 12;
const MOST_IN_LINE = 32;

/** For each task of a vertex, the attempt that counts at the playhead. */
export type Accepted = (vertex: string) => ReadonlyArray<Span | undefined>;

export function sampleRecords(samples: Samples | null | undefined, whose = ""): TemplateResult {
  const list = (heading: string, records: readonly string[] = []): Part =>
    records.length > 0
      ? section(
          heading + whose,
          html`<div class="records mono">${firstOf(records, 100, (text) => html`<p>${shorten(text)}</p>`)}</div>`,
        )
      : nothing;
  return html`${list("First records in", samples?.input)} ${list("First records out", samples?.output)}`;
}

/** The shuffles into and out of a vertex. With `task`, only that task's row or column of each. */
export function shuffles(
  { edges, vertices }: Moment,
  vertex: string,
  accepted: Accepted,
  task?: number,
): unknown {
  const own = [...edges.entries()].filter(
    ([, { wide, from, to }]) => wide && (from === vertex || to === vertex),
  );
  const most = task === undefined ? MOST_EACH_WAY : MOST_IN_LINE;
  if (own.length === 0) return nothing;
  return firstOf(own, MOST_SHUFFLES, ([edge, { from, to }]) => {
    const readers = accepted(to);
    const [onlyReader, onlyWriter] = to === vertex ? [task, undefined] : [undefined, task];
    const columns = onlyReader === undefined ? upTo(Math.min(readers.length, most)) : [onlyReader];
    const counts = columns.map(
      (reader) => readers[reader]?.fetched?.find((fetch) => fetch.edge === edge)?.records,
    );
    const known = Math.min(Math.max(0, ...counts.map((records) => records?.length ?? 0)), most);
    const rows = upTo(known).filter((writer) => writer === (onlyWriter ?? writer));
    if (rows.length === 0) return nothing;
    const writers = vertices.find(({ name }) => name === from)?.taskStates.length ?? 0;
    const cuts = [
      onlyWriter === undefined && known < writers && `the first ${known} of ${writers} writers`,
      onlyReader === undefined &&
        columns.length < readers.length &&
        `the first ${columns.length} of ${readers.length} readers`,
    ].filter(Boolean);
    return section(
      to === vertex ? `Shuffle from ${shorten(from, 40)}` : `Shuffle to ${shorten(to, 40)}`,
      html`${matrix(rows, columns, counts)}
        ${cuts.length > 0 ? html`<p class="muted">Only ${cuts.join(" and ")}.</p>` : nothing}`,
    );
  });
}

const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** `counts` are by column and then by writer. A reader that has not finished has none. */
function matrix(
  rows: readonly number[],
  columns: readonly number[],
  counts: ReadonlyArray<readonly number[] | undefined>,
): TemplateResult {
  const most = Math.max(1, ...counts.flatMap((records) => rows.map((row) => records?.[row] ?? 0)));
  const cell = (value: number | undefined): TemplateResult =>
    html`<td .style=${`--heat: ${Math.round((40 * (value ?? 0)) / most)}%`}>${value === undefined ? "–" : value < 10_000 ? value : number(value)}</td>`;
  return html`
    <div class="matrix" tabindex="0">
      <table aria-label="Records from each writing task to each reading task">
        <tr><th scope="col">records</th>${columns.map((task) => html`<th scope="col">to ${task}</th>`)}</tr>
        ${rows.map((row) => html`<tr><th scope="row">from ${row}</th>${counts.map((records) => cell(records?.[row]))}</tr>`)}
      </table>
    </div>`;
}

export const recordStyles = css`
  .records { padding: 5px 8px; border-radius: 6px; background: var(--dl-canvas); font-size: 11px; line-height: 17px; }
  .records p { padding-left: 12px; text-indent: -12px; white-space: pre-wrap; }
  .matrix { max-height: 250px; overflow: auto; }
  .matrix table { width: auto; border-collapse: separate; border-spacing: 2px; }
  .matrix :is(th, td) { width: 40px; padding: 2px; border: 0; font: 11px / 16px var(--dl-font); text-align: end; white-space: nowrap; }
  .matrix th { color: var(--dl-muted); }
  .matrix th:first-child { padding-left: 0; text-align: start; }
  .matrix td { padding-right: 4px; border-radius: 4px; background: color-mix(in srgb, var(--dl-accent) var(--heat), var(--dl-canvas)); }
`;
