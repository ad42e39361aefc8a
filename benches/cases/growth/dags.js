// Each way in which a session can be large. All end in a status call with counters.
import { COUNTERS, counted, line, times, twoSteps } from "../../harness/dags.js";
import { raceGrowth } from "../../harness/growth.js";
import { inSession } from "../../harness/session.js";

const finish = async (client) => counted(await client.waitForCompletion(COUNTERS));
const run = (dag, options) => inSession((session) => finish(session.submitDAG(dag)), options);

const withFaults = (fault) => (tasks) =>
  run(twoSteps(tasks), { faults: times(tasks / 4, (index) => fault(index, tasks / 4)) });

function manyDags(options) {
  const runAll = async (session, dags) => {
    const clients = times(dags, () => session.submitDAG(line(1)));
    return (await Promise.all(clients.map(finish))).reduce((a, b) => a + b);
  };
  return (dags) => inSession((session) => runAll(session, dags), options);
}

function star(vertices, direction) {
  const [hub, ...others] = line(vertices).vertices;
  const edges = others.map(({ name }) => ({ ...direction(hub.name, name), movement: "broadcast" }));
  return { vertices: [hub, ...others], edges };
}

/** Every producer has a record for every consumer, so the work is the square of the width. */
async function allToAll(records) {
  const parallelism = Math.round(Math.sqrt(records));
  const write = (ctx) => {
    const out = ctx.output("Second");
    for (let row = ctx.taskIndex; row < records; row += parallelism)
      out.write(Math.floor(row / parallelism), 1);
  };
  const read = (ctx) => ctx.counter("Bench", "TASKS").increment([...ctx.input("First")].length);
  return run({
    vertices: [
      { name: "First", parallelism, processor: write },
      { name: "Second", parallelism, processor: read },
    ],
    edges: [{ from: "First", to: "Second", movement: "scatter-gather" }],
  });
}

function withCounters(names) {
  const processor = (ctx) => {
    for (let name = 0; name < names; name++) ctx.counter("Many", `n${name}`).increment();
  };
  return inSession(async (session) => {
    const { counters } = await session
      .submitDAG(twoSteps(200, processor))
      .waitForCompletion(COUNTERS);
    return Object.keys(counters.Many).length;
  });
}

const WAYS = [
  ["A line of 20,000 vertices", 20_000, (size) => run(line(size))],
  ["5,000 vertices with 20 edges each", 5000, (size) => run(line(size, { reach: 20 }))],
  ["A vertex with 10,000 outputs", 10_000, (size) => run(star(size, (from, to) => ({ from, to })))],
  ["A vertex with 10,000 inputs", 10_000, (size) => run(star(size, (to, from) => ({ from, to })))],
  ["10,000 DAGs in a queue", 10_000, manyDags({})],
  ["10,000 DAGs that run at once", 10_000, manyDags({ dagPriority: "concurrent" })],
  ["1,000 counters in each of 200 tasks", 1000, withCounters],
  ["A 2,000 by 2,000 shuffle with a record for each pair", 4_000_000, allToAll],
  [
    "40,000 tasks on 10,000 containers",
    40_000,
    (size) => run(twoSteps(size), { containers: size / 4 }),
  ],
  ["40,000 tasks with speculation", 40_000, (size) => run(twoSteps(size), { speculation: true })],
  [
    "40,000 tasks, of which a random tenth fail",
    40_000,
    (size) =>
      run(twoSteps(size), { faults: [{ kind: "random", rate: 0.1 }], maxFailedAttempts: 20 }),
  ],
  [
    "20,000 tasks, with 5,000 faults that each fail one",
    20_000,
    withFaults((task) => ({ kind: "fail-attempt", vertex: "First", task })),
  ],
  [
    "20,000 tasks, with 5,000 faults that each lose an output",
    20_000,
    withFaults((task, faults) => {
      return {
        kind: "lose-output",
        vertex: "First",
        task,
        at: { progress: 0.5 + task / faults / 4 },
      };
    }),
  ],
];

export default async function dags() {
  const rows = [];
  for (const way of WAYS) rows.push(await raceGrowth(...way));
  return rows;
}
