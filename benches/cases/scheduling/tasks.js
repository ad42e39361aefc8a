// The cost of a task that does nothing. Describing the graph is not timed; checking it is.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PGraph } from "p-graph";
import { ensurePythonPackages } from "../../../scripts/setup/python.js";
import { againstFastest, race } from "../../harness/race.js";
import { remote } from "../../harness/remote.js";
import { inSession, PARALLELISM, runDag } from "../../harness/session.js";
import { formatCount } from "../../harness/table.js";

/** The tasks in each vertex of a line, and the movement between one vertex and the next. */
const GRAPHS = {
  "chains, 100 long at most": (tasks) => {
    const steps = Math.min(100, tasks / 10);
    return { widths: new Array(steps).fill(tasks / steps), movement: "one-to-one" };
  },
  "a fan out and in": (tasks) => ({ widths: [1, tasks - 2, 1], movement: "scatter-gather" }),
  "an all-to-all": (tasks) => ({ widths: [tasks / 2, tasks / 2], movement: "scatter-gather" }),
};

/** Dask takes many seconds over the largest graphs. */
const ROUNDS = new Map([
  [100, { dask: { rounds: 31 }, pGraph: { warmUps: 50, rounds: 101 } }],
  [10_000, { dask: { warmUps: 0, rounds: 3 }, pGraph: {} }],
  [100_000, { dask: { warmUps: 0, rounds: 1 }, pGraph: { warmUps: 0, rounds: 3 } }],
]);

export default async function scheduling() {
  const python = join(await ensurePythonPackages("dask"), "python");
  const askDask = remote(python, ["benches/dask/serve.py"]);
  const rows = { pGraph: [], dask: [] };
  for (const [name, describe] of Object.entries(GRAPHS)) {
    for (const [tasks, rounds] of ROUNDS) {
      const graph = describe(tasks);
      const needs = taskByTask(graph);
      const dagling = countingCalls((task) => onDagling(graph, task));
      const row = async (peers, options, atLeast) => {
        const check = (calls) => assert.equal(calls, tasks);
        const times = await race({ ...peers, dagling }, { check, ...options });
        const work = `${formatCount(tasks)} no-op tasks in ${name}`;
        return { work, ...againstFastest(times), target: { atLeast } };
      };
      const pGraph = (options) => countingCalls((task) => onPGraph(needs, task, options));
      const pGraphs = {
        "p-graph": pGraph(),
        [`p-graph, ${PARALLELISM} at a time`]: pGraph({ concurrency: PARALLELISM }),
      };
      rows.pGraph.push(await row(pGraphs, rounds.pGraph, 2));
      await askDask({ needs });
      rows.dask.push(await row({ Dask: () => askDask({}) }, rounds.dask, 5));
    }
  }
  return [...rows.pGraph, ...rows.dask];
}

/** `prepare` describes the graph around a task, and returns the function that runs it. */
function countingCalls(prepare) {
  let calls = 0;
  const run = prepare(() => {
    calls++;
  });
  return async () => {
    calls = 0;
    await run();
    return calls;
  };
}

function onDagling({ widths, movement }, processor) {
  const vertices = widths.map((parallelism, step) => ({ name: `${step}`, parallelism, processor }));
  const edges = vertices
    .slice(1)
    .map(({ name }, from) => ({ from: `${from}`, to: name, movement }));
  return () => inSession((session) => runDag(session, { name: "no-ops", vertices, edges }));
}

/**
 * What each task needs, by name. The peers have no all-to-all edge, so their users put a barrier
 * between two wide steps, which spares them an edge for each pair of tasks.
 */
function taskByTask({ widths, movement }) {
  const needs = {};
  let before = [];
  for (const [step, width] of widths.entries()) {
    const names = Array.from({ length: width }, (_, task) => `step${step}-${task}`);
    if (movement === "scatter-gather" && before.length > 1 && width > 1) {
      needs.barrier = before;
      before = ["barrier"];
    }
    for (const [task, name] of names.entries())
      needs[name] = movement === "one-to-one" ? before.slice(task, task + 1) : before;
    before = names;
  }
  return needs;
}

function onPGraph(needs, task, options) {
  const names = Object.keys(needs);
  const nodes = new Map(names.map((name) => [name, { run: name === "barrier" ? () => {} : task }]));
  const dependencies = names.flatMap((name) => needs[name].map((needed) => [needed, name]));
  return () => new PGraph(nodes, dependencies).run(options);
}
