// A plain layered layout for large graphs, on which dagre would take several frames. It stacks each
// rank's boxes, and leads the links that skip a rank through lanes beside them all.
import type { Placed, Point, Shape, Size } from "./layout.js";

const MARGIN = 20;
const BETWEEN_BOXES = 22;
const BESIDE_LABELS = 50;

/** Each box's place along the flow. A source stands just before the first box that needs it. */
export function ranksOf({ boxes, links }: Shape): number[] {
  const ranks = boxes.map(() => 0);
  // A saved run may have been edited into a cycle, whose ranks would rise for ever.
  for (let pass = 0, rose = true; rose && pass < boxes.length; pass++) {
    rose = false;
    for (const { from, to } of links) {
      const least = Math.min(ranks[from] + 1, boxes.length);
      rose ||= ranks[to] < least;
      ranks[to] = Math.max(ranks[to], least);
    }
  }
  const needed = boxes.map(() => Infinity);
  for (const { from, to } of links) needed[from] = Math.min(needed[from], ranks[to]);
  return ranks.map((rank, box) => (rank === 0 && needed[box] < Infinity ? needed[box] - 1 : rank));
}

export function stack({ downwards, boxes, links }: Shape, ranks: readonly number[]): Placed {
  const along = (size: Size): number => (downwards ? size.height : size.width);
  const across = (size: Size): number => (downwards ? size.width : size.height);
  const point = (at: number, off: number): Point =>
    downwards ? { x: off, y: at } : { x: at, y: off };

  const layers = Array.from({ length: Math.max(...ranks) + 1 }, () => ({
    boxes: [] as number[],
    gap: 0,
    start: 0,
    end: 0,
    breadth: 0,
  }));
  const inputs = boxes.map((): number[] => []);
  for (const [box, size] of boxes.entries()) {
    layers[ranks[box]].boxes.push(box);
    layers[ranks[box]].breadth += across(size) + BETWEEN_BOXES;
  }
  for (const { from, to, label } of links) {
    inputs[to].push(from);
    layers[ranks[to]].gap = Math.max(layers[ranks[to]].gap, along(label) + BESIDE_LABELS);
  }

  const lanes = lanesOf(links, ranks);
  const laneWidth = Math.max(0, ...links.map(({ label }) => across(label))) + 6;
  const lanesEnd = MARGIN + laneWidth * (Math.max(-1, ...lanes.values()) + 1);
  const breadth = Math.max(...layers.map((layer) => layer.breadth));
  const offsets = boxes.map(() => 0);
  let end = MARGIN;
  for (const layer of layers) {
    layer.start = end + layer.gap;
    end = layer.end = layer.start + Math.max(0, ...layer.boxes.map((box) => along(boxes[box])));
    // Boxes follow their inputs, which keeps most links from crossing.
    const pull = (box: number): number =>
      inputs[box].reduce((sum, from) => sum + offsets[from], 0) / (inputs[box].length || 1);
    let offset = lanesEnd + (breadth - layer.breadth + BETWEEN_BOXES) / 2;
    for (const box of layer.boxes.sort((a, b) => pull(a) - pull(b))) {
      offsets[box] = offset + across(boxes[box]) / 2;
      offset += across(boxes[box]) + BETWEEN_BOXES;
    }
  }

  const corner = point(end + MARGIN, lanesEnd + breadth + MARGIN);
  const middleOf = (rank: number): number => (layers[rank].start + layers[rank].end) / 2;
  return {
    width: corner.x,
    height: corner.y,
    centres: ranks.map((rank, box) => point(middleOf(rank), offsets[box])),
    routes: links.map(({ from, to }) => {
      const [first, last] = [ranks[from], ranks[to]];
      if (last - first < 2) {
        const at = (layers[first].end + layers[last].start) / 2;
        return { via: [], label: point(at, (offsets[from] + offsets[to]) / 2) };
      }
      const lane = MARGIN + laneWidth * ((lanes.get(from) ?? 0) + 0.5);
      const via = [point(layers[first + 1].start, lane), point(layers[last - 1].end, lane)];
      return { via, label: point(middleOf(last - 1), lane) };
    }),
  };
}

/** A lane for each box that has links which skip a rank. It is free again after the last of them. */
function lanesOf(links: Shape["links"], ranks: readonly number[]): Map<number, number> {
  const reach = new Map<number, number>();
  for (const { from, to } of links)
    if (ranks[to] - ranks[from] > 1) reach.set(from, Math.max(reach.get(from) ?? 0, ranks[to]));
  const freeFrom: number[] = [];
  const lanes = new Map<number, number>();
  for (const [box, last] of [...reach].sort(([a], [b]) => ranks[a] - ranks[b])) {
    const free = freeFrom.findIndex((rank) => rank <= ranks[box]);
    const lane = free < 0 ? freeFrom.length : free;
    freeFrom[lane] = last;
    lanes.set(box, lane);
  }
  return lanes;
}
