// How a fault names a DAG and a moment.

/** The session clock's smallest step, in milliseconds. */
const TICK_MS = 0.001;

/** A fault comes this long after the playhead, so that the past stays as it was. */
export function justAfter(ms: number): number {
  return Number((ms + TICK_MS).toFixed(3));
}

/** A DAG's number in its session. */
export function dagNumber(id: string): number {
  return Number(id.split("_").at(-1));
}
