import { loadHistory } from "dagling";
import { expect, test } from "vitest";
import { inPieces } from "../www/sandbox/pieces.ts";
import { openSession } from "./support/dag.js";

const graphs = (moment) =>
  moment.listDAGs().dags.map(({ id }) => moment.getDAGClient(id).getGraph());

test("each piece of a history leaves it as it was at that moment, and all leave it whole", async () => {
  const session = await openSession({ dagPriority: "concurrent" });
  const count = (tasks) => session.sparkContext.range(0, 1000, 1, tasks).distinct().count();
  await Promise.all([count(200), count(150)]);
  await count(3);
  const run = session.exportHistory();
  const whole = await loadHistory(run);
  const [first, ...rest] = inPieces(run);
  expect(rest.length).toBeGreaterThan(3);

  const growing = await loadHistory(first);
  for (const piece of rest) {
    expect(graphs(growing.at())).toEqual(graphs(whole.at(growing.endMs)));
    growing.append(piece);
  }
  expect(growing.toJSON()).toEqual(run);
});
