import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button, downloadedRows, plainCount, statusShows } from "./helpers.js";
import {
  alertText,
  arrived,
  getDifferences,
  output,
  outputShows,
  pick,
  runToEnd,
  seek,
  settled,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();
const PYTHON_MS = 180_000;
const SPARK = "from pyspark import SparkContext\nsc = SparkContext.getOrCreate()\n";

async function openForPython(path) {
  const page = await open(path);
  page.setDefaultTimeout(60_000);
  return page;
}

test("killing a container branches at the playhead, compares with the plain run, and can be taken back", async () => {
  const page = await arrived(await open());
  const rows = await downloadedRows(page);
  await seek(page, 700);
  await page.getByRole("button", { name: "Kill container 1" }).click();
  await page.getByText("Container 1 killed at 700 ms").waitFor();
  await settled(page);
  expect(await downloadedRows(page)).toEqual(rows);

  await button(page, "Compare").click();
  await expect.poll(() => getDifferences(page)).toContainEqual(["TOTAL_LAUNCHED_TASKS", "9", "10"]);
  expect(await page.getByRole("status").count()).toBe(2);
  await button(page, "Take back change 1").click();
  await page.getByText("No time or counter differs").waitFor();
  await button(page, "Compare").click();
  expect(await page.getByRole("status").count()).toBe(1);
});

test("a comparison adds up every one of many jobs", async () => {
  const page = await arrived(await open());
  const runJobs = async (jobs) => {
    const counts = `for (let job = 0; job < ${jobs}; job++) await sc.range(0, 100, 1, 20).count();`;
    await write(page, `export default async ({ sparkContext: sc }) => { ${counts} };`);
    await runToEnd(page);
  };
  await runJobs(60);
  await button(page, "Compare").click();
  await page.getByText("No time or counter differs").waitFor();
  await runJobs(61);
  const launched = ["TOTAL_LAUNCHED_TASKS", "1200", "1220"];
  await expect.poll(() => getDifferences(page)).toContainEqual(launched);
});

test("a DAG can be suspended, resumed and run again from the job list", async () => {
  const page = await arrived(await open());
  await seek(page, 700);
  await button(page, "Jobs").click();
  const list = page.getByRole("group", { name: "Jobs, newest first" });
  expect(await list.evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
  await page.getByRole("button", { name: /^Suspend/ }).click();
  await statusShows(page, "SUSPENDED");
  await page.getByRole("button", { name: /^Resume/ }).click();
  await settled(page);
  await statusShows(page, "SUCCEEDED");
  await page
    .getByRole("button", { name: /^Rerun/ })
    .first()
    .click();
  await page.getByText("Repeat DAG 1").waitFor();
  await settled(page);
  const runs = (view) =>
    view.history
      .at()
      .listDAGs()
      .dags.map(({ run, state }) => [run, state]);
  expect(await page.locator("dagling-view").evaluate(runs)).toEqual([[1, "SUCCEEDED"]]);
});

test("Sweep finds a reducer that subtracts and shows both runs, and passes one that adds", async () => {
  const page = await arrived(await open());
  const reducing = (sign) =>
    `export default ({ sparkContext: sc }) => sc.parallelize([1, 2, 3, 4, 5, 6]).reduce((a, b) => a ${sign} b);`;
  const report = page.getByRole("region", { name: "Sweep" });
  await write(page, reducing("-"));
  await button(page, "Sweep").click();
  await button(page, "Show both").waitFor();
  const [plain, varied] = await report.locator("pre").allTextContents();
  await button(page, "Show both").click();
  expect(varied).not.toBe(plain);
  await settled(page);
  expect(await downloadedRows(page)).toEqual([[Number(varied)]]);
  await button(page, "Compare").click();
  await write(page, reducing("+"));
  await button(page, "Sweep").click();
  await settled(page);
  expect(await report.textContent()).toContain("100");
  expect(await report.locator("pre").count()).toBe(0);
});

test(
  "Python counts a file, points at a failing line, and is stopped in an endless loop",
  async () => {
    const page = await openForPython();
    await pick(page, "Example", "example:word-count.py", "word-count.py");
    const text = "to be or not to be\r\nnaïve be";
    await page.getByLabel("Text file").setInputFiles({
      name: "a.txt",
      mimeType: "text/plain",
      buffer: Buffer.from(`\uFEFF${text}`),
    });
    await runToEnd(page);
    const lines = (await output(page).locator("pre").textContent()).split("\n");
    expect(lines.toSorted()).toEqual(
      [...plainCount(text)].map((pair) => pair.join(" ")).toSorted(),
    );

    await write(
      page,
      `${SPARK}def invert(n):\n    return 1 / n\nsc.range(3).map(invert).collect()`,
    );
    await runToEnd(page);
    expect(await alertText(page)).toContain("ZeroDivisionError");
    expect(await page.locator(".mistake").textContent()).toBe("    return 1 / n");
    expect(
      await page.getByRole("region", { name: "Failed or repeated tasks" }).textContent(),
    ).toContain("ZeroDivisionError");

    await write(page, `${SPARK}print("counted", sc.range(3).count())\nwhile True: pass`);
    await button(page, "Run").click();
    await outputShows(page, "counted 3");
    await statusShows(page, "SUCCEEDED");
    await button(page, "Stop").click();
    await outputShows(page, "You stopped the job");
  },
  PYTHON_MS,
);

test(
  "a Python job can be swept, suspended and resumed",
  async () => {
    const page = await openForPython();
    await pick(page, "Example", "example:word-count.py", "word-count.py");
    await write(
      page,
      `${SPARK}print(sc.parallelize([1, 2, 3, 4, 5, 6]).reduce(lambda a, b: a - b))`,
    );
    await button(page, "Sweep").click();
    await button(page, "Show both").waitFor();
    await runToEnd(page);
    const answer = await output(page).locator("pre").textContent();
    await seek(page, 200);
    await button(page, "Jobs").click();
    await page.getByRole("button", { name: /^Suspend/ }).click();
    await outputShows(page, "The job is suspended");
    await settled(page);
    await statusShows(page, "SUSPENDED");
    expect(await page.getByRole("alert").count()).toBe(0);
    await page.getByRole("button", { name: /^Resume/ }).click();
    await settled(page);
    await statusShows(page, "SUCCEEDED");
    expect(await output(page).locator("pre").textContent()).toBe(answer);
  },
  PYTHON_MS,
);

const { lessons } = JSON.parse(readFileSync("www/public/lessons/index.json", "utf8"));

test.each(lessons)(
  "in the lesson %s, the starter fails a check and the solution passes all",
  async (folder) => {
    const page = await openForPython(`#lesson=${folder}`);
    const checks = page.getByRole("region", { name: "Checks" });
    await page.getByRole("region", { name: "Instructions" }).getByRole("heading").first().waitFor();
    await runToEnd(page);
    await checks.locator(".failed").first().waitFor();
    await page.locator("dagling-graph").getByRole("group").first().waitFor();
    const solution = ["py", "js"]
      .map((ending) => `answers/${folder}/solution.${ending}`)
      .find(existsSync);
    // What goes to stderr is shown, and is no part of the answer.
    const aside = solution.endsWith(".py")
      ? 'import sys; print("aside", file=sys.stderr)'
      : 'console.error("aside");';
    await write(page, `${readFileSync(solution, "utf8")}\n${aside}`);
    await runToEnd(page);
    await checks.getByText("Every check passes.").waitFor();
    await outputShows(page, "aside");
    expect(await checks.textContent()).not.toContain("grading may differ");
  },
  PYTHON_MS,
);

test("the output's bars are in proportion, and are left out where they cannot be", async () => {
  const page = await arrived(await open());
  for (const [rows, shares] of [
    ['["a", 4], ["b", 1], ["c", 0]', [1, 0.25, 0]],
    ['["d", 0], ["e", 0]', [0, 0]],
    ['["f", 4], ["g", -9]', []],
    ['["h", 4], ["i", NaN]', []],
    ['["j", 4], ["k"]', []],
  ]) {
    await write(page, `export default () => [${rows}];`);
    await button(page, "Run").click();
    await output(page).getByRole("cell", { name: rows[2], exact: true }).waitFor();
    const widths = await output(page)
      .locator(".share i")
      .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    expect(widths.map((width) => width / (widths[0] || 1))).toEqual(
      shares.map((share) => expect.closeTo(share)),
    );
  }
});
