// A run's timeline as an SVG file.

import type { History } from "dagling";
import { css, svg, type TemplateResult } from "lit";
import { Ledger, MOST_TASKS } from "../../../www/view/ledger.js";
import { Playhead } from "../../../www/view/playhead.js";
import { criticalPath, hasCriticalPath } from "../../../www/view/timeline/critical-path.js";
import {
  AXIS_HEIGHT,
  DAG_HEIGHT,
  drawing,
  drawingStyles,
  type Scene,
} from "../../../www/view/timeline/drawing.js";
import { frameOf, laneNames, MOST_LANES, wholeLengthMs } from "../../../www/view/timeline/frame.js";
import { arrange, type Rows } from "../../../www/view/timeline/lanes.js";
import { legendKeys } from "../../../www/view/timeline/legend.js";
import { allDags } from "../../dags.js";
import { HEADER_HEIGHT, MARGIN, NOTE_HEIGHT, notesAt, toSvg, widthOf } from "./sheet.js";
import type { Look, Subject } from "./subject.js";
import { count, detailOf } from "./words.js";

const DEFAULT_WIDTH = 800;
const NAMES_WIDTH = 84;
const PLOT_Y = HEADER_HEIGHT + 10;

const noPlayhead = css`.now { display: none; }`;

const allTheTime = async (): Promise<number> => Number.POSITIVE_INFINITY;

function readLedger(history: History): Promise<Ledger> {
  const session = history.at();
  const dags = allDags(session);
  return new Promise((resolve, reject) => {
    const ledger: Ledger = new Ledger(history, allTheTime, (error) => {
      if (error) reject(error);
      else if (!ledger.isReading) resolve(ledger);
    });
    ledger.catchUp(dags.reverse());
  });
}

export async function timelineSvg(subject: Subject, look: Look): Promise<string> {
  const { history, ms, dagId, warn } = subject;
  const { width = DEFAULT_WIDTH } = look;
  const status = history.at(ms).getDAGClient(dagId).getDAGStatus();
  const ledger = await readLedger(history);
  const rows = arrange(ledger);
  const run = ledger.find(status);
  const playhead = new Playhead(history);
  playhead.seek(ms);
  const scene: Scene = {
    ...frameOf(rows),
    critical: run && hasCriticalPath(ledger, run) ? criticalPath(ledger.runs, run, rows) : [],
    width: width - 2 * MARGIN - NAMES_WIDTH,
    fromMs: playhead.startMs,
    toMs: playhead.startMs + wholeLengthMs(playhead),
    playheadMs: playhead.ms,
    dagId,
    selection: undefined,
  };

  const notes = [
    ...(rows.lanes.length > MOST_LANES
      ? [`The first ${MOST_LANES} of ${count(rows.lanes.length, "slot")}.`]
      : []),
    ...(ledger.isFull ? [`The first ${count(MOST_TASKS, "task")}.`] : []),
  ];
  for (const note of notes) warn(`the timeline is too large to draw whole. ${note}`);
  const legendY = PLOT_Y + scene.top + scene.lanes.length * scene.laneHeight + 20;
  const { keys, height } = legend(rows, width - 2 * MARGIN, playhead.atEnd);
  const body = svg`
    <g transform="translate(${MARGIN},${PLOT_Y})">${names(scene)}</g>
    <g transform="translate(${MARGIN + NAMES_WIDTH},${PLOT_Y})">${drawing(scene)}</g>
    <g transform="translate(${MARGIN},${legendY})">${keys}</g>
    ${notesAt(notes, legendY + height)}`;
  const attempts = rows.lanes.reduce((sum, { spans }) => sum + spans.length, 0);
  return toSvg(
    {
      title: status.name,
      description: `A timeline of ${count(attempts, "attempt")} in ${count(rows.lanes.length, "slot")}.`,
      state: status.state,
      detail: detailOf(status, ms),
      width,
      height: legendY + height + notes.length * NOTE_HEIGHT + 2,
      styles: playhead.atEnd ? [drawingStyles, noPlayhead] : [drawingStyles],
      body,
    },
    look,
  );
}

function names(scene: Scene): TemplateResult[] {
  const name = (text: string, y: number): TemplateResult =>
    svg`<text class="quiet" y=${y}>${text}</text>`;
  return [
    ...(scene.dags.length > 0 ? [name("Jobs", AXIS_HEIGHT + DAG_HEIGHT / 2)] : []),
    ...laneNames(scene).map(({ text, height }, row) =>
      name(text, scene.top + (row + 0.5) * height),
    ),
  ];
}

function legend(
  rows: Rows,
  room: number,
  atEnd: boolean,
): { keys: TemplateResult[]; height: number } {
  let [x, y] = [0, 0];
  const keys = legendKeys(rows)
    .filter(([text]) => !(atEnd && text === "running"))
    .map(([text, classes, path]) => {
      const width = 20 + widthOf(text, { size: 11 }) + 12;
      if (x + width > room) [x, y] = [0, y + NOTE_HEIGHT];
      x += width;
      return svg`<g transform="translate(${x - width},${y - 6.5})"><path class=${classes} d=${path} />
        <text class="quiet" x="20" y="6.5">${text}</text></g>`;
    });
  return { keys, height: y + NOTE_HEIGHT };
}
