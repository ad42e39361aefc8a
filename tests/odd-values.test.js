// Puts odd values in every field in turn. Each is refused with a DaglingError, or it works.
import { createSession, loadHistory } from "dagling";
import { expect, test } from "vitest";
import { COUNTERS, chain } from "./support/dag.js";

const ODD = [
  ...[0, -1, 0.5, 1e-9, 2 ** 31, 2 ** 32 - 1, 2 ** 53, 1e300, Infinity, -Infinity, Number.NaN],
  ...["", "\ud800", "__proto__", null, undefined, true, 1n, [], [[]], {}, Symbol(), new Date(0)],
];

function* variantsOf(value, path = "") {
  for (const odd of ODD) yield [`${path} = ${String(odd)}`, odd];
  if (typeof value !== "object" || value === null) return;
  for (const [key, field] of Object.entries(value)) {
    for (const [name, variant] of variantsOf(field, `${path}.${key}`))
      yield [
        name,
        Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: variant }),
      ];
  }
}

async function attempt({ options, dag = chain(), during = () => {} }) {
  let session;
  try {
    session = await createSession(options);
    session.dryRun(dag);
    const client = session.submitDAG(dag);
    await client.awaitDAGStatus([], 520);
    await during(session, client);
    client.resume();
    await client.awaitDAGStatus(COUNTERS, 5000);
    for (const call of ["getConfig", "getMetrics", "getQueue", "getFaults"]) session[call]();
    (await loadHistory(JSON.stringify(session.exportHistory()))).close();
  } catch (error) {
    // Whatever a session has saved, it must be able to load.
    if (!["BAD_INPUT", "INVALID_DAG", "ILLEGAL_STATE"].includes(error.code)) throw error;
    if (error.message.includes("saved run")) throw error;
  } finally {
    session?.close();
  }
}

const FAULTS = [
  { kind: "slow-attempt", dag: 1, vertex: "B", task: 0, attempts: [0], ms: 1 },
  { kind: "lose-output", vertex: "A", task: 0, at: { progress: 0.5 } },
  { kind: "kill-container", container: 0, at: { ms: 560 } },
  { kind: "restart-master", downMs: 1, at: { ms: 560 } },
  { kind: "random", rate: 0.5 },
];
const OPTIONS = {
  ...(await createSession()).getConfig(),
  defaultParallelism: 2,
  attemptTimeoutMs: 1000,
  speculation: true,
};
const DAG = {
  name: "odd",
  vertices: [
    { name: "A", parallelism: 2, source: { text: "a b" }, processor: { builtin: "sleep", ms: 1 } },
    { name: "B", parallelism: 1, source: [1], maxFailedPercent: 0, containerGroup: "b" },
    {
      name: "C",
      parallelism: 2,
      processor: { builtin: "identity" },
      autoParallelism: { desiredTaskInputBytes: 1, minTaskParallelism: 1 },
    },
    { name: "D", parallelism: 1, processor: { builtin: "identity" } },
  ],
  groups: [{ name: "U", members: ["A", "B"] }],
  edges: [
    { from: "U", to: "C", movement: "scatter-gather", ordered: true, combine: "min" },
    { from: "C", to: "D", movement: "custom", partitions: 2, route: () => [0] },
  ],
  containerGroup: "all",
  sla: { shouldStartMs: 1, shouldEndMs: 1, maxDurationMs: 1 },
  breakpoints: ["A"],
};
const calling = (call) => (argument) => ({ during: (...handles) => call(argument, ...handles) });
const rerun = (options, _, client) => client.tryKillDAG() ?? client.rerun(options);

test.each([
  ["session options", OPTIONS, (options) => ({ options })],
  ["declared faults", FAULTS, (faults) => ({ options: { faults } })],
  ["a DAG", DAG, (dag) => ({ dag })],
  ...FAULTS.map((fault) => [fault.kind, fault, calling((odd, session) => session.inject(odd))]),
  ["listDAGs", { filter: "", offset: 1, len: 1 }, calling((odd, session) => session.listDAGs(odd))],
  ["purge", { olderThanMs: 1 }, calling((odd, session) => session.purge(odd))],
  ["getDAGClient", "", calling((odd, session) => session.getDAGClient(odd))],
  ["rerun", { failedOnly: false, skip: ["A"] }, calling(rerun)],
  ["status options", COUNTERS, calling((odd, _, client) => client.getDAGStatus(odd))],
  ["a timeout", 1, calling((odd, _, client) => client.awaitDAGStatus([], odd))],
  ["a vertex name", "A", calling((odd, _, client) => client.getTasks(odd))],
  ["a task index", 1, calling((odd, _, client) => client.getTask("A", odd))],
])("%s", async (_, sound, use) => {
  const crashes = [];
  for (const [name, variant] of variantsOf(sound))
    await attempt(use(variant)).catch((error) => crashes.push(`${name}: ${error}`));
  expect(crashes).toEqual([]);
});
