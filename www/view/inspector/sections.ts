// The parts that the DAG's, a vertex's and a task's panels have in common.
import type { Counters } from "dagling";
import { html, nothing, type TemplateResult } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import { number, shorten } from "../../ui/format.js";
import { messageOf } from "../../ui/message.js";
import { type State, stateBadge } from "../../ui/state.js";

const MOST_LINES = 200;
const MOST_CHARACTERS = 4000;
const EXPANDED_PAGE_SIZE = 100;
const BUILT_IN_GROUPS = ["TaskCounter", "DAGCounter"];

export type Part = TemplateResult | typeof nothing;

export function section(heading: string, content: unknown): TemplateResult {
  return html`<section aria-label=${heading}><h3 class="heading">${heading}</h3>${content}</section>`;
}

export function title(name: string, id: string, state: State): TemplateResult {
  return html`
    <div>
      <div class="row"><h2>${shorten(name)}</h2>${stateBadge(state)}</div>
      <p class="id mono muted">${id}</p>
    </div>`;
}

/** A `<details>` element whose content is rendered only while it is open. */
class LazyDetails extends AsyncDirective {
  #isOpen = false;
  #renderLatest: () => unknown = () => nothing;

  render(summary: unknown, renderContent: () => unknown): unknown {
    this.#renderLatest = () => html`
      <details class="more" @toggle=${this.#handleToggle}>
        <summary class="link">${summary}</summary>
        <div>${this.#isOpen ? renderContent() : nothing}</div>
      </details>`;
    return this.#renderLatest();
  }

  readonly #handleToggle = ({ target }: Event): void => {
    this.#isOpen = (target as HTMLDetailsElement).open;
    this.setValue(this.#renderLatest());
  };
}

const renderLazyDetails = directive(LazyDetails);

/** Draws the first `most` items. The rest can be expanded, `EXPANDED_PAGE_SIZE` at a time. */
export function firstOf<T>(
  items: readonly T[],
  most: number,
  draw: (item: T) => unknown,
): TemplateResult {
  const rest = items.length - most;
  const renderRest = (): TemplateResult => firstOf(items.slice(most), EXPANDED_PAGE_SIZE, draw);
  return html`${items.slice(0, most).map(draw)}${rest > 0 ? renderLazyDetails(html`and ${number(rest)} more`, renderRest) : nothing}`;
}

export function lines(texts: readonly string[], kind: "problem" | "log"): TemplateResult {
  return firstOf(
    texts,
    MOST_LINES,
    (text) => html`<pre class="mono ${kind}">${shorten(text, MOST_CHARACTERS)}</pre>`,
  );
}

export function diagnostics(texts: readonly string[]): Part {
  return texts.length > 0 ? section("Diagnostics", lines(texts, "problem")) : nothing;
}

/** `read` throws if the counters are past Tez's limits. */
export function counters(read: () => Counters | undefined): TemplateResult {
  try {
    return section("Counters", counterTables(read() ?? {}));
  } catch (error) {
    return section("Counters", lines([messageOf(error)], "problem"));
  }
}

/** The user's own groups come first. */
export function counterTables(all: Counters): TemplateResult {
  const groups = Object.entries(all).sort(
    ([a], [b]) => BUILT_IN_GROUPS.indexOf(a) - BUILT_IN_GROUPS.indexOf(b),
  );
  if (groups.length === 0)
    return html`<p class="muted">None so far. They come from attempts that succeed.</p>`;
  return html`${groups.map(
    ([group, values]) => html`
      <table>
        <caption>${group}</caption>
        ${Object.entries(values).map(([name, value]) => {
          const modelled = BUILT_IN_GROUPS.includes(group) && name.endsWith("_MILLIS");
          return html`<tr><th scope="row">${name}${modelled ? html` <i class="muted">modelled</i>` : nothing}</th> <td>${number(value)}</td></tr>`;
        })}
      </table>`,
  )}`;
}
