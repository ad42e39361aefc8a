// Reading a large session. Only the reading is timed.
import { loadHistory } from "dagling";
import { COUNTERS, counted, line, times, twoSteps } from "../../harness/dags.js";
import { raceGrowth } from "../../harness/growth.js";
import { Timed } from "../../harness/race.js";
import { inSession, runDag } from "../../harness/session.js";

const KEEP_ALL = { retainDAGs: 5000 };

const afterDags = (read) => (dags) =>
  inSession(async (session) => {
    await Promise.all(times(dags, () => runDag(session, line(1))));
    return Timed.of(() => read(session, dags));
  }, KEEP_ALL);

const after = (dagOf, read) => (size) =>
  inSession(async (session) => {
    const client = await runDag(session, dagOf(size));
    return Timed.of(() => read(session, client));
  });

async function saveAndLoad(session) {
  const history = await loadHistory(JSON.stringify(session.exportHistory()));
  const end = history.at();
  const clients = end
    .listDAGs({ len: KEEP_ALL.retainDAGs })
    .dags.map(({ id }) => end.getDAGClient(id));
  const tasks = clients.reduce((sum, client) => sum + counted(client.getDAGStatus(COUNTERS)), 0);
  history.close();
  return tasks;
}

const allTasks = (_, client) =>
  client.getStages().flatMap(({ name }) => client.getTasks(name)).length;

const listAll = (session, len) => session.listDAGs({ filter: "status=SUCCEEDED", len }).dags.length;

const WAYS = [
  ["getTasks for 50,000 tasks", 50_000, after(twoSteps, allTasks)],
  ["getTasks for 5,000 vertices", 5000, after(line, allTasks)],
  ["listDAGs with a filter, of 5,000 DAGs", 5000, afterDags(listAll)],
  ["Saving, loading and reading 50,000 tasks", 50_000, after(twoSteps, saveAndLoad)],
  ["The same for 5,000 vertices", 5000, after(line, saveAndLoad)],
  ["The same for 5,000 DAGs", 5000, afterDags(saveAndLoad)],
];

export default async function status() {
  const rows = [];
  for (const way of WAYS) rows.push(await raceGrowth(...way));
  return rows;
}
