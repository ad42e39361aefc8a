// One bar for each task of a vertex, so that skew and stragglers stand out.
import { css, html, nothing } from "lit";
import { duration, number, shorten } from "../../ui/format.js";
import type { Span } from "../ledger.js";
import { select } from "../tasks.js";
import { type Part, section } from "./sections.js";

/** Up to this many tasks get a row each, with its figure. */
const MOST_ROWS = 12;
const MOST_COLUMNS = 100;
const SKEWED = 2;
const TIME = "Time (modelled)";
const RECORDS_IN = "Records in";

export interface Choice {
  readonly metric: string | undefined;
  choose(metric: string): void;
}

type Measure = (span: Span) => number;

function metricsOf(spans: readonly Span[]): Map<string, Measure> {
  const metrics = new Map<string, Measure>([
    [
      RECORDS_IN,
      ({ counters: { TaskCounter: own } }) =>
        (own?.INPUT_RECORDS_PROCESSED ?? 0) + (own?.REDUCE_INPUT_RECORDS ?? 0),
    ],
    [TIME, ({ startMs, endMs }) => endMs - startMs],
  ]);
  for (const { counters } of spans) {
    for (const group in counters) {
      for (const name in counters[group]) {
        const label = group === "TaskCounter" ? name : `${group}: ${name}`;
        if (metrics.has(label)) continue;
        // A name such as "constructor" finds a function where the task has no such counter.
        metrics.set(label, (span) => Number(span.counters[group]?.[name]) || 0);
      }
    }
  }
  return metrics;
}

/** `accepted` has, for each of the vertex's tasks, the attempt that counts, if there is one yet. */
export function taskChart(
  vertex: string,
  accepted: ReadonlyArray<Span | undefined>,
  choice: Choice,
): Part {
  const spans = accepted.filter((span) => span !== undefined);
  if (spans.length === 0 || accepted.length < 2) return nothing;
  const metrics = metricsOf(spans);
  const usual = spans.some(metrics.get(RECORDS_IN) as Measure) ? RECORDS_IN : TIME;
  const metric = choice.metric !== undefined && metrics.has(choice.metric) ? choice.metric : usual;
  const measure = metrics.get(metric) as Measure;
  const show = (value: number): unknown => (metric === TIME ? duration(value) : number(value));
  const values = accepted.map((span) => span && measure(span));
  const sorted = Float64Array.from(spans, measure).sort();
  const most = sorted[sorted.length - 1];
  const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
  const largest = values.indexOf(most);
  const skewed = spans.length > 1 && most > 0 && most >= SKEWED * median;
  const share = (value = 0): string => `${most > 0 ? (100 * Math.max(value, 0)) / most : 0}%`;
  const open = (task: number) => (event: Event) => select(event, { vertex, task });
  const tone = (task: number): string => (skewed && task === largest ? "largest" : "");

  const rows = (): unknown =>
    values.map(
      (value, task) => html`
        <button class="measure" @click=${open(task)}>
          <span class="muted">Task ${task}</span>
          <span class="track"><i class=${tone(task)} .style=${`width: ${share(value)}`}></i></span>
          <b>${value === undefined ? "–" : show(value)}</b>
        </button>`,
    );
  const each = Math.ceil(values.length / MOST_COLUMNS);
  const columns = (): unknown => html`
    <div class="columns" aria-hidden="true">
      ${tallestOfEach(values, each).map(
        (
          task,
        ) => html`<span title="Task ${task}: ${values[task] ?? "not done"}" @click=${open(task)}
          class=${tone(task)} .style=${`background-size: 100% ${share(values[task])}`}></span>`,
      )}
    </div>
    <p class="row muted"><span>Task 0</span>${each > 1 ? html`<span>each bar is the largest of ${each}</span>` : nothing}<span>${values.length - 1}</span></p>`;

  return section(
    "By task",
    html`
      <select class="control small" aria-label="Counter to chart"
        @change=${(event: Event) => choice.choose((event.target as HTMLSelectElement).value)}>
        ${[...metrics.keys()].map((name) => html`<option value=${name} .selected=${name === metric}>${shorten(name, 60)}</option>`)}
      </select>
      <div class="chart">${values.length <= MOST_ROWS ? rows() : columns()}</div>
      <p class="verdict">${skewed ? html`<b>Skewed.</b>` : nothing}
        ${
          most === sorted[0]
            ? html`${spans.length < accepted.length ? "Each finished task" : "Every task"} has ${show(most)}.`
            : html`<button class="link" @click=${open(largest)}>Task ${largest}</button> has ${show(most)}${median > 0 ? html`, which is ${(most / median).toFixed(1)} times the median of ${show(median)}` : html`, and the median is ${show(median)}`}.`
        }</p>`,
  );
}

function tallestOfEach(values: ReadonlyArray<number | undefined>, each: number): number[] {
  const tallest: number[] = [];
  for (const [task, value = -Infinity] of values.entries()) {
    const bar = Math.floor(task / each);
    if (task % each === 0 || value > (values[tallest[bar]] ?? -Infinity)) tallest[bar] = task;
  }
  return tallest;
}

export const chartStyles = css`
  .measure { display: grid; grid-template-columns: 52px 1fr 64px; align-items: center; gap: 6px; width: 100%; height: 24px; font-size: 12px; }
  .measure b { text-align: end; white-space: nowrap; }
  .track { height: 12px; border-radius: 3px; background: var(--dl-canvas); }
  .chart i { display: block; height: 100%; border-radius: 3px; background: color-mix(in srgb, var(--dl-accent) 50%, var(--dl-surface)); }
  .chart i.largest { background: var(--dl-accent); }
  .measure:hover i { filter: brightness(1.15); }
  .columns { display: flex; gap: 1px; height: 84px; border-bottom: 1px solid var(--dl-muted); }
  .columns span {
    flex: 1; cursor: pointer; --bar: color-mix(in srgb, var(--dl-accent) 50%, var(--dl-surface));
    background: linear-gradient(var(--bar), var(--bar)) bottom no-repeat;
  }
  .columns :is(.largest, :hover) { --bar: var(--dl-accent); }
  .chart .row { font-size: 11px; }
`;
