// The list of benchmarks. Each is benches/cases/NAME.js, whose default export takes `{ textFile }`
// and resolves to a row of the table, less its name, or to an array of them. A name may hold a folder.

/** @typedef {import("./harness/table.js").Row} Row */

/** @type {(group: string, names: string[]) => { name: string, group: string }[]} */
const inGroup = (group, names) => names.map((name) => ({ name, group }));

/** @type {typeof inGroup} */
function inFolder(group, names) {
  return names.map((name) => ({ name: `${group}/${name}`, group }));
}

export const SHUFFLES = ["word-count", "sum-by-key", "group-by-key", "sort", "join"].map(
  (name) => `shuffles/${name}`,
);

export const BENCHMARKS = [
  ...inGroup("engine", ["builtin-word-count", "small-job", "start-up", "size"]),
  ...inGroup("shuffles", [...SHUFFLES, "shuffles/memory"]),
  ...inGroup("shapes", ["shuffles/shapes", "shuffles/operators"]),
  ...inGroup("view", [
    "view-frames",
    "lab-frames",
    "view-first-draw",
    "view-layout",
    "lab-javascript",
    "lab-python",
  ]),
  ...inFolder("scheduling", ["tasks", "concurrent-dags"]),
  ...inFolder("rust", ["keyed", "operations"]),
  ...inFolder("python", ["workloads", "shapes", "memory", "warm-job"]),
  ...inFolder("cli", ["word-count", "reports"]),
  ...inFolder("status", ["watching", "reading", "sweep", "faults-off"]),
  ...inFolder("growth", ["dags", "status", "long-lineage", "long-loop", "loop-memory"]),
];

/**
 * Adds the shuffle workloads' geometric mean after them, if all of them ran.
 * @param {Row[]} rows
 * @returns {Row[]}
 */
export function withGeometricMean(rows) {
  const shuffles = rows.filter(({ name }) => SHUFFLES.includes(name));
  if (shuffles.length < SHUFFLES.length) return rows;
  const product = shuffles.reduce((result, { ratio }) => result * ratio, 1);
  const mean = {
    name: "shuffles",
    work: `Geometric mean of the ${SHUFFLES.length} rows above`,
    ours: "",
    against: "",
    ratio: product ** (1 / SHUFFLES.length),
    target: { atLeast: 2 },
  };
  return rows.flatMap((row) => (row === shuffles.at(-1) ? [row, mean] : [row]));
}
