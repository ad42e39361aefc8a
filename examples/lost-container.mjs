// Loses a container in the middle of a run, says why each task ran again, and then rewinds.
//   node examples/lost-container.mjs
import { createSession, loadHistory } from "dagling";

const session = await createSession({
  containers: 2,
  faults: [{ kind: "kill-container", container: 1, at: { ms: 620 } }],
});
const client = session.submitDAG({
  vertices: [
    {
      name: "Tokenizer",
      parallelism: 4,
      source: ["to be", "or not", "to be", "that is the question"],
      processor: { builtin: "tokenize" },
    },
    { name: "Summation", parallelism: 2, processor: { builtin: "sum" } },
  ],
  edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather", ordered: true }],
});
const { id, state, endMs } = await client.waitForCompletion();
console.log(`${state} after ${endMs} modelled ms`);

for (const vertex of ["Tokenizer", "Summation"]) {
  for (const { index, attempts } of client.getTasks(vertex)) {
    for (const { reason } of attempts.slice(1)) console.log(`${vertex} ${index}: ${reason.text}`);
  }
}

const history = await loadHistory(session.exportHistory());
for (const ms of [619, 620]) {
  const { progress } = history.at(ms).getDAGClient(id).getDAGStatus();
  console.log(`At ${ms} ms, ${progress.succeededTaskCount} tasks had succeeded.`);
}
session.close();
