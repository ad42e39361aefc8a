// Finds the rounds of a loop among a DAG's vertices, so that one round can stand for them all.
import type { GraphEdge } from "dagling";
import type { Vertex } from "../moment.js";

/** The most vertices in one round. */
const LONGEST_PERIOD = 8;
const FEWEST_ROUNDS = 4;

/** `rounds` runs of `period` vertices each, from vertex `first` on. */
interface Repetition {
  readonly first: number;
  readonly period: number;
  readonly rounds: number;
}

/**
 * A loop's first and last iterations often differ from the rest, as their stages also hold the code
 * before and after the loop. They are drawn outside the fold, but are counted.
 */
export interface Fold extends Repetition {
  readonly iterationCount: number;
  /** For each vertex of the first folded round, the iteration that it belongs to, from 0. */
  readonly firstIterations: readonly number[];
}

/** An edge, by the indices of its vertices. */
export type Ends = readonly [from: number, to: number];

export function edgeEnds(vertices: readonly Vertex[], edges: readonly GraphEdge[]): Ends[] {
  const indices = new Map(vertices.map(({ name }, index) => [name, index]));
  return edges.map(({ from, to }) => [indices.get(from) ?? 0, indices.get(to) ?? 0]);
}

/** What recurs in each iteration: a stage's operators with their lines, or a name without its numbers. */
function getRepetitionKeys({ name, stage }: Vertex): string[] {
  return stage.operators?.map(({ name, line }) => `${name}:${line}`) ?? [name.replace(/\d+/g, "#")];
}

/** Counts the occurrences of the folded vertices' keys, in the fold and one period to either side. */
function countIterations(keys: readonly string[][], repetition: Repetition): Fold {
  const { first, period, rounds } = repetition;
  const countVertices = (key: string, start: number, end: number): number =>
    keys.slice(Math.max(start, 0), end).filter((own) => own.includes(key)).length;
  const countIterationsBefore = (key: string, end: number): number =>
    Math.floor(countVertices(key, first - period, end) / countVertices(key, first, first + period));
  const roundKeys = keys.slice(first, first + period);
  const end = first + period * (rounds + 1);
  const counts = roundKeys.flat().map((key) => countIterationsBefore(key, end));
  // The minimum, as the operator of a cached input can also occur outside the loop.
  const iterationCount = counts.length > 0 ? Math.min(...counts) : rounds;
  // A stage can end one iteration and start the next. It counts as that of its last operator.
  const firstIterations = roundKeys.map((own, index) => {
    const key = own.at(-1);
    const iteration = key === undefined ? 0 : countIterationsBefore(key, first + index);
    return Math.min(iteration, iterationCount - rounds);
  });
  return { ...repetition, iterationCount, firstIterations };
}

export function findFolds(vertices: readonly Vertex[], ends: readonly Ends[]): Fold[] {
  const keys = vertices.map(getRepetitionKeys);
  const kinds = keys.map(String);
  const inputs = vertices.map((): number[] => []);
  for (const [from, to] of ends) inputs[to].push(from);
  for (const list of inputs) list.sort((a, b) => a - b);
  // Each input of the later one is the same vertex, or its counterpart one round on.
  const repeats = (at: number, period: number): boolean =>
    kinds[at] === kinds[at + period] &&
    inputs[at].length === inputs[at + period].length &&
    inputs[at].every((from, index) => [from, from + period].includes(inputs[at + period][index]));

  const folds: Fold[] = [];
  /** For each period, where its last match ended, so that no stretch is compared twice. */
  const matchedTo = new Array<number>(LONGEST_PERIOD + 1).fill(0);
  for (let first = 0; first < vertices.length;) {
    let found: Repetition | undefined;
    for (let period = 1; period <= LONGEST_PERIOD; period++) {
      let end = Math.max(first, matchedTo[period]);
      while (repeats(end, period)) end++;
      matchedTo[period] = end;
      const rounds = Math.floor((end - first) / period) + 1;
      // Vertices that only stand side by side are not a loop.
      const feedsNext = inputs
        .slice(first + period, first + 2 * period)
        .some((list) => list.some((from) => from >= first && from < first + period));
      const covers = found ? found.period * found.rounds : 0;
      if (rounds >= FEWEST_ROUNDS && feedsNext && period * rounds > covers)
        found = { first, period, rounds };
    }
    if (found) folds.push(countIterations(keys, found));
    first += found ? found.period * found.rounds : 1;
  }
  return folds;
}

/** The round with the selection; else the one where something is happening; else the last reached. */
export function roundToShow(
  { first, period, rounds }: Fold,
  vertices: readonly Vertex[],
  selected?: string,
): number {
  const own = vertices.slice(first, first + period * rounds);
  const found = [
    own.findIndex(({ name }) => name === selected),
    own.findIndex(({ state }) => state === "FAILED"),
    own.findIndex(({ progress }) => progress.runningTaskCount > 0),
    own.findLastIndex(({ progress, stage }) => progress.succeededTaskCount > 0 || stage.skipped),
  ];
  return Math.floor((found.find((index) => index >= 0) ?? 0) / period);
}
