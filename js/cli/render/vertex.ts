// A vertex's box in plain SVG, to the measures of the view's, which is HTML.

import { css, svg, type TemplateResult } from "lit";
import type { Box } from "../../../www/view/graph/figure.js";
import type { Point, Size } from "../../../www/view/graph/layout.js";
import {
  COLUMNS,
  doneText,
  lookOf,
  MOST_CELLS,
  OPERATOR_HEIGHT,
  type OperatorRow,
  operatorRows,
  ROUND_HEIGHT,
  stateWord,
} from "../../../www/view/graph/vertex-box.js";
import type { Vertex } from "../../../www/view/moment.js";
import { CELL_PITCH, tally, taskOf } from "../../../www/view/tasks.js";
import { clip, iconAt, nameOf, widthOf } from "./sheet.js";
import { count } from "./words.js";

const PADDING = 12;
const TOP_HEIGHT = 48;
const GAP = 8;
const CELL = CELL_PITCH - 3;
const MONO = { size: 12, mono: true };

export function vertexBox(
  { vertex, round }: Box,
  { x, y, width, height }: Point & Size,
): TemplateResult {
  const state = lookOf(vertex);
  const rows = operatorRows(vertex.stage.operators ?? []);
  const tasksY = TOP_HEIGHT + 10 + (rows.length > 0 ? GAP + rows.length * OPERATOR_HEIGHT : 0);
  const room = width - 2 * PADDING;
  const sheet = (kind: string, shift = 0): TemplateResult =>
    svg`<rect class=${kind} x=${shift} y=${shift} width=${width} height=${height} rx="10" />`;
  return svg`
    <g class="vertex" data-state=${state} transform="translate(${x},${y})">
      <title>${nameOf(vertex.name)}</title>
      ${round && [sheet("behind", 8), sheet("behind", 4)]}${sheet("ground")}
      <path class="top" d="M0,${TOP_HEIGHT}V10q0,-10 10,-10H${width - 10}q10,0 10,10V${TOP_HEIGHT}z" />
      <text class="name" x=${PADDING} y="16">${clip(vertex.name, room, { size: 14, bold: true })}</text>
      ${iconAt(state, PADDING - 2, 28)}<text class="toned" x=${PADDING + 14} y="35">${stateWord(state)}</text>
      ${vertex.stage.skipped ? undefined : svg`<text class="toned end" x=${width - PADDING} y="35">${doneText(vertex)}</text>`}
      ${rows.map((row, index) => operator(row, TOP_HEIGHT + GAP + (index + 0.5) * OPERATOR_HEIGHT, room))}
      <g transform="translate(${PADDING},${tasksY})">${vertex.taskStates.length > MOST_CELLS ? bar(vertex, room) : cells(vertex)}</g>
      ${
        round &&
        svg`<path class="rule" d="M0,${height - ROUND_HEIGHT}H${width}" />
        <text class="round" x=${width / 2} y=${height - ROUND_HEIGHT / 2}>round ${round.at + 1} of ${round.rounds}</text>
        ${round.retried && svg`<circle class="retried" cx=${width - PADDING - 4} cy=${height - ROUND_HEIGHT / 2} r="5" />`}`
      }
      ${sheet("border")}
    </g>`;
}

function operator({ text, cached, line }: OperatorRow, y: number, room: number): TemplateResult {
  const [right, place] = [PADDING + room, line ? `:${line}` : ""];
  const taken = cached ? 46 : widthOf(place, MONO);
  return svg`
    <text class="mono" x=${PADDING} y=${y}>${clip(text, room - taken - 2, MONO)}</text>
    ${
      cached
        ? svg`<rect class="cached" x=${right - taken} y=${y - 7.5} width=${taken} height="15" rx="4" />
          <text class="cached" x=${right - taken / 2} y=${y}>cached</text>`
        : svg`<text class="mono quiet end" x=${right} y=${y}>${place}</text>`
    }`;
}

function cells({ taskStates }: Vertex): TemplateResult[] {
  return [...taskStates].map((letter, task) => {
    const { state, retried } = taskOf(letter);
    const [x, y] = [(task % COLUMNS) * CELL_PITCH, Math.floor(task / COLUMNS) * CELL_PITCH];
    return svg`
      <g class="task" data-state=${state}><rect x=${x} y=${y} width=${CELL} height=${CELL} rx="5" />
      ${state === "NEW" ? undefined : iconAt(state, x + 3.5, y + 3.5)}
      ${retried ? svg`<circle class="retried" cx=${x + CELL - 2} cy=${y + 2} r="4" />` : undefined}</g>`;
  });
}

function bar({ progress, stage, taskStates }: Vertex, room: number): TemplateResult {
  let x = 0;
  const parts = tally(progress).map(([state, tasks]) => {
    const width = (room * tasks) / progress.totalTaskCount;
    x += width;
    return svg`<rect class="share" data-state=${state} x=${x - width} width=${Math.max(width, 2)} height="10" rx="2" />`;
  });
  return svg`<rect class="bar" width=${room} height="10" rx="2" />${parts}
    <text class="quiet" y="25">${count(stage.skipped ? taskStates.length : progress.totalTaskCount, "task")}</text>`;
}

export const vertexStyles = css`
  .ground { fill: var(--dl-surface); }
  .behind { fill: var(--dl-surface); stroke: var(--dl-muted); }
  .top { fill: var(--tint); }
  .border { fill: none; stroke: color-mix(in srgb, var(--tone) 45%, var(--dl-surface)); }
  [data-state="SKIPPED"] .border { stroke: var(--tone); stroke-dasharray: 3 3; }
  text.mono { font: 12px var(--dl-mono); }
  text.round { font-size: 12px; text-anchor: middle; }
  rect.cached { fill: var(--dl-accent); }
  text.cached { fill: var(--dl-surface); font-size: 10px; font-weight: 700; text-anchor: middle; }
  .task rect { fill: var(--tint); stroke: color-mix(in srgb, var(--tone) 40%, var(--dl-surface)); }
  .task .icon { stroke-width: 2.2; }
  .task[data-state="NEW"] rect { fill: none; }
  .task[data-state="SKIPPED"] rect { fill: none; stroke-dasharray: 2 2; }
  .task:is([data-state="RUNNING"], [data-state="FAILED"]) rect, .share { fill: var(--tone); }
  .task:is([data-state="RUNNING"], [data-state="FAILED"]) .icon { stroke: var(--dl-surface); }
  .retried { fill: var(--dl-failed); stroke: var(--dl-surface); stroke-width: 2; }
  .bar { fill: var(--dl-border); }
`;
