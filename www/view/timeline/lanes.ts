// Sorts a ledger into rows: one for each container slot, and as few as will hold the DAGs.
import type { DagRun, Ledger, Span } from "../ledger.js";

/** One container, from its launch until it stopped. Times that have not come are Infinity. */
export interface Life {
  readonly container: number;
  readonly launchMs: number;
  readyMs: number;
  stopMs: number;
  killed: boolean;
}

export interface Lane {
  /** A container's place among those alive, which a later container takes over. */
  readonly place: number;
  readonly slot: number;
  readonly lives: readonly Life[];
  /** In order of time. */
  readonly spans: Span[];
}

export interface Rows {
  readonly lanes: readonly Lane[];
  /** Where each span is: its lane, and its place in that. */
  readonly seats: { get(span: Span): readonly [lane: number, index: number] | undefined };
  readonly dags: ReadonlyArray<readonly DagRun[]>;
  /** When the master was down, in order. */
  readonly outages: ReadonlyArray<readonly [startMs: number, endMs: number]>;
}

export function arrange(ledger: Ledger): Rows {
  const places = new Map<number, Life[]>();
  const containers = new Map<number, { place: number; life: Life }>();
  for (const { container, lane: place, change, atMs } of ledger.containers) {
    const life = containers.get(container)?.life;
    if (!life) {
      const launched = {
        container,
        launchMs: atMs,
        readyMs: Infinity,
        stopMs: Infinity,
        killed: false,
      };
      containers.set(container, { place, life: launched });
      if (!places.get(place)?.push(launched)) places.set(place, [launched]);
    } else if (change === "ready") life.readyMs = atMs;
    else if (atMs < life.stopMs) Object.assign(life, { stopMs: atMs, killed: change === "killed" });
  }

  const grid: Lane[][] = [];
  const laneAt = (place: number, slot: number): Lane => {
    grid[place] ??= [];
    grid[place][slot] ??= { place, slot, lives: places.get(place) ?? [], spans: [] };
    return grid[place][slot];
  };
  const laneOf = ({ container, slot }: Span): Lane =>
    laneAt(containers.get(container ?? 0)?.place ?? container ?? 0, slot ?? 0);
  for (const place of places.keys()) laneAt(place, 0);
  const { runs } = ledger;
  for (const run of runs) {
    // A rerun lists the attempts that it kept, which the run before it has too.
    for (const span of spansOf(run)) if (span.startMs >= run.startMs) laneOf(span).spans.push(span);
  }

  // A run file may give any number, and this passes over the holes without visiting them.
  const lanes = Object.values(grid).flatMap((slots) => Object.values(slots));
  for (const { spans } of lanes) spans.sort((a, b) => a.startMs - b.startMs || a.endMs - b.endMs);
  const numbers = new Map(lanes.map((lane, number) => [lane, number]));
  const get = (span: Span): [number, number] | undefined => {
    const lane = laneOf(span);
    const first = countWhile(lane.spans, ({ startMs }) => startMs < span.startMs);
    const index = lane.spans.indexOf(span, first);
    return index < 0 ? undefined : [numbers.get(lane) as number, index];
  };
  return { lanes, seats: { get }, dags: pack(runs), outages: merge(ledger.outages) };
}

/** How many of `items` pass, if all those come first. */
export function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function spansOf(run: DagRun, vertex?: string): Span[] {
  const spans: Span[] = [];
  for (const own of vertex === undefined ? run.vertices.values() : [run.vertices.get(vertex)])
    for (const task of own?.tasks ?? []) for (const span of task ?? []) spans.push(span);
  return spans;
}

/** Every DAG that was waiting reports the same outage, from the moment that it came to it. */
function merge(outages: Ledger["outages"]): Rows["outages"] {
  const starts = new Map<number, number>();
  for (const [startMs, endMs] of outages)
    starts.set(endMs, Math.min(startMs, starts.get(endMs) ?? startMs));
  return [...starts].map(([endMs, startMs]) => [startMs, endMs] as const).sort(([a], [b]) => a - b);
}

function pack(runs: readonly DagRun[]): DagRun[][] {
  const rows: DagRun[][] = [];
  const started = runs.filter(({ startMs }) => startMs < Infinity);
  for (const run of started.sort((a, b) => a.startMs - b.startMs)) {
    const row = rows.find((row) => row[row.length - 1].endMs <= run.startMs);
    if (row) row.push(run);
    else rows.push([run]);
  }
  return rows;
}
