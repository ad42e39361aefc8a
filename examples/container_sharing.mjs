// Repeats MR3's experiment on sharing containers: 16 clients each submit 10 DAGs in turn, first
// with a container group for each DAG and then with one group for all.
//   node examples/container_sharing.mjs
import { createSession } from "dagling";

const CLIENTS = 16;
const DAGS_PER_CLIENT = 10;
/** Made up, as are the queries. Only the numbers of clients and DAGs are MR3's. */
const CLUSTER = { containers: 128, costs: { containerLaunchMs: 3000 } };

/** Scans, joins and aggregates, in one of five sizes. */
function query(number, containerGroup) {
  const size = 1 + (number % 5);
  const stage = (name, parallelism, ms) => ({
    name,
    parallelism,
    processor: { builtin: "sleep", ms },
  });
  return {
    name: `query-${number}`,
    containerGroup,
    vertices: [
      stage("Scan", 16 * size, 8000),
      stage("Join", 4 * size, 6000),
      stage("Aggregate", 1, 2000),
    ],
    edges: [
      { from: "Scan", to: "Join", movement: "scatter-gather" },
      { from: "Join", to: "Aggregate", movement: "scatter-gather" },
    ],
  };
}

async function experiment(groupOf) {
  const session = await createSession(CLUSTER);
  async function client(_, index) {
    for (let turn = 0; turn < DAGS_PER_CLIENT; turn++) {
      const number = turn * CLIENTS + index;
      const status = await session.submitDAG(query(number, groupOf(number))).waitForCompletion();
      if (status.state !== "SUCCEEDED") throw new Error(status.diagnostics.join("\n"));
    }
  }
  await Promise.all(Array.from({ length: CLIENTS }, client));
  const { containersLaunched, nowMs } = session.getMetrics();
  session.close();
  return [containersLaunched, Math.round(nowMs / 1000)];
}

const rows = [
  ["", "Launches", "Seconds"],
  ["dagling (modelled), a group per DAG", ...(await experiment((number) => `dag-${number}`))],
  ["dagling (modelled), one shared group", ...(await experiment(() => "shared"))],
  ["MR3 (published), a group per DAG", 4137, 4056],
  ["MR3 (published), one shared group", 196, 3282],
];
for (const [label, ...figures] of rows)
  console.log(label.padEnd(36), ...figures.map((figure) => String(figure).padStart(9)));
