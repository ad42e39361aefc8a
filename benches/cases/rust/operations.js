// See benches/rust/operations.rs.
import { TASK_COUNTS } from "../../harness/dags.js";
import { raceGrowth } from "../../harness/growth.js";
import { costAgainst, race, roundsFor, sameAnswer } from "../../harness/race.js";
import { remoteRust } from "../../harness/remote.js";
import { formatCount } from "../../harness/table.js";

export default async function operations() {
  const ask = remoteRust();
  const run = (work, size) => ask({ work, size });
  const rows = [];
  for (const tasks of TASK_COUNTS) {
    const { polled, alone } = await race(
      { polled: () => run("poll", tasks), alone: () => run("run", tasks) },
      { check: sameAnswer(), ...roundsFor(tasks) },
    );
    rows.push({
      work: `${formatCount(tasks)} tasks, polled with counters every 500 modelled ms`,
      ...costAgainst(polled, "unwatched", alone),
      target: { atMost: 2 },
    });
  }
  for (const [label, work, size] of [
    ["Listing 100,000 tasks", "tasks", 100_000],
    ["Saving as JSON, loading and reading 100,000 tasks", "save and load", 100_000],
    ["A sweep of 100 runs: three stages on 50,000 records", "sweep", 50_000],
  ]) {
    rows.push(await raceGrowth(label, size, (size) => run(work, size)));
  }
  return rows;
}
