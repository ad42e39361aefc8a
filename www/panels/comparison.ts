import type { History } from "dagling";
import { css, html, LitElement, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";
import { define } from "../ui/define.js";
import { number, shorten } from "../ui/format.js";
import { messageOf } from "../ui/message.js";
import { renderStaleMarker } from "../ui/stale.js";
import { theme } from "../ui/theme.js";
import { panelStyles } from "./panel-styles.js";
import { computeTotals, type Totals } from "./totals.js";

const styles = css`
  table { width: 100%; border-collapse: collapse; }
  thead th { position: sticky; top: 0; background: var(--dl-surface); color: var(--dl-muted); font-weight: 700; }
  th, td { padding: 2px 14px 2px 0; font-size: 12px; font-weight: 400; text-align: end; }
  th:first-child { padding-left: 14px; text-align: start; overflow-wrap: anywhere; }
  tbody tr { border-top: 1px solid var(--dl-border); }
  p { padding: 6px 14px; }
`;

/**
 * `<dagling-comparison>` lists the totals in which two complete histories differ. Until it has
 * both, it shows its children.
 */
export class ComparisonElement extends LitElement {
  static override styles = [theme, panelStyles, styles];
  static override properties = { a: { attribute: false }, b: { attribute: false }, edits: {} };
  declare a: History | undefined;
  declare b: History | undefined;
  /** What has changed since run B, if it is out of date. */
  declare edits: string | undefined;

  override render(): TemplateResult {
    const { a, b } = this;
    const waiting = html`<p class="muted"><slot></slot></p>`;
    const adding = html`<p class="muted">Adding up…</p>`;
    return html`
      <header><h2 class="heading">What differs</h2><span class="muted">over all DAGs and reruns</span></header>
      ${renderStaleMarker(this.edits)}
      <div class="body" role="region" aria-label="What differs" tabindex="0">
        ${a && b ? guard([a, b], () => until(compare(a, b), adding)) : waiting}
      </div>`;
  }
}

/** The engine refuses to add up counters that are past Tez's limits. */
async function compare(a: History, b: History): Promise<TemplateResult> {
  try {
    const left = await computeTotals(a);
    return table(left, a === b ? left : await computeTotals(b));
  } catch (error) {
    return html`<p class="problem">${shorten(messageOf(error))}</p>`;
  }
}

function table(a: Totals, b: Totals): TemplateResult {
  const rows = [...new Set([...a.keys(), ...b.keys()])]
    .map((name) => ({ name, left: a.get(name) ?? 0, right: b.get(name) ?? 0 }))
    .filter(({ left, right }) => left !== right)
    // Sums of task times nearly always differ, and would push the telling counters out of sight.
    .sort((x, y) => Number(x.name.endsWith("_MILLIS")) - Number(y.name.endsWith("_MILLIS")));
  if (rows.length === 0) return html`<p class="muted">No time or counter differs.</p>`;
  return html`
    <table>
      <thead><tr><th scope="col">Total</th><th scope="col">A</th><th scope="col">B</th></tr></thead>
      <tbody>${rows.map(
        ({ name, left, right }) =>
          html`<tr><th scope="row">${shorten(name)}</th><td>${number(left)}</td><td>${number(right)}</td></tr>`,
      )}</tbody>
    </table>`;
}

define("dagling-comparison", ComparisonElement);
