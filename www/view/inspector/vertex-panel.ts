import type { Operator, StageStatus } from "dagling";
import { html, nothing, type TemplateResult } from "lit";
import { count, number, shorten } from "../../ui/format.js";
import { type Moment, shownState, type Vertex } from "../moment.js";
import { select, taskGrid } from "../tasks.js";
import { type Accepted, sampleRecords, shuffles } from "./records.js";
import { counters, diagnostics, firstOf, type Part, section, title } from "./sections.js";
import { type Choice, taskChart } from "./task-chart.js";
import { troubles } from "./troubles.js";

const MOST_CELLS = 96;
const MOST_ITEMS = 50;

export function vertexPanel(
  moment: Moment,
  vertex: Vertex,
  accepted: Accepted,
  choice: Choice,
): TemplateResult {
  const { client } = moment;
  const { operators } = vertex.stage;
  const status = client.getVertexStatus(vertex.name);
  const spans = accepted(vertex.name);
  const example = spans.find((span) => span?.hasSampledOutput) ?? spans.find(Boolean);
  const samples =
    example && client.getTask(vertex.name, example.task).attempts[example.attempt]?.samples;
  return html`
    ${title(vertex.name, status.id, shownState(vertex))}
    ${reasons(vertex.stage)}
    ${taskChart(vertex.name, spans, choice)}
    ${shuffles(moment, vertex.name, accepted)}
    ${sampleRecords(samples, `, task ${example?.task}`)}
    ${operators ? section("Operators", html`<div>${firstOf(operators, MOST_ITEMS, operator)}</div>`) : nothing}
    ${section("Tasks", taskPicker(vertex))}
    ${troubles(moment, [vertex])}
    ${diagnostics(status.diagnostics)}
    ${vertex.stage.skipped ? nothing : counters(() => client.getVertexStatus(vertex.name, ["GET_COUNTERS"]).counters)}
    ${edges(moment, vertex)}`;
}

function reasons({ endsBecause, skippedBecause }: StageStatus): TemplateResult {
  const sentence = (heading: string, text?: string): Part =>
    text ? section(heading, html`<p>${shorten(text, 1000)}</p>`) : nothing;
  return html`
    ${sentence("Why it was skipped", skippedBecause)}
    ${sentence("Why the stage ends here", endsBecause)}`;
}

function operator({ name, label, cached, file, line }: Operator): TemplateResult {
  const place = file && line ? `${shorten(file.split(/[/\\]/).at(-1) ?? "", 40)}:${line}` : "";
  return html`
    <p class="row mono">
      <span>${name}${label ? ` (${shorten(label)})` : ""}${cached ? html` <b>cached</b>` : nothing}</span>
      <span class="muted">${place}</span>
    </p>`;
}

function taskPicker(vertex: Vertex): TemplateResult {
  const total = vertex.taskStates.length;
  if (total <= MOST_CELLS) return taskGrid(vertex, undefined);
  const open = (event: SubmitEvent): void => {
    event.preventDefault();
    const task = Number(new FormData(event.target as HTMLFormElement).get("task"));
    select(event, { vertex: vertex.name, task });
  };
  return html`
    ${taskGrid(vertex, undefined, 0, MOST_CELLS)}
    <form class="row" @submit=${open}>
      <span class="muted">The first ${MOST_CELLS} of ${number(total)}</span>
      <input class="control" name="task" type="number" min="0" max=${total - 1} required
        aria-label="Task number" placeholder="Task" />
      <button class="control">Open</button>
    </form>`;
}

function edges(moment: Moment, { name }: Vertex): Part {
  const own = moment.edges.filter(({ from, to }) => from === name || to === name);
  if (own.length === 0) return nothing;
  return section(
    "Edges",
    firstOf(
      own,
      MOST_ITEMS,
      ({ from, to, wide, movement, recordsWritten, recordsRead }) => html`
      <p>${to === name ? "From" : "To"} <b>${shorten(to === name ? from : to)}</b>:
        ${movement}, ${wide ? "wide" : "narrow"}<br />
        <span class="muted">${count(recordsWritten, "record")} written, ${number(recordsRead)} read</span></p>`,
    ),
  );
}
