// A DAG's graph as an SVG file.

import { css, svg, type TemplateResult } from "lit";
import { arrowheads, edgeLine, edgeStyles } from "../../../www/view/graph/edge-line.js";
import { extentFrom } from "../../../www/view/graph/extent.js";
import { type Figure, figureOf, type Line, layOutFigure } from "../../../www/view/graph/figure.js";
import type { Point } from "../../../www/view/graph/layout.js";
import { outlineOf } from "../../../www/view/graph/outline.js";
import { readMoment } from "../../../www/view/moment.js";
import { taskOf } from "../../../www/view/tasks.js";
import {
  clip,
  HEADER_HEIGHT,
  MARGIN,
  NOTE_HEIGHT,
  nameOf,
  notesAt,
  toSvg,
  widthOf,
} from "./sheet.js";
import type { Look, Subject } from "./subject.js";
import { vertexBox, vertexStyles } from "./vertex.js";
import { count, detailOf, labelLines } from "./words.js";

/** Room for the heading and the legend. */
const NARROWEST = 360;
const LEGEND_HEIGHT = 28;
const LABEL_ROW = 14;
const WIDEST_LABEL = 110;

const styles = css`
  .edge.wide.flowing { animation: none; }
  .tag rect { fill: var(--dl-surface); stroke: var(--dl-border); }
  .tag text { fill: currentColor; text-anchor: middle; }
  .tag text:nth-of-type(1) { fill: var(--dl-text); font-size: 12px; font-weight: 700; }
  .tag text:nth-of-type(3) { fill: var(--dl-muted); }
`;

export function graphSvg({ history, ms, dagId, warn }: Subject, look: Look): string {
  const moment = readMoment(history, ms, dagId);
  const outline = outlineOf(moment, !look.unfold);
  const extent = extentFrom(outline, 0);
  const figure = figureOf(moment, outline, extent);
  const layout = layOutFigure(figure, look.down === true);

  const notes: string[] = [];
  if (extent.slots.length < outline.slots.length) {
    notes.push(`The first ${extent.slots.length} of ${outline.slots.length} vertices.`);
    warn(`the graph is too large to draw whole. ${notes[0]} Mermaid and DOT have no limit.`);
  }
  const width = Math.max(layout.width, NARROWEST);
  const legendY = HEADER_HEIGHT + layout.height + 6;
  const body = svg`
    ${arrowheads}
    <g transform="translate(${(width - layout.width) / 2},${HEADER_HEIGHT})">
      ${figure.lines.map((line, index) => edgeLine(line, layout.links[index].path))}
      ${figure.boxes.map((box, index) => vertexBox(box, layout.boxes[index]))}
      ${figure.lines.map((line, index) => label(line, layout.links[index].label))}
    </g>
    <g transform="translate(${MARGIN},${legendY})">${legend(figure)}</g>
    ${notesAt(notes, legendY + NOTE_HEIGHT)}`;
  const { status } = moment;
  return toSvg(
    {
      title: status.name,
      description: describe(figure),
      state: status.state,
      detail: detailOf(status, ms),
      width,
      height: HEADER_HEIGHT + layout.height + LEGEND_HEIGHT + notes.length * NOTE_HEIGHT,
      styles: [edgeStyles, vertexStyles, styles],
      body,
    },
    look,
  );
}

function label(line: Line, { x, y }: Point): TemplateResult {
  const fontOf = (row: number) => (row === 0 ? { size: 12, bold: true } : { size: 11 });
  const rows = labelLines(line).map((text, row) =>
    row === 0 ? text : clip(text, WIDEST_LABEL, fontOf(row)),
  );
  const width = Math.max(...rows.map((text, row) => widthOf(text, fontOf(row)))) + 12;
  const height = rows.length * LABEL_ROW + 10;
  const top = y - height / 2;
  return svg`
    <g class="tag ${line.edge.wide ? "wide" : "narrow"}">
      <rect x=${x - width / 2} y=${top} width=${width} height=${height} rx="8" />
      ${rows.map((text, row) => svg`<text x=${x} y=${top + 5 + (row + 0.5) * LABEL_ROW}>${text}</text>`)}
    </g>`;
}

function legend({ boxes }: Figure): TemplateResult {
  const retries = boxes.some(({ vertex }) =>
    [...vertex.taskStates].some((letter) => taskOf(letter).retried),
  );
  return svg`
    <path class="edge narrow" d="M0,0h24" /><text class="quiet" x="30">narrow</text>
    <path class="edge wide" d="M84,0h24" /><text class="quiet" x="114">wide (shuffle)</text>
    ${retries ? svg`<circle class="retried" cx="210" r="4.5" /><text class="quiet" x="219">several attempts</text>` : undefined}`;
}

function describe({ boxes, lines }: Figure): string {
  const vertices = boxes.map(
    ({ vertex }) => `${nameOf(vertex.name)} has ${count(vertex.taskStates.length, "task")}.`,
  );
  const edges = lines.map(
    (line) =>
      `${nameOf(line.producer.name)} feeds ${nameOf(line.consumer.name)}: ${labelLines(line).join(", ")}.`,
  );
  return [...vertices, ...edges].join(" ");
}
