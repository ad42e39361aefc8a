import type { DAGSummary } from "dagling";
import { html, nothing, type TemplateResult } from "lit";
import { shorten } from "../ui/format.js";
import { dagNumber } from "./ids.js";

/** A browser lays out every option whenever one changes, so a long list is shown in parts. */
const PART = 50;

/** The DAG's name, which is a list to choose from if there are several. `dags` are oldest first. */
export function dagPicker(
  shown: DAGSummary,
  dags: readonly DAGSummary[],
  choose: (id: string) => void,
): TemplateResult {
  if (dags.length < 2) return html`<span class="name clip">${shorten(shown.name)}</span>`;
  const index = dags.findIndex(({ id }) => id === shown.id);
  const start = index - (index % PART);
  // One more at each end leads to the next part.
  const listed = dags.slice(Math.max(start - 1, 0), start + PART + 1);
  return html`
    <select class="control name clip" aria-label="DAG"
      @change=${(event: Event) => choose((event.target as HTMLSelectElement).value)}>
      ${listed.map(
        ({ id, name }) =>
          html`<option value=${id} .selected=${id === shown.id}>${dagNumber(id)}. ${shorten(name, 60)}</option>`,
      )}
      ${listed.length < dags.length ? html`<option disabled>${dags.length} DAGs, listed ${PART} at a time</option>` : nothing}
    </select>`;
}
