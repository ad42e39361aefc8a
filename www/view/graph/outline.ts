// Which boxes and lines a graph is drawn with. It follows the DAG's shape, and not the playhead.
import type { Moment } from "../moment.js";
import { type Ends, edgeEnds, type Fold, findFolds } from "./fold.js";

/** A box. In a fold, `vertex` is the one in the first round. */
export interface Slot {
  readonly vertex: number;
  readonly fold?: Fold;
}

/** A line between two slots, and the edges that it stands for. */
export interface Link {
  readonly from: number;
  readonly to: number;
  readonly edges: number[];
}

export interface Outline {
  readonly ends: readonly Ends[];
  /** Whether or not they are folded. */
  readonly folds: readonly Fold[];
  readonly slots: readonly Slot[];
  readonly links: readonly Link[];
}

export function outlineOf({ vertices, edges }: Moment, folded: boolean): Outline {
  const ends = edgeEnds(vertices, edges);
  const folds = findFolds(vertices, ends);
  const starts = new Map(folded ? folds.map((fold) => [fold.first, fold]) : []);
  const slots: Slot[] = [];
  const places: Array<{ slot: number; round: number; fold?: Fold }> = [];
  while (places.length < vertices.length) {
    const [first, slot] = [places.length, slots.length];
    const fold = starts.get(first);
    const { period = 1, rounds = 1 } = fold ?? {};
    for (let step = 0; step < period; step++) slots.push({ vertex: first + step, fold });
    for (let step = 0; step < period * rounds; step++)
      places.push({ slot: slot + (step % period), round: Math.floor(step / period), fold });
  }

  const links = new Map<string | number, Link>();
  for (const [edge, [producer, consumer]] of ends.entries()) {
    const [from, to] = [places[producer], places[consumer]];
    // The stack of boxes stands for what one round hands to the next.
    if (from.fold && from.fold === to.fold && from.round !== to.round) continue;
    const key = from.fold || to.fold ? `${from.slot} ${to.slot}` : edge;
    if (!links.get(key)?.edges.push(edge))
      links.set(key, { from: from.slot, to: to.slot, edges: [edge] });
  }
  return { ends, folds, slots, links: [...links.values()] };
}
