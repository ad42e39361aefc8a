import { formatMs } from "../harness/table.js";
import { press, UNFOLD, withRecordedRun } from "../harness/view.js";

const BUDGET_MS = 500;

export default function viewFirstDraw() {
  return withRecordedRun(2000, 5, async (page) => {
    const opening = Math.max(.../** @type {number[]} */ (await page.evaluate("bench.open()")));
    const unfolding = Math.max(...(await press(page, UNFOLD)));
    return {
      work: "The longest frame when the view opens a run of 2,000 stages, and unfolds it",
      ours: `${formatMs(opening)} and ${formatMs(unfolding)}`,
      against: `budget ${BUDGET_MS} ms`,
      ratio: Math.max(opening, unfolding) / BUDGET_MS,
      target: { atMost: 1 },
    };
  });
}
