import assert from "node:assert/strict";
import { asLines, commands, PEER, raceScript, withInputs } from "../../harness/python.js";
import { againstFastest, Timed } from "../../harness/race.js";
import { recordsOf, SHAPES } from "../../harness/shapes.js";
import { formatCount } from "../../harness/table.js";

const RECORDS = 100_000;

/** PySpark needs many minutes for thousands of partitions, so there it is stopped. */
const MANY_PARTITIONS = 1000;
const LIMIT_MS = 30_000;

/** The ratio is a lower bound. The answer must be the one that PySpark gives on one partition. */
async function raceToLimit(work, texts, [shape, partitions]) {
  const job = [...withInputs("shapes.py", texts), shape];
  const contenders = await commands([...job, partitions], LIMIT_MS);
  const ours = await Timed.of(contenders.dagling);
  assert.equal(ours.answer, (await commands([...job, "1"]))[PEER]());
  const theirs = await Timed.of(contenders[PEER]).catch((error) => {
    if (error.code !== "ETIMEDOUT") throw error;
  });
  const name = theirs ? PEER : `${PEER}, stopped unfinished after`;
  const figures = againstFastest({ dagling: ours.ms, [name]: theirs?.ms ?? LIMIT_MS });
  return { work, ...figures, target: { atLeast: 2 } };
}

export default async function shapes() {
  const rows = [];
  for (const shape of SHAPES) {
    const parts = recordsOf(shape, RECORDS).pairs.map(([key, value]) =>
      [key, typeof value === "object" ? Object.values(value) : value].flat(),
    );
    const work = `A sum by key of ${formatCount(RECORDS)} records, ${shape.name}`;
    const [texts, args] = [[asLines(parts, "\t")], [shape.name, `${shape.partitions}`]];
    rows.push(
      await (shape.partitions < MANY_PARTITIONS
        ? raceScript(work, "shapes.py", texts, args)
        : raceToLimit(work, texts, args)),
    );
  }
  return rows;
}
