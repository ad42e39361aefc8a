// What the command adds to the SDK: its start, its progress lines and its reports.
import assert from "node:assert/strict";
import { fromRoot } from "../../../scripts/lib/run.js";
import { CLI, node, scratchFile } from "../../harness/commands.js";
import { costAgainst, race } from "../../harness/race.js";
import { formatCount } from "../../harness/table.js";

const [WITH_SDK, TASKS, THREE_STAGES] = ["with-sdk", "tasks", "three-stages"].map((name) =>
  fromRoot("benches/jobs", `${name}.mjs`),
);

/** Both must print a match for `expected`. */
async function row(work, command, withSdk, expected) {
  const contenders = { cli: () => node(CLI, ...command), sdk: () => node(WITH_SDK, ...withSdk) };
  const check = (output) => assert.match(output, expected);
  const { cli, sdk } = await race(contenders, { check, warmUps: 0, rounds: 3 });
  return { work, ...costAgainst(cli, "a script on the SDK", sdk), target: { atMost: 2 } };
}

export default async function reports() {
  const rows = [];
  for (const tasks of [100, 100_000]) {
    const [run, saved] = [["run", TASKS, tasks], scratchFile("run.json")];
    const [of, result] = [`of ${formatCount(tasks)} tasks`, new RegExp(`^${tasks}\n$`)];
    const info = ["info", saved];
    rows.push(
      await row(`\`run --counters\` ${of}, with progress`, [...run, "--counters"], run, result),
      await row(`\`run --history\` ${of}`, [...run, "--history", saved], [...run, saved], result),
      await row(
        `\`info --counters\` ${of}`,
        [...info, "--counters"],
        info,
        RegExp(`\\bTASKS\\W+${tasks}\n`),
      ),
    );
  }
  for (const records of [100, 10_000]) {
    const sweep = ["sweep", THREE_STAGES, records];
    rows.push(await row(`\`sweep\` of ${formatCount(records)} records`, sweep, sweep, /100 /));
  }
  return rows;
}
