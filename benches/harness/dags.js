// DAGs of many small tasks, for the costs that do not come from records.
export const TASK_COUNTS = [100, 10_000, 100_000];

export const COUNTERS = ["GET_COUNTERS"];

export const count = (ctx) => ctx.counter("Bench", "TASKS").increment();

/** What `count` has added up to, in a status with counters. */
export const counted = ({ counters }) => counters.Bench.TASKS;

export function twoSteps(tasks, processor = count) {
  const vertices = ["First", "Second"].map((name) => ({ name, parallelism: tasks / 2, processor }));
  return {
    name: "steps",
    vertices,
    edges: [{ from: "First", to: "Second", movement: "one-to-one" }],
  };
}

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Vertices of one task, each of which reads from up to `reach` of those before it. */
export function line(length, { reach = 1, processor = count } = {}) {
  const vertices = times(length, (index) => ({ name: `v${index}`, parallelism: 1, processor }));
  const edges = vertices.flatMap(({ name: to }, index) =>
    vertices
      .slice(Math.max(0, index - reach), index)
      .map(({ name: from }) => ({ from, to, movement: "scatter-gather" })),
  );
  return { name: "line", vertices, edges };
}
