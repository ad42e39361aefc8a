// What the boxes and lines of an outline show at one moment. `dagling render` draws it too.
import type { GraphEdge } from "dagling";
import type { Moment, Vertex } from "../moment.js";
import { labelSize } from "./edge-line.js";
import type { Extent } from "./extent.js";
import { type Fold, roundToShow } from "./fold.js";
import { type Layout, layOut } from "./layout.js";
import type { Outline } from "./outline.js";
import { boxSize, type Round } from "./vertex-box.js";

export interface Box {
  /** The vertex's place in its DAG. */
  readonly index: number;
  readonly vertex: Vertex;
  readonly round?: Round;
}

export interface Line {
  /** Its ends, among the boxes. */
  readonly from: number;
  readonly to: number;
  readonly edge: GraphEdge;
  readonly producer: Vertex;
  readonly consumer: Vertex;
}

export interface Figure {
  readonly boxes: readonly Box[];
  readonly lines: readonly Line[];
}

export function figureOf(
  { vertices, edges }: Moment,
  { ends }: Outline,
  { slots, links }: Pick<Extent, "slots" | "links">,
  selected?: string,
): Figure {
  const folds = new Set(slots.flatMap(({ fold }) => fold ?? []));
  const shown = new Map([...folds].map((fold) => [fold, roundToShow(fold, vertices, selected)]));
  const boxes = slots.map(({ vertex: first, fold }): Box => {
    if (!fold) return { index: first, vertex: vertices[first] };
    const roundIndex = shown.get(fold) ?? 0;
    const index = first + roundIndex * fold.period;
    return { index, vertex: vertices[index], round: getRound(vertices, fold, first, roundIndex) };
  });
  const lines = links.map(({ from, to, edges: own }): Line => {
    const joins = (edge: number): boolean =>
      ends[edge][0] === boxes[from].index && ends[edge][1] === boxes[to].index;
    const index = own.find(joins) ?? own[0];
    const [producer, consumer] = ends[index].map((end) => vertices[end]);
    return { from, to, edge: edges[index], producer, consumer };
  });
  return { boxes, lines };
}

/** Describes round `roundIndex` of the folded box whose first round is vertex `firstIndex`. */
function getRound(
  vertices: readonly Vertex[],
  { first, period, rounds, iterationCount, firstIterations }: Fold,
  firstIndex: number,
  roundIndex: number,
): Round {
  const stacked = Array.from(
    { length: rounds },
    (_, index) => vertices[firstIndex + index * period],
  );
  const firstIteration = firstIterations[firstIndex - first];
  // Starts after the visible round and wraps around, so that repeated clicks visit each one.
  const retried = [...stacked.slice(roundIndex + 1), ...stacked.slice(0, roundIndex)].find(
    ({ taskStates }) => /[a-z]/.test(taskStates),
  );
  return {
    at: firstIteration + roundIndex,
    rounds: iterationCount,
    earlier: stacked[roundIndex - 1]?.name,
    later: stacked[roundIndex + 1]?.name,
    retried: retried && { name: retried.name, at: firstIteration + stacked.indexOf(retried) },
  };
}

export function layOutFigure({ boxes, lines }: Figure, downwards: boolean): Layout {
  return layOut({
    downwards,
    boxes: boxes.map(({ vertex, round }) => boxSize(vertex, round)),
    links: lines.map(({ from, to, edge }) => ({ from, to, label: labelSize(edge) })),
  });
}
