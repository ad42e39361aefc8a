import type { SavedRun } from "dagling";

/** The page takes this many in within a few milliseconds. */
const MOST_EVENTS = 400;

interface SavedDag {
  offset: number;
  events: Array<[ms: number, event: unknown]>;
}

/** Cuts a part of a history between moments, so that each piece leaves a history that once was true. */
export function inPieces(part: SavedRun): SavedRun[] {
  const dags = part.dags as SavedDag[];
  const times = Float64Array.from(dags.flatMap(({ events }) => events.map(([ms]) => ms))).sort();
  const cuts = times.filter((_, index) => (index + 1) % MOST_EVENTS === 0);
  const pieces = [...new Set([...cuts, part.endMs])].map((endMs) => ({
    ...part,
    endMs,
    dags: [] as SavedDag[],
    containers: [] as SavedRun["containers"],
  }));
  for (const dag of dags) {
    let [at, open]: [number, SavedDag?] = [0];
    for (const [index, event] of dag.events.entries()) {
      while (pieces[at].endMs < event[0]) [at, open] = [at + 1, undefined];
      if (!open) {
        open = { ...dag, offset: dag.offset + index, events: [] };
        pieces[at].dags.push(open);
      }
      open.events.push(event);
    }
  }
  for (const event of part.containers)
    pieces.find(({ endMs }) => event.atMs <= endMs)?.containers.push(event);
  return pieces;
}
