// The breaks that go through a task or the master. Killing a container is in lab-runs.test.js.
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { button, details, downloadedRows, vertex } from "./helpers.js";
import { arrived, seek, setOption, settled, useLab } from "./lab-helpers.js";

const open = useLab();
const PARTS_AT_MS = 700;

const ask = (page, question) => page.locator("dagling-view").evaluate(question);
const attempts = (page) =>
  ask(page, (view) => view.history.at().getDAGClient(view.dagId).getTask("Tokenizer", 0).attempts);

/** Presses a break button while the first task runs, and checks that the answer stays the same. */
async function breakWith(name, listed) {
  const page = await arrived(await open());
  const [rows, before] = [await downloadedRows(page), await attempts(page)];
  await seek(page, PARTS_AT_MS);
  await button(vertex(page, "Tokenizer"), "Task 0: running").click();
  await page.getByRole("button", { name }).click();
  await page.getByRole("list", { name: "Changes to this job" }).getByText(listed).waitFor();
  await settled(page);
  expect(await downloadedRows(page)).toEqual(rows);
  return { page, before: before[0], after: await attempts(page) };
}

test("a task that is failed runs again, and says why", async () => {
  const { page, before, after } = await breakWith("Fail this task", "Failed task 0 of Tokenizer");
  expect(after).toMatchObject([
    { state: "FAILED", startMs: before.startMs },
    { state: "SUCCEEDED" },
  ]);
  await details(page)
    .getByRole("region", { name: "Why it ran again" })
    .getByText("failed")
    .waitFor();
});

test("a task that is slowed ends that much later", async () => {
  const { before, after } = await breakWith("Slow it by 1.00 s", "Slowed task 0 of Tokenizer");
  expect(after.map(({ endMs }) => endMs - before.endMs)).toEqual([expect.closeTo(1000)]);
});

test("a restart of the master kills what runs, and its outage is on the timeline", async () => {
  const { page, after } = await breakWith("Restart the master", "Master restarted at 700 ms");
  expect(after).toMatchObject([{ cause: "TERMINATED_AT_RECOVERY" }, { state: "SUCCEEDED" }]);
  const timeline = page.locator("dagling-timeline");
  await timeline.locator(".legend").getByText("master down").waitFor();
  const band = () =>
    timeline.locator(".plot").evaluate((plot) => {
      const [outage, now] = [".outage", ".now"].map((name) => plot.querySelector(name).getBBox());
      return { left: outage.x, width: outage.width, playhead: now.x + now.width / 2 };
    });
  const whole = await band();
  await seek(page, PARTS_AT_MS);
  const atStart = await band();
  await seek(page, PARTS_AT_MS + 1000);
  const atEnd = await band();
  expect(atStart.width).toBe(0);
  expect(whole.left).toBeCloseTo(atStart.playhead, 0);
  expect(Math.abs(whole.left + whole.width - atEnd.playhead)).toBeLessThan(2);
});

test("a link has a break and the faults that were put in the settings after it", async () => {
  const { page } = await breakWith("Restart the master", "Master restarted");
  await setOption(
    page,
    "Other session options",
    '{ "faults": [{ "kind": "random", "rate": 0.1 }] }',
  );
  await button(page, "Share").click();
  const [, data] = (await page.getByLabel("Link").inputValue()).split("#share=1.");
  const { settings } = JSON.parse(gunzipSync(Buffer.from(data, "base64url")));
  expect(settings.faults.map(({ kind }) => kind)).toEqual(["random", "restart-master"]);
});
