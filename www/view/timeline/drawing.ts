// Draws the timeline. Bars of one look share a path, and those too thin to tell apart are merged,
// so the size of the drawing follows the pixels and not the attempts.
import { css, html, nothing, svg, type TemplateResult } from "lit";
import { shorten } from "../../ui/format.js";
import { dagNumber } from "../ids.js";
import { type DagRun, type Span, stateAt } from "../ledger.js";
import type { Selection } from "../moment.js";
import type { Lane, Rows } from "./lanes.js";

export const AXIS_HEIGHT = 18;
export const DAG_HEIGHT = 17;
export const LABELLED_HEIGHT = 20;
const CHARACTER_WIDTH = 6.2;
const THIN = 4;

/** In the order in which they are painted. */
const LOOKS = [
  "idle",
  "launch",
  "done",
  "done odd",
  "other",
  "chosen",
  "running",
  "killed",
  "failed",
] as const;
type Look = (typeof LOOKS)[number];

export interface Scene {
  readonly lanes: readonly Lane[];
  readonly seats: Rows["seats"];
  readonly dags: Rows["dags"];
  readonly outages: Rows["outages"];
  readonly critical: readonly Span[];
  readonly width: number;
  readonly laneHeight: number;
  /** Where the first lane starts. */
  readonly top: number;
  readonly fromMs: number;
  readonly toMs: number;
  readonly playheadMs: number;
  readonly dagId: string;
  readonly selection: Selection | undefined;
}

function xOf({ fromMs, toMs, width }: Scene, ms: number): number {
  const x = ((ms - fromMs) / (toMs - fromMs)) * width;
  return Math.round(Math.min(Math.max(x, -10), width + 10) * 10) / 10;
}

const box = (x: number, y: number, width: number, height: number): string =>
  `M${x},${y}h${width.toFixed(1)}v${height}H${x}z`;

function lookOf(span: Span, { playheadMs, dagId, selection }: Scene): Look {
  const state = stateAt(span, playheadMs);
  if (state !== "SUCCEEDED")
    return state === "RUNNING" ? "running" : state === "FAILED" ? "failed" : "killed";
  if (span.dag !== dagId) return "other";
  return span.vertex === selection?.vertex ? "chosen" : span.ordinal % 2 ? "done odd" : "done";
}

class Sketch<Kind = Look> {
  readonly bars = new Map<Kind, string>();
  readonly marks = { retry: "", copy: "", cross: "", lost: "", picked: "" };
  readonly labels: TemplateResult[] = [];

  bar(look: Kind, left: number, right: number, y: number, height: number): void {
    const width = Math.max(right - left - (right - left > THIN ? 1 : 0), 1);
    this.bars.set(look, (this.bars.get(look) ?? "") + box(left, y, width, height));
  }

  /** Writes the first of `texts` that fits. */
  label(left: number, right: number, y: number, texts: readonly string[], kind = ""): void {
    const x = Math.max(left, 0) + 4;
    const text = texts.find(({ length }) => length * CHARACTER_WIDTH < right - x - 2);
    if (text) this.labels.push(svg`<text class=${kind} x=${x} y=${y}>${text}</text>`);
  }
}

