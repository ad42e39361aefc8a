import assert from "node:assert/strict";
import { formatMs } from "../harness/table.js";
import { withOwnPage } from "../harness/view.js";

const SIZES = [20, 200, 2000];
const ROUNDS = 3;
/** The view draws no more at a time. */
const MOST_BOXES = 250;

const range = (length) => Array.from({ length }, (_, index) => index);

const SHAPES = {
  "a chain": (stages) => range(stages - 1).map((from) => [from, from + 1]),
  "a fan out and in": (stages) =>
    range(stages - 2).flatMap((index) => [
      [0, index + 1],
      [index + 1, stages - 1],
    ]),
};

/** With no digits, so that nothing is folded as a loop. */
const nameOf = (index) => String(index).replace(/\d/g, (digit) => "abcdefghij"[digit]);

/** On a new page each time, which has no layout and no compiled code from before. */
async function firstDraw(stages, pairs) {
  const dag = {
    vertices: range(stages).map((index) => ({ name: nameOf(index), parallelism: 1 })),
    edges: pairs.map(([from, to]) => ({
      from: nameOf(from),
      to: nameOf(to),
      movement: "one-to-one",
    })),
  };
  const times = [];
  for (const _ of range(ROUNDS)) {
    await withOwnPage(async (page) => {
      await page.evaluate(`recordDAG(${JSON.stringify(dag)})`);
      times.push((await page.evaluate("bench.open()")).reduce((a, b) => a + b));
      assert.equal(await page.locator(".vertex").count(), Math.min(stages, MOST_BOXES));
    });
  }
  return times.sort((a, b) => a - b)[ROUNDS >> 1];
}

export default async function viewLayout() {
  const rows = [];
  for (const [shape, pairsOf] of Object.entries(SHAPES)) {
    const times = [];
    for (const stages of SIZES) times.push(await firstDraw(stages, pairsOf(stages)));
    for (const at of [1, 2])
      rows.push({
        work: `Laying out and drawing ${shape} of ${SIZES[at].toLocaleString("en")} stages: time per stage`,
        ours: `${formatMs(times[at])} in all`,
        against: `a tenth of the size, ${formatMs(times[at - 1])}`,
        ratio: times[at] / (10 * times[at - 1]),
        target: { atMost: 1 },
      });
  }
  return rows;
}
