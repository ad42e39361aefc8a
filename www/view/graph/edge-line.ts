import type { GraphEdge } from "dagling";
import { css, html, nothing, svg, type TemplateResult } from "lit";
import { count } from "../../ui/format.js";
import type { Line } from "./figure.js";
import type { Point, Size } from "./layout.js";

export function labelSize(edge: GraphEdge): Size {
  return { width: 96, height: traits(edge) ? 54 : 40 };
}

function traits({ ordered, combined }: GraphEdge): string {
  return [ordered && "ordered", combined && "combined"].filter(Boolean).join(", ");
}

export const arrowheads = svg`<defs>${["narrow", "wide"].map(
  (kind) => svg`
    <marker id=${kind} class=${kind} viewBox="0 0 10 10" refX="2" refY="5" orient="auto"
      markerUnits="userSpaceOnUse" markerWidth=${kind === "wide" ? 12 : 9} markerHeight="14">
      <path d="M0 0 9 5 0 10z" /></marker>`,
)}</defs>`;

/** In an RDD job, a stage that is skipped, or finds its input in the cache, never reads the shuffle. */
function isUnread({ edge, producer, consumer: { stage, state } }: Line): boolean {
  if (stage.operators === undefined || edge.recordsRead > 0) return false;
  const mayHoldRecords = edge.recordsWritten > 0 || producer.stage.skipped;
  return stage.skipped || (state === "SUCCEEDED" && mayHoldRecords);
}

function classesOf(line: Line): string {
  return `${line.edge.wide ? "wide" : "narrow"} ${isUnread(line) ? "unread" : ""}`;
}

/** A narrow edge is a thin line, and a wide one a thick band of dashes, which move while it is read. */
export function edgeLine(line: Line, path: string, moves = true): TemplateResult {
  const { edge, consumer } = line;
  const flowing = moves && consumer.progress.runningTaskCount > 0 ? "flowing" : "";
  return svg`<path class="edge ${classesOf(line)} ${flowing}" d=${path}
    marker-end="url(#${edge.wide ? "wide" : "narrow"})" />`;
}

/** What a label says. `records` is absent if the edge is not read. */
export function edgeWords(line: Line): {
  records: number | undefined;
  kind: string;
  traits: string;
} {
  const { edge, producer } = line;
  return {
    // A skipped stage writes nothing in this job, but what it wrote in an earlier one is read.
    records: isUnread(line) ? undefined : edge.recordsWritten || edge.recordsRead,
    // The sentence starts with the operator that asked for the shuffle, which tells two apart.
    kind: producer.stage.endsBecause?.match(/^\w{1,40}/)?.[0] ?? edge.movement,
    traits: traits(edge),
  };
}

export function edgeLabel(line: Line, { x, y }: Point): TemplateResult {
  const { edge } = line;
  const { records, kind, traits } = edgeWords(line);
  return html`
    <div class="label ${classesOf(line)}" .style=${`left: ${x}px; top: ${y}px`}
      title="${edge.movement}: ${edge.recordsWritten} records written, ${edge.recordsRead} read">
      <b>${records === undefined ? "not read" : count(records, "record")}</b>
      <span class="clip">${kind}</span>
      ${traits ? html`<span class="muted">${traits}</span>` : nothing}
    </div>`;
}

export const edgeLegend = html`
  <span><svg aria-hidden="true"><path class="edge narrow" d="M0 5h24" /></svg>narrow</span>
  <span><svg aria-hidden="true"><path class="edge wide" d="M0 5h24" /></svg>wide (shuffle)</span>`;

export const edgeStyles = css`
  .narrow { color: var(--dl-muted); }
  .wide { color: var(--dl-accent); }
  marker { fill: currentColor; }
  .edge { fill: none; stroke: currentColor; stroke-width: 1.5; }
  .edge.wide { stroke-width: 5; stroke-dasharray: 4 2; }
  .edge.wide.flowing { animation: flow 0.4s linear infinite; animation-play-state: var(--dl-motion, running); }
  .edge.unread { stroke-opacity: 0.25; }
  @keyframes flow { to { stroke-dashoffset: -6; } }
  .label {
    position: absolute; display: grid; translate: -50% -50%; padding: 3px 7px;
    border: 1px solid var(--dl-border); border-radius: 8px; background: var(--dl-surface);
    font-size: 11px; line-height: 14px; text-align: center; white-space: nowrap;
  }
  .label > span { max-width: 110px; }
  .label.unread b { color: var(--dl-muted); font-weight: 400; }
  .label b { color: var(--dl-text); font-size: 12px; line-height: 16px; }
`;