function sketchLane(sketch: Sketch, scene: Scene, { lives, spans }: Lane, top: number): void {
  const { laneHeight, playheadMs, fromMs, selection } = scene;
  const gap = laneHeight >= 10 ? 2 : 0.5;
  const [y, height, middle] = [top + gap, laneHeight - 2 * gap, top + laneHeight / 2];
  const labelled = laneHeight >= LABELLED_HEIGHT;
  const lastMs = Math.min(playheadMs, scene.toMs);
  const x = (ms: number): number => xOf(scene, Math.min(ms, playheadMs));
  const { marks } = sketch;

  for (const { container, launchMs, readyMs, stopMs, killed } of lives) {
    if (launchMs > lastMs || stopMs < fromMs) continue;
    const [left, ready] = [x(launchMs), x(Math.min(readyMs, stopMs))];
    sketch.bar("idle", left, x(stopMs), middle - 0.5, 1);
    if (ready > left) sketch.bar("launch", left, ready, y, height);
    if (labelled)
      sketch.label(left, ready, middle, [`launch container ${container}`, "launch"], "quiet");
    if (killed && stopMs <= playheadMs)
      marks.lost += `M${x(stopMs)},${top}v${laneHeight}m-4,-1h8m0,${2 - laneHeight}h-8`;
  }

  let open: { look: Look; left: number; right: number } | undefined;
  let markedAt = -Infinity;
  for (const span of spans) {
    if (span.startMs > lastMs) break;
    if (span.endMs < fromMs) continue;
    const left = x(span.startMs);
    const right = x(span.endMs);
    const look = lookOf(span, scene);
    const thin = right - left < THIN;
    const alike =
      open &&
      (open.look === look ||
        (open.right - open.left < THIN && isPlain(look) && isPlain(open.look)));
    if (open && alike && thin && left - open.right < 1) open.right = right;
    else {
      if (open) sketch.bar(open.look, open.left, open.right, y, height);
      open = { look, left, right };
    }
    const reason = span.reason?.kind;
    if ((reason || look === "failed") && left - markedAt > THIN) {
      markedAt = left;
      if (look === "failed")
        marks.cross += `M${thin ? left - 3 : right - 10},${middle - 3}l6,6m0,-6l-6,6`;
      if (reason === "speculation") marks.copy += `M${left + 1},${y - 2}l5,5l-5,5l-5,-5z`;
      else if (reason) marks.retry += `M${left - 3},${y + 2}a4,4 0 1 0 8,0a4,4 0 1 0 -8,0`;
    }
    if (
      span.task === selection?.task &&
      span.vertex === selection.vertex &&
      span.dag === scene.dagId
    )
      marks.picked += box(left, y, Math.max(right - left - 1, 2), height);
    if (labelled && right - left > 12) {
      const note = reason === "speculation" ? " copy" : reason ? " again" : "";
      const [task, vertex] = [String(span.task), shorten(span.vertex, 40)];
      const texts = [`${vertex} · ${task}${note}`, task + note, task];
      // An outage is drawn over the attempts that it killed.
      const outage = scene.outages.find(([startMs]) => startMs >= span.startMs);
      sketch.label(
        left + (reason ? 3 : 0),
        Math.min(right - (look === "failed" ? 10 : 0), x(outage?.[0] ?? span.endMs)),
        middle,
        texts,
        look,
      );
    }
  }
  if (open) sketch.bar(open.look, open.left, open.right, y, height);
}

const isPlain = (look: Look): boolean => look === "done" || look === "done odd";

function criticalLine(scene: Scene): string {
  const { critical, seats, lanes, playheadMs, laneHeight, top } = scene;
  let [path, drawnTo] = ["", -Infinity];
  for (const [index, span] of critical.entries()) {
    if (span.startMs > playheadMs) break;
    const right = xOf(
      scene,
      Math.min(span.endMs, critical[index + 1]?.startMs ?? Infinity, playheadMs),
    );
    if (right - drawnTo < THIN) continue;
    const lane = seats.get(span)?.[0] ?? Infinity;
    if (lane >= lanes.length) continue;
    path += `${path ? "V" : `M${xOf(scene, span.startMs)},`}${top + (lane + 1) * laneHeight - 2}H${right}`;
    drawnTo = right;
  }
  return path;
}

