// Breaking a run and comparing it with its baseline: the page states only what happened.
import { expect, test } from "vitest";
import { button, downloadedRows, statusShows } from "./helpers.js";
import {
  arrived,
  getDifferences,
  output,
  outputShows,
  pick,
  runForRows,
  runToEnd,
  seek,
  setOption,
  settled,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();

/** Two DAGs of six tasks. The Worker is still running for five seconds between them. */
const SLOW_JOB = `export default async ({ sparkContext: sc }) => {
  await sc.range(0, 6000, 1, 6).count();
  console.log("paused");
  await new Promise((resolve) => setTimeout(resolve, 5000));
  await sc.range(0, 6000, 1, 6).count();
};`;

const getChanges = async (page) => {
  const items = page.getByRole("list", { name: "Changes to this job" }).getByRole("listitem");
  return (await items.allInnerTexts()).map((text) => text.trim());
};

async function startSlowJob() {
  const page = await arrived(await open());
  await write(page, SLOW_JOB);
  await button(page, "Run").click();
  await outputShows(page, "paused");
  await statusShows(page, "dag_");
  await expect
    .poll(() => page.locator("dagling-view").evaluate((view) => view.history.endMs))
    .toBeGreaterThan(520);
  await seek(page, 520);
  return page;
}

/** Returns the state and the number of launched attempts of each DAG of run A. */
const summarizeBaseline = (page) =>
  page.locator("dagling-view.kept").evaluate(({ history }) => {
    const end = history?.at();
    return end?.listDAGs().dags.map(({ id, state }) => {
      const { counters } = end.getDAGClient(id).getDAGStatus(["GET_COUNTERS"]);
      return [state, counters.DAGCounter.TOTAL_LAUNCHED_TASKS];
    });
  });
const COMPLETE_BASELINE = [
  ["SUCCEEDED", 6],
  ["SUCCEEDED", 6],
];

test.each([
  ["Kill container 1", "Container 1 killed", "13"],
  ["Kill", "DAG 1 killed", "4"],
])(
  "after %s while the Worker still runs, A is the complete run without faults",
  async (name, change, launchedCount) => {
    const page = await startSlowJob();
    expect(await button(page, "Stop").isEnabled()).toBe(true);
    await button(page, name).click();
    await page.getByText(change).waitFor();
    await button(page, "Compare").click();
    await expect
      .poll(() => getDifferences(page))
      .toContainEqual(["TOTAL_LAUNCHED_TASKS", "12", launchedCount]);
    expect(await summarizeBaseline(page)).toEqual(COMPLETE_BASELINE);
  },
);

test("Run lets A finish, and a run that Stop truncated is never compared", async () => {
  const page = await startSlowJob();
  await button(page, "Compare").click();
  await button(page, "Stop").click();
  await button(page, "Run A again").click();
  await button(page, "Run").click();
  await page.getByText("No time or counter differs").waitFor();
  expect(await summarizeBaseline(page)).toEqual(COMPLETE_BASELINE);

  await button(page, "Run").click();
  await outputShows(page, "paused");
  await button(page, "Stop").click();
  await page.getByText("Run B was stopped before its end").waitFor();
});

test("A and B have one direction and one time scale", async () => {
  const page = await arrived(await open());
  await button(page, "Compare").click();
  await setOption(page, "Containers", "1");
  await runToEnd(page);
  await expect.poll(() => getDifferences(page)).not.toEqual([]);
  const measureView = async (name) => {
    const view = page.locator(`dagling-view.${name}`);
    const [first, second] = await Promise.all(
      (await view.locator(".vertex").all()).map((box) => box.boundingBox()),
    );
    const { x: plotLeft } = await view.locator(".plot").boundingBox();
    const tick = await view.locator(".plot").getByText("2 s", { exact: true }).boundingBox();
    return { isHorizontal: first.y === second.y, tickOffset: Math.round(tick.x - plotLeft) };
  };
  const expected = await measureView("current");
  await expect.poll(() => measureView("kept")).toEqual(expected);
});

test("after a rerun, the totals count every run once, and the output does not say killed", async () => {
  const page = await arrived(await open());
  await seek(page, 1600);
  await button(page, "Kill").click();
  await outputShows(page, "the job was killed");
  await button(page, "Jobs").click();
  await button(page, "Rerun what failed").click();
  await settled(page);
  await statusShows(page, "SUCCEEDED");
  await outputShows(page, "had ended before the rerun");
  expect(await output(page).textContent()).not.toContain("killed");
  // The six tokenizers are kept, and the three summing tasks are launched twice.
  await button(page, "Compare").click();
  await expect.poll(() => getDifferences(page)).toContainEqual(["TOTAL_LAUNCHED_TASKS", "9", "12"]);
  expect((await getDifferences(page)).map(([name]) => name)).not.toContain(
    "INPUT_RECORDS_PROCESSED",
  );

  await button(page.locator("dagling-view.current"), "Rerun").dblclick();
  await expect.poll(() => getDifferences(page)).toContainEqual(["TOTAL_LAUNCHED_TASKS", "9", "21"]);
  expect(await getDifferences(page)).toContainEqual(["INPUT_RECORDS_PROCESSED", "2400", "4800"]);
});

test("a fault that never triggers is listed as having no effect, and the focus is kept", async () => {
  const page = await arrived(await open());
  await seek(page, 700);
  await button(page, "Restart the master").click();
  await settled(page);
  // After the baseline's end, at 3144 ms.
  await seek(page, 4000);
  await button(page, "Kill").click();
  await statusShows(page, "KILLED");
  await button(page, "Take back change 1").click();
  await settled(page);
  await statusShows(page, "SUCCEEDED");
  expect(await getChanges(page)).toEqual(["No effect: kill DAG 1 at 4.00 s"]);
  await outputShows(page, "4747");

  await button(page, "Take back change 1").press("Enter");
  await button(page, "Run").and(page.locator(":focus")).waitFor();
});

test("a fault in the settings that never triggers is reported", async () => {
  const page = await arrived(await open());
  await setOption(
    page,
    "Other session options",
    '{ "faults": [{ "kind": "kill-dag", "at": { "ms": 9000 } }] }',
  );
  await runToEnd(page);
  await page.getByText('the fault "kill DAG at 9.00 s" was never triggered').waitFor();
});

test("a double click, or a repeated key press, adds a fault once", async () => {
  const page = await arrived(await open());
  await seek(page, 700);
  await button(page, "Kill container 1").dblclick({ delay: 150 });
  await settled(page);
  await seek(page, 800);
  await button(page, "Kill container 2").evaluate((kill) => [kill.click(), kill.click()]);
  await page.getByText("Container 2 killed").waitFor();
  expect(await getChanges(page)).toEqual([
    "Container 1 killed at 700 ms",
    "Container 2 killed at 800 ms",
  ]);
});

test("a break repeats the run's random numbers, and Run draws new ones", async () => {
  const page = await arrived(await open());
  page.setDefaultTimeout(90_000);
  const getPrinted = () => output(page).locator("pre").textContent();
  for (const [file, code] of [
    [
      "word-count.js",
      "export default async ({ sparkContext: sc }) => console.log(await sc.range(0, 9).count(), Math.random());",
    ],
    [
      "word-count.py",
      "import random, pyspark\nprint(pyspark.SparkContext().range(9).count(), random.random())",
    ],
  ]) {
    await pick(page, "Example", `example:${file}`, file);
    await write(page, code);
    await runToEnd(page);
    const expected = await getPrinted();
    await seek(page, 520);
    await button(page, "Kill container 1").click();
    await page.getByText("Container 1 killed").waitFor();
    await settled(page);
    expect(await getPrinted()).toBe(expected);
    expect(await page.locator(".notice").count()).toBe(0);
    await runToEnd(page);
    expect(await getPrinted()).not.toBe(expected);
  }
}, 240_000);

test("a run that differs from its baseline before the break says so", async () => {
  const page = await arrived(await open());
  await runForRows(
    page,
    `export default async (session) => {
  const processor = (ctx) => ctx.counter("Clock", "NOW").increment(Date.now());
  await session.submitDAG({ vertices: [{ name: "A", parallelism: 1, processor }] }).waitForCompletion();
  await session.submitDAG({ vertices: [{ name: "B", parallelism: 1 }] }).waitForCompletion();
  return 1;
};`,
  );
  await seek(page, 580);
  await button(page, "Kill container 0").click();
  await settled(page);
  expect(await downloadedRows(page)).toEqual([[1]]);
  await page.getByText("This run differs from the first one before your change").waitFor();
});

test("a sweep shows the files that a job saves, and Show both leaves them in view", async () => {
  const page = await arrived(await open());
  await write(
    page,
    `export default ({ sparkContext: sc }) =>
  sc.range(0, 9).map((n) => ["key", n]).reduceByKey((a, b) => a - b, 1).saveAsTextFile("out");`,
  );
  await button(page, "Sweep").click();
  await button(page, "Show both").click();
  await settled(page);
  const report = page.getByRole("region", { name: "Sweep" });
  const [baseline, varied] = await report.locator("pre").allTextContents();
  for (const answer of [baseline, varied]) expect(answer).toMatch(/^out\/part-00000: .*key.*\d/);
  expect(varied).not.toBe(baseline);
  expect(await report.evaluate((panel) => panel.scrollHeight - panel.clientHeight)).toBe(0);
});
