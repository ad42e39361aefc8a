// The chain of attempts that decided when a DAG ended.
import type { DagRun, Ledger, Span } from "../ledger.js";
import { countWhile, type Rows, spansOf } from "./lanes.js";

/** Which attempts mattered is not known until all of them are. */
export function hasCriticalPath(ledger: Ledger, run: DagRun): boolean {
  return !ledger.isReading && !ledger.isFull && run.endMs !== Infinity;
}

/**
 * Goes back from the attempt that ended last, each time to whatever held that one up longest: the
 * last of its inputs, the task's earlier attempt, or the attempt of any DAG that had its slot.
 */
export function criticalPath(runs: readonly DagRun[], shown: DagRun, rows: Rows): Span[] {
  const runOf = ({ dag, startMs }: Span): DagRun =>
    dag === shown.id
      ? shown
      : (runs.findLast((run) => run.id === dag && run.startMs <= startMs) ?? shown);
  const outputs = new Map<unknown, Span[]>();
  const lastOutput = (run: DagRun, vertex: string, byMs: number): Span | undefined => {
    const key = run.vertices.get(vertex);
    const sorted =
      outputs.get(key) ??
      spansOf(run, vertex)
        .filter(gaveOutput)
        .sort((a, b) => a.endMs - b.endMs);
    outputs.set(key, sorted);
    return sorted[countWhile(sorted, ({ endMs }) => endMs <= byMs) - 1];
  };

  const path = new Set<Span>();
  for (let span = latest(spansOf(shown), Infinity); span;) {
    path.add(span);
    const { vertex, task, attempt, startMs, container }: Span = span;
    const run = runOf(span);
    const ofTask = (name: string): readonly Span[] => run.vertices.get(name)?.tasks[task] ?? [];
    const inputs = (run.inputs.get(vertex) ?? []).map(({ from, movement }) =>
      movement === "one-to-one"
        ? ofTask(from).findLast((input) => gaveOutput(input) && input.endMs <= startMs)
        : lastOutput(run, from, startMs),
    );
    const [lane, index] = rows.seats.get(span) ?? [0, 0];
    const before = rows.lanes[lane]?.spans[index - 1];
    // A slot that stood empty held nothing up.
    const inSlot = before?.endMs === startMs && before.container === container;
    const causes = [
      ...inputs,
      ofTask(vertex).findLast((other) => other.attempt < attempt),
      inSlot && before,
    ];
    span = latest(
      causes.filter((cause): cause is Span => Boolean(cause) && !path.has(cause as Span)),
      startMs,
    );
    // What another DAG did before this one began is not this one's wait.
    if (span && span.endMs <= shown.startMs && span.dag !== shown.id) break;
  }
  return [...path].reverse();
}

function gaveOutput({ state, lostMs }: Span): boolean {
  return state === "SUCCEEDED" || lostMs !== null;
}

/** A straggler that is still running at `byMs` counts as ending then. A success wins a tie. */
function latest(spans: readonly Span[], byMs: number): Span | undefined {
  let best: Span | undefined;
  let bestMs = -1;
  for (const span of spans) {
    const endMs = Math.min(span.endMs, byMs);
    if (endMs > bestMs || (endMs === bestMs && byMs === Infinity && gaveOutput(span))) best = span;
    bestMs = Math.max(bestMs, endMs);
  }
  return best;
}
