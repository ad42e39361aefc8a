// Which rows a timeline shows, how high, and by what names. `dagling render` draws them too.
import { AXIS_HEIGHT, DAG_HEIGHT, LABELLED_HEIGHT, type Scene } from "./drawing.js";
import type { Life, Rows } from "./lanes.js";

export const MOST_LANES = 128;
const MOST_DAG_ROWS = 6;
const FULL_LANE = 24;
/** More lanes than this are drawn thin, to be seen all at once. */
const FULL_LANES = 12;
const SHARED_HEIGHT = 176;

export function frameOf(
  rows: Rows,
): Pick<Scene, "lanes" | "dags" | "seats" | "outages" | "laneHeight" | "top"> {
  const lanes = rows.lanes.slice(0, MOST_LANES);
  const dags = rows.dags.slice(0, MOST_DAG_ROWS);
  const laneHeight =
    lanes.length <= FULL_LANES ? FULL_LANE : Math.max(3, Math.floor(SHARED_HEIGHT / lanes.length));
  const top = AXIS_HEIGHT + dags.length * DAG_HEIGHT + 2;
  return { lanes, dags, seats: rows.seats, outages: rows.outages, laneHeight, top };
}

/** A little more than the run, so that the playhead and the last marks are seen whole. */
export function wholeLengthMs({ startMs, endMs }: { startMs: number; endMs: number }): number {
  return Math.max(endMs - startMs, 1) * 1.01;
}

export interface LaneName {
  readonly text: string;
  /** Thin lanes share a name, which is that of the first. */
  readonly height: number;
  readonly container: number;
  readonly slot: number;
  readonly life: Life | undefined;
}

/** After the container that has each lane at the playhead. */
export function laneNames({ lanes, laneHeight, playheadMs }: Scene): LaneName[] {
  const each = Math.ceil(LABELLED_HEIGHT / laneHeight);
  const slotted = lanes.some(({ slot }) => slot > 0);
  return lanes
    .filter((_, index) => index % each === 0)
    .map(({ lives, slot, place }) => {
      const life = lives.findLast(({ launchMs }) => launchMs <= playheadMs) ?? lives.at(0);
      const container = life?.container ?? place;
      const text = slotted ? `C${container}, slot ${slot}` : `Container ${container}`;
      return { text, height: each * laneHeight, container, slot, life };
    });
}
