// What a pointer is over in a timeline, and where an arrow key leads.
import type { DagRun, Span } from "../ledger.js";
import { AXIS_HEIGHT, DAG_HEIGHT, type Scene } from "./drawing.js";
import type { Lane } from "./lanes.js";

/** So that a bar which is thinner than a pixel can be hit. */
const SLACK_PIXELS = 2;

export interface Found {
  readonly ms: number;
  readonly onAxis: boolean;
  readonly span?: Span;
  readonly run?: DagRun;
}

export function findAt(scene: Scene, x: number, y: number): Found {
  const { fromMs, toMs, width, top, laneHeight, lanes, dags, playheadMs } = scene;
  const pixelMs = (toMs - fromMs) / width;
  const ms = fromMs + x * pixelMs;
  const hit = <T extends Span | DagRun>(bars: readonly T[] = []): T | undefined => {
    const within = (slackMs: number): T | undefined =>
      bars.find(
        ({ startMs, endMs }) =>
          startMs <= Math.min(ms + slackMs, playheadMs) &&
          ms - slackMs <= Math.min(endMs, playheadMs),
      );
    return within(0) ?? within(SLACK_PIXELS * pixelMs);
  };
  return {
    ms,
    onAxis: y < AXIS_HEIGHT,
    span: hit(lanes[Math.floor((y - top) / laneHeight)]?.spans),
    run: hit(dags[Math.floor((y - AXIS_HEIGHT) / DAG_HEIGHT)]),
  };
}

/** The next attempt along a lane or across lanes, among those that have begun; or else the first. */
export function neighbour(
  { lanes, seats, playheadMs }: Scene,
  from: Span | undefined,
  [down, along]: readonly number[],
): Span | undefined {
  const begun = (lane: Lane | undefined): Span[] =>
    lane?.spans.filter(({ startMs }) => startMs <= playheadMs) ?? [];
  const seat = from && from.startMs <= playheadMs && seats.get(from);
  if (!from || !seat) return lanes.flatMap(begun)[0];
  if (down === 0) return begun(lanes[seat[0]])[seat[1] + along];
  for (let lane = seat[0] + down; lanes[lane]; lane += down) {
    const spans = begun(lanes[lane]);
    if (spans.length > 0) return spans.find(({ endMs }) => endMs > from.startMs) ?? spans.at(-1);
  }
  return undefined;
}
