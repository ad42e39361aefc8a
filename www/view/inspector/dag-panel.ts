import { html, nothing, type TemplateResult } from "lit";
import { duration, shorten } from "../../ui/format.js";
import type { Moment, Vertex } from "../moment.js";
import { select } from "../tasks.js";
import { counters, diagnostics, firstOf, type Part, section } from "./sections.js";
import { troubles } from "./troubles.js";

const MOST_STAGES = 12;

export function dagPanel(moment: Moment): TemplateResult {
  const { status, client, vertices } = moment;
  const took = status.endMs === undefined ? undefined : status.endMs - status.submitMs;
  return html`
    <div>
      <h2>${shorten(status.name)}</h2>
      <p class="muted">
        ${took === undefined ? nothing : `Ended after ${duration(took)}, modelled.`}
        Select a vertex or a task to see its own counters.
      </p>
    </div>
    ${troubles(moment, vertices)}
    ${diagnostics(status.diagnostics)}
    ${stages(vertices)}
    ${counters(() => client.getDAGStatus(["GET_COUNTERS"]).counters)}`;
}

function stages(vertices: readonly Vertex[]): Part {
  if (!vertices[0]?.stage.operators) return nothing;
  // The rounds of a loop all end for one reason, which is given once.
  const groups: Array<{ why: string; names: string[] }> = [];
  for (const { name, stage } of vertices) {
    const why = stage.skippedBecause ?? stage.endsBecause ?? "";
    if (groups.at(-1)?.why === why) groups.at(-1)?.names.push(name);
    else groups.push({ why, names: [name] });
  }
  const link = (vertex: string): TemplateResult =>
    html`<button class="link" @click=${(event: Event) => select(event, { vertex })}>${shorten(vertex)}</button>`;
  return section(
    "Stages",
    firstOf(
      groups,
      MOST_STAGES,
      ({ why, names }) =>
        html`<p>${link(names[0])}${names.length > 1 ? html` to ${link(names[names.length - 1])}` : nothing}: ${shorten(why, 400)}</p>`,
    ),
  );
}
