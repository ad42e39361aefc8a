// Saved runs that between them have every kind of event, and damage that knows their format.
import { createSession } from "dagling";
import { copy, damage } from "./damage.js";

async function record(options, job) {
  const session = await createSession(options);
  await job(session);
  const run = session.exportHistory();
  session.close();
  return run;
}

async function operations(session) {
  const roll = (ctx) => {
    ctx.log("rolled");
    ctx.counter("dice", "sum").increment(ctx.taskIndex);
    ctx.output("Total").write(ctx.taskIndex, 1);
    if (ctx.taskIndex === 1) throw new Error("loaded");
  };
  const client = session.submitDAG({
    vertices: [
      { name: "Dice", parallelism: 4, maxFailedPercent: 50, processor: roll },
      { name: "Total", parallelism: 4, autoParallelism: true, processor: { builtin: "sum" } },
      { name: "Report", parallelism: 2, commit() {} },
    ],
    edges: [
      { from: "Dice", to: "Total", movement: "scatter-gather" },
      { from: "Total", to: "Report", movement: "broadcast" },
    ],
    breakpoints: ["Report"],
    sla: { shouldEndMs: 600 },
  });
  await client.awaitDAGStatus([], 10_000);
  client.resume();
  await client.waitForCompletion();
  client.rerun({ skip: ["Total"] });
  await client.awaitDAGStatus([], 10_000);
  client.resume();
  await client.waitForCompletion();
}

async function lineage({ sparkContext: sc }) {
  let pairs = sc.range(0, 9, 1, 2).keyBy((n) => n % 3);
  for (let round = 0; round < 4; round++) pairs = pairs.map((pair) => pair).groupByKey(2);
  await pairs.cache().count();
  await pairs.take(1);
}

const faults = [
  { kind: "slow-attempt", vertex: "Dice", task: 2, ms: 900 },
  { kind: "kill-container", container: 0, at: { progress: 0.5 } },
  { kind: "restart-master", downMs: 200, at: { progress: 0.7 } },
];
export const RUNS = [
  await record({ faults, containers: 3, speculation: true, maxFailedAttempts: 2 }, operations),
  await record({ faults: [faults[1]], slotsPerContainer: 2, sampleRecords: 2 }, lineage),
];

/** Events that are sound in themselves, which the reducer seldom refuses. */
function inventEvent({ below, pick, some }, plan) {
  const [vertex, task] = [below(3), below(4)];
  const edge = () => ({ from: below(3), to: below(4), movement, ordered: false, combined: true });
  const movement = pick(["one-to-one", "scatter-gather", "broadcast"]);
  const added = { ...plan.vertices[0], name: `V${below(99)}`, tasks: pick([0, 1, 40]) };
  return pick([
    { planned: { vertices: some(1, () => added), edges: some(3, edge) } },
    { dag: [pick(["SUBMITTED", "RUNNING", "SUCCEEDED", "FAILED", "KILLED", "SUSPENDED"]), null] },
    { vertex: [vertex, pick(["NEW", "RUNNING", "SUCCEEDED", "FAILED", "KILLED"]), null] },
    { skipped: [vertex, some(2, () => [task, task + below(3)])] },
    { resized: [vertex, pick([1, 2, 2 ** 32 - 1])] },
    { taskFailed: [vertex, task] },
    { rerun: some(3, () => below(3)) },
    { masterDown: true },
  ]);
}

export function damagedRun(random) {
  const run = copy(random.pick(RUNS));
  const sound = random.pick(RUNS);
  const { events } = random.pick(run.dags);
  const plan = copy(events[0][1].planned);
  // Changes to the order come first, while every event still has its shape.
  const changes = 1 + random.below(3);
  const reorderings = random.below(changes + 1);
  for (let change = 0; change < reorderings; change++) {
    const index = 1 + random.below(events.length - 1);
    const [at] = events[index - 1];
    random.pick([
      () => events.splice(index, 1),
      () => events.splice(index),
      () => events.splice(index, 0, [at, copy(random.pick(random.pick(sound.dags).events)[1])]),
      () => events.splice(index, 0, [at, inventEvent(random, plan)]),
      () => events.splice(index, 0, [at, inventEvent(random, plan)]),
    ])();
  }
  for (let change = reorderings; change < changes; change++) {
    const parts = [run, run.containers, events[0], random.pick(events), random.pick(events)];
    damage(random, random.pick(parts), sound);
  }
  return run;
}
