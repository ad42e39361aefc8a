// Reading a finished run, against what V8 takes to turn the same data into JSON text or back.
import assert from "node:assert/strict";
import { loadHistory } from "dagling";
import { COUNTERS, counted, TASK_COUNTS, twoSteps } from "../../harness/dags.js";
import { costAgainst, race, roundsFor } from "../../harness/race.js";
import { inSession, runDag } from "../../harness/session.js";
import { formatCount } from "../../harness/table.js";

async function readRun(session, tasks) {
  const client = await runDag(session, twoSteps(tasks));
  const allTasks = () => ["First", "Second"].flatMap((vertex) => client.getTasks(vertex));
  const saved = session.exportHistory();
  const [savedText, tasksText] = [JSON.stringify(saved), JSON.stringify(allTasks())];

  async function load() {
    const history = await loadHistory(savedText);
    const status = history
      .at()
      .getDAGClient(client.getDagIdentifierString())
      .getDAGStatus(COUNTERS);
    history.close();
    assert.equal(counted(status), tasks);
    return saved;
  }
  const row = async (work, dagling, name, peer, text) => {
    const check = (data) =>
      assert((typeof data === "string" ? data : JSON.stringify(data)) === text);
    const times = await race({ dagling, peer }, { check, ...roundsFor(tasks) });
    return {
      work: `${work} ${formatCount(tasks)} tasks`,
      ...costAgainst(times.dagling, name, times.peer),
    };
  };
  const parsing = (text) => ["JSON.parse", () => JSON.parse(text), text];
  const writing = ["JSON.stringify", () => JSON.stringify(saved), savedText];
  return [
    await row("getTasks for", allTasks, ...parsing(tasksText)),
    await row(
      "Exporting as JSON the history of",
      () => JSON.stringify(session.exportHistory()),
      ...writing,
    ),
    await row("Loading and replaying the history of", load, ...parsing(savedText)),
  ];
}

export default async function reading() {
  const bySize = [];
  for (const tasks of TASK_COUNTS)
    bySize.push(await inSession((session) => readRun(session, tasks)));
  return bySize[0].flatMap((_, kind) => bySize.map((rows) => rows[kind]));
}