/** An axis has one unit: the largest of which it shows at least two. */
const UNITS = [
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

function axis(scene: Scene, height: number): TemplateResult[] {
  const { fromMs, toMs, width } = scene;
  const [unit, unitMs] = UNITS.find(([, ms]) => toMs - fromMs >= 2 * ms) ?? ["ms", 1];
  const rough = (((toMs - fromMs) / unitMs) * 70) / width;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(fromMs / unitMs / step);
  return Array.from({ length: Math.floor(toMs / unitMs / step) - first + 1 }, (_, index) => {
    const time = (first + index) * step;
    const x = xOf(scene, time * unitMs);
    const text = `${Number(time.toPrecision(12))} ${unit}`;
    return svg`<path class="grid" d="M${x},2V${height}" />
      ${x + text.length * CHARACTER_WIDTH < width ? svg`<text class="quiet" x=${x + 4} y="8">${text}</text>` : nothing}`;
  });
}

function sketchDags(sketch: Sketch, scene: Scene, runs: readonly DagRun[], y: number): string[] {
  const paths = ["", ""];
  for (const { id, name, run, startMs, endMs } of runs) {
    if (startMs > scene.playheadMs || endMs < scene.fromMs || startMs > scene.toMs) continue;
    const [left, right] = [xOf(scene, startMs), xOf(scene, Math.min(endMs, scene.playheadMs))];
    paths[Number(id === scene.dagId)] += box(
      left,
      y + 1,
      Math.max(right - left - 1, 1),
      DAG_HEIGHT - 3,
    );
    const number = String(dagNumber(id));
    const title = `${number}. ${shorten(name, 60)}`;
    const texts = [
      run > 0 ? `${title}, rerun ${run}` : title,
      `${number}. ${name.slice(0, 40).split(" ")[0]}`,
      number,
    ];
    if (right - left > 12) sketch.label(left, right, y + DAG_HEIGHT / 2 - 0.5, texts);
  }
  return paths;
}

/** A band over every lane. It hides the attempts that died, which last until the next master says so. */
function outageBands(scene: Scene): TemplateResult {
  const sketch = new Sketch<"outage">();
  const { outages, playheadMs, top, lanes, laneHeight } = scene;
  const height = lanes.length * laneHeight;
  for (const [startMs, endMs] of outages) {
    if (startMs > Math.min(playheadMs, scene.toMs) || endMs < scene.fromMs) continue;
    const [left, right] = [xOf(scene, startMs), xOf(scene, Math.min(endMs, playheadMs))];
    sketch.bar("outage", left, right, top, height);
    sketch.label(left, right, top + height / 2, ["the master is down", "master down", "down"]);
  }
  return svg`<path class="span outage" d=${sketch.bars.get("outage") ?? ""} />${sketch.labels}`;
}

export function drawing(scene: Scene): TemplateResult {
  const { lanes, laneHeight, top, width } = scene;
  const height = top + lanes.length * laneHeight + 2;
  const sketch = new Sketch();
  const dags = scene.dags.map((runs, row) =>
    sketchDags(sketch, scene, runs, AXIS_HEIGHT + row * DAG_HEIGHT),
  );
  for (const [index, lane] of lanes.entries())
    sketchLane(sketch, scene, lane, top + index * laneHeight);
  const now = xOf(scene, scene.playheadMs);
  return html`
    <svg width=${width} height=${height} aria-hidden="true">
      ${patterns}${axis(scene, height)}
      <path class="dag" d=${dags.map((paths) => paths[0]).join("")} />
      <path class="dag shown" d=${dags.map((paths) => paths[1]).join("")} />
      ${LOOKS.map((look) => svg`<path class="span ${look}" d=${sketch.bars.get(look) ?? ""} />`)}
      <g>${sketch.labels}</g>
      ${outageBands(scene)}
      <path class="critical" d=${criticalLine(scene)} />
      ${Object.entries(sketch.marks).map(([kind, path]) => svg`<path class="mark ${kind}" d=${path} />`)}
      <path class="now" d="M${now},0V${height}M${now - 4},0h8l-4,5z" />
    </svg>`;
}

const patterns = svg`<defs>
  <pattern id="stripes" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
    <rect class="ground" width="5" height="5" /><rect class="stripe" width="2" height="5" /></pattern></defs>`;

export const drawingStyles = css`
  text { fill: var(--dl-text); font-size: 11px; dominant-baseline: central; }
  text.quiet, text.other { fill: var(--dl-muted); }
  text.running { fill: var(--dl-surface); }
  .grid { stroke: var(--dl-border); }
  .dag { fill: color-mix(in srgb, var(--dl-muted) 14%, var(--dl-surface)); }
  .dag.shown { fill: color-mix(in srgb, var(--dl-accent) 20%, var(--dl-surface)); }
  .span { fill: color-mix(in srgb, var(--tone) var(--depth, 26%), var(--dl-surface)); }
  .span.outage { --tone: var(--dl-failed); --depth: 10%; stroke: var(--dl-failed); stroke-dasharray: 6 3; }
  .span.idle { --tone: var(--dl-muted); --depth: 45%; }
  .span.launch { fill: var(--dl-surface); stroke: var(--dl-muted); stroke-dasharray: 2 2; }
  .span.done { --tone: var(--dl-succeeded); }
  .span.odd { --depth: 44%; }
  .span.other { --tone: var(--dl-succeeded); --depth: 12%; }
  .span.chosen { --tone: var(--dl-accent); --depth: 38%; }
  .span.running { fill: var(--dl-running); }
  .span.failed { --tone: var(--dl-failed); stroke: var(--dl-failed); }
  .span.killed { fill: url(#stripes); stroke: var(--dl-killed); }
  .ground { fill: var(--dl-surface); }
  .stripe { fill: var(--dl-killed); opacity: 0.4; }
  .critical { fill: none; stroke: var(--dl-text); stroke-width: 1.5; }
  .mark { fill: none; stroke: var(--dl-failed); stroke-width: 2; stroke-linecap: round; }
  .mark.retry, .mark.copy { fill: var(--dl-failed); stroke: var(--dl-surface); stroke-width: 1; }
  .mark.copy { fill: var(--dl-accent); }
  .mark.lost { stroke-width: 2.5; }
  .mark.picked, .now { stroke: var(--dl-accent); }
  .now { fill: var(--dl-accent); stroke-width: 1.5; }
`;
