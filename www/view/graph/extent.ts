// Chooses how much of a graph to draw, as a page paints only so many boxes and lines in a frame.
import type { Link, Outline, Slot } from "./outline.js";

export const MOST_VERTICES = 250;
export const MOST_EDGES = 400;

/** Consecutive slots of an outline, with the links among them, whose ends count from `first`. */
export interface Extent {
  readonly first: number;
  readonly slots: readonly Slot[];
  readonly links: readonly Link[];
}

export function extentFrom(outline: Outline, first: number): Extent {
  let slots = outline.slots.slice(first, first + MOST_VERTICES);
  let links = outline.links.map((link) => ({
    ...link,
    from: link.from - first,
    to: link.to - first,
  }));
  for (;;) {
    links = links.filter(
      ({ from, to }) => Math.min(from, to) >= 0 && Math.max(from, to) < slots.length,
    );
    const fits = links.length <= MOST_EDGES;
    if (fits || slots.length <= 1) return { first, slots, links: fits ? links : [] };
    slots = slots.slice(0, Math.floor(slots.length * 0.8));
  }
}
