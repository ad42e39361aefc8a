// Assertions on what ran. They throw plain errors, so they suit any test runner.

import {
  type AttemptReason,
  DaglingError,
  preview,
  type Session,
  type StatusClient,
} from "dagling";
import { allDags } from "../dags.js";

/** One DAG, or every DAG that a session remembers. */
type Subject = Session | StatusClient;

/** An exact number, or a range that includes its ends. */
export type Bounds = number | { min?: number; max?: number };

/** A task that had more than one attempt. */
export interface Rerun {
  dag: string;
  vertex: string;
  task: number;
  /** Why it needed each attempt after the first. */
  reasons: AttemptReason["kind"][];
}

function dagsOf(subject: Subject): StatusClient[] {
  if (typeof (subject as StatusClient)?.getStages === "function") return [subject as StatusClient];
  const session = subject as Session;
  if (typeof session?.listDAGs !== "function")
    throw new DaglingError(
      "BAD_INPUT",
      `expected a session or a DAG client, not ${preview(subject)}`,
    );
  const dags = allDags(session);
  const { dagsSubmitted, dagsRetained } = session.getMetrics();
  const { retainDAGs } = session.getConfig();
  if (dags.length < dagsSubmitted && dagsRetained === retainDAGs)
    throw new DaglingError(
      "BAD_INPUT",
      `the session has run ${dagsSubmitted} DAGs and retains only ${retainDAGs}; raise retainDAGs, or assert on one DAG's client`,
    );
  return dags.reverse().map(({ id }) => session.getDAGClient(id));
}

function fail(message: string, actual: unknown, expected: unknown): never {
  throw Object.assign(new Error(message), { name: "AssertionError", actual, expected });
}

function check(what: string, actual: number, bounds: Bounds): void {
  const range = typeof bounds === "number" ? { min: bounds, max: bounds } : bounds;
  const entries = Object.entries(range ?? {});
  const isBound = ([name, bound]: [string, unknown]): boolean =>
    (name === "min" || name === "max") && typeof bound === "number" && !Number.isNaN(bound);
  if (entries.length === 0 || !entries.every(isBound))
    throw new DaglingError(
      "BAD_INPUT",
      `${what} needs a number or { min, max }, not ${preview(bounds)}`,
    );
  const { min = -Infinity, max = Infinity } = range;
  if (actual >= min && actual <= max) return;
  const wanted = min === max ? min : actual < min ? `at least ${min}` : `at most ${max}`;
  fail(`${what} is ${actual}, but should be ${wanted}`, actual, bounds);
}

/** The tasks that ran again, in the order of their DAGs, vertices and indices. */
export function reruns(subject: Subject): Rerun[] {
  return dagsOf(subject).flatMap((client) =>
    client.getStages().flatMap(({ name }) =>
      client
        .getTriedTasks(name)
        .filter(({ attempts }) => attempts.length > 1)
        .map(({ index, attempts }) => ({
          dag: client.getDagIdentifierString(),
          vertex: name,
          task: index,
          reasons: attempts.slice(1).flatMap(({ reason }) => (reason ? [reason.kind] : [])),
        })),
    ),
  );
}

/** Exactly these tasks ran again, given by vertex name: `{ Tokenizer: [1] }`. */
export function assertReran(subject: Subject, expected: Record<string, readonly number[]>): void {
  const list = (tasks: string[]): string => [...new Set(tasks)].sort().join(", ") || "none";
  const found = list(reruns(subject).map(({ vertex, task }) => `${vertex}[${task}]`));
  const wanted = list(
    Object.entries(expected).flatMap(([vertex, tasks]) =>
      tasks.map((task) => `${vertex}[${task}]`),
    ),
  );
  if (found !== wanted)
    fail(`the tasks that ran again are ${found}, but should be ${wanted}`, found, wanted);
}

/**
 * The shuffles that were written: each scatter-gather or custom edge of a DAG, and each map stage
 * of an RDD job that was not skipped.
 */
export function shuffleCount(subject: Subject): number {
  return dagsOf(subject).reduce((count, client) => count + client.getShuffleCount(), 0);
}

export function assertShuffles(subject: Subject, expected: Bounds): void {
  check("the number of shuffles", shuffleCount(subject), expected);
}

/** Counters, summed over the DAGs, are within bounds. One that no DAG has may only be expected to be 0. */
export function assertCounters(
  subject: Subject,
  expected: Record<string, Record<string, Bounds>>,
): void {
  const all = dagsOf(subject).map((client) => client.getDAGStatus(["GET_COUNTERS"]).counters ?? {});
  for (const [group, counters] of Object.entries(expected)) {
    if (typeof counters !== "object" || counters === null)
      throw new DaglingError(
        "BAD_INPUT",
        `counters are given by group: { TaskCounter: { ${group}: … } }`,
      );
    for (const [name, bounds] of Object.entries(counters)) {
      const values = all.flatMap((found) => found[group]?.[name] ?? []);
      // Were it taken as 0, a misspelt name would pass any upper bound.
      if (values.length === 0 && bounds !== 0) {
        const known = new Set(all.flatMap((found) => Object.keys(found[group] ?? {})));
        const has = [...known].join(", ") || "none";
        fail(`there is no counter ${group}.${name}; the group has ${has}`, undefined, bounds);
      }
      check(
        `${group}.${name}`,
        values.reduce((sum, value) => sum + value, 0),
        bounds,
      );
    }
  }
}
