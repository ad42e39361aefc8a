import dagre from "@dagrejs/dagre";
import { ranksOf, stack } from "./stack.js";

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** All that a layout depends on. Vertices go by index, so no user's name becomes an object's key. */
export interface Shape {
  readonly downwards: boolean;
  readonly boxes: readonly Size[];
  readonly links: ReadonlyArray<{ from: number; to: number; label: Size }>;
}

export interface Layout extends Size {
  /** By their top left corners. */
  readonly boxes: ReadonlyArray<Point & Size>;
  /** An SVG path, and the centre of its label. */
  readonly links: ReadonlyArray<{ path: string; label: Point }>;
}

/** Where an algorithm has put the boxes' centres, and the points that each link passes. */
export interface Placed extends Size {
  readonly centres: readonly Point[];
  readonly routes: ReadonlyArray<{ via: readonly Point[]; label: Point }>;
}

/** dagre lays out this much within a frame. It adds a node for each rank that a link crosses. */
const MOST_FOR_DAGRE = { boxes: 40, ranksCrossed: 130 };

/** The room that an arrowhead takes. */
const ARROW = 8;

/** Scrubbing goes back and forth among a session's DAGs, many of which have the same shape. */
const recent = new Map<string, Layout>();
const LAYOUTS_KEPT = 32;

export function layOut(shape: Shape): Layout {
  const key = JSON.stringify(shape);
  const layout = recent.get(key) ?? arrange(shape);
  recent.delete(key);
  recent.set(key, layout);
  if (recent.size > LAYOUTS_KEPT) recent.delete(recent.keys().next().value as string);
  return layout;
}

function arrange(shape: Shape): Layout {
  const ranks = ranksOf(shape);
  const crossed = shape.links.reduce(
    (sum, { from, to }) => sum + Math.abs(ranks[to] - ranks[from]),
    0,
  );
  const isSmall = ranks.length <= MOST_FOR_DAGRE.boxes && crossed <= MOST_FOR_DAGRE.ranksCrossed;
  const { width, height, centres, routes } = isSmall ? withDagre(shape) : stack(shape, ranks);

  const port = (box: number, side: 1 | -1, gap: number): Point => {
    const [{ x, y }, size] = [centres[box], shape.boxes[box]];
    return shape.downwards
      ? { x, y: y + side * (size.height / 2 + gap) }
      : { x: x + side * (size.width / 2 + gap), y };
  };
  return {
    width,
    height,
    boxes: shape.boxes.map((size, box) => ({
      ...size,
      x: centres[box].x - size.width / 2,
      y: centres[box].y - size.height / 2,
    })),
    links: shape.links.map(({ from, to }, index) => {
      const { via, label } = routes[index];
      return {
        path: curve([port(from, 1, 0), ...via, port(to, -1, ARROW)], shape.downwards),
        label,
      };
    }),
  };
}

function withDagre(shape: Shape): Placed {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  const rankdir = shape.downwards ? "TB" : "LR";
  graph.setGraph({
    rankdir,
    nodesep: 22,
    edgesep: 14,
    ranksep: shape.downwards ? 40 : 50,
    marginx: 20,
    marginy: 20,
  });
  const boxes = shape.boxes.map((size) => ({ ...size, x: 0, y: 0 }));
  const links = shape.links.map(({ label }) => ({
    ...label,
    labelpos: "c" as const,
    x: 0,
    y: 0,
    points: [] as Point[],
  }));
  // dagre puts what it is given first at the bottom.
  for (const [index, box] of [...boxes.entries()].reverse()) graph.setNode(String(index), box);
  for (const [index, { from, to }] of [...shape.links.entries()].reverse())
    graph.setEdge(String(from), String(to), links[index], String(index));
  if (boxes.length > 0) dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const routes = links.map(({ x, y, points }) => ({ via: points.slice(1, -1), label: { x, y } }));
  return { width, height, centres: boxes, routes };
}

/** Passes through each point in the direction of the flow. */
function curve(points: readonly Point[], downwards: boolean): string {
  const segments = points.slice(1).map(({ x, y }, index) => {
    const last = points[index];
    const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
    return downwards
      ? `C${last.x},${midY} ${x},${midY} ${x},${y}`
      : `C${midX},${last.y} ${midX},${y} ${x},${y}`;
  });
  return `M${points[0].x},${points[0].y}${segments.join("")}`;
}
