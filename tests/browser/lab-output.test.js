// What the output, the error and the other panels say of a run, and when it is out of date.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button } from "./helpers.js";
import {
  addInputs,
  arrived,
  output,
  outputShows,
  pick,
  runToEnd,
  saved,
  setOption,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();
const PYTHON_TIMEOUT_MS = 180_000;

const printLinesThenHang = (lineCount) =>
  `export default () => { for (let n = 1; n <= ${lineCount}; n++) console.log("line " + n); for (;;); };`;
const createLines = (lineCount) =>
  Array.from({ length: lineCount }, (_, index) => `line ${index + 1}\n`).join("");
const getHeadline = (page) =>
  page.locator("dagling-source").getByRole("alert").locator("p b").textContent();

test.each([
  ["word-count.js", printLinesThenHang(3000)],
  ["word-count.py", 'for n in range(1, 3001): print("line", n)\nwhile True: pass'],
])(
  "in %s, every line that is printed before a hang arrives",
  async (file, code) => {
    const page = await open();
    page.setDefaultTimeout(90_000);
    await pick(page, "Example", `example:${file}`, file);
    await write(page, code);
    await button(page, "Run").click();
    await outputShows(page, "line 3000");
    await outputShows(page, "2500 lines not shown here");
    await button(page, "Stop").click();
    expect((await saved(page, "Download the output")).text).toBe(createLines(3000));
    expect(await output(page).textContent()).not.toContain("may be missing");
  },
  PYTHON_TIMEOUT_MS,
);

test("a job that prints too fast for each line to be sent says so when it hangs", async () => {
  const page = await arrived(await open());
  await write(page, printLinesThenHang(100_000));
  await button(page, "Run").click();
  await outputShows(page, "its last lines may be missing");
  await button(page, "Stop").click();
  await outputShows(page, /You stopped the job.*last lines may be missing/);
});

test("Stop keeps the lines and the history that the page has not processed yet", async () => {
  const page = await arrived(await open());
  await write(
    page,
    `export default async ({ sparkContext: sc }) => {
  console.log("line 1");
  await new Promise((resolve) => setTimeout(resolve, 500));
  await sc.range(0, 9, 1, 9).count();
  for (let n = 2; n <= 1000; n++) console.log("line " + n);
  for (;;);
};`,
  );
  const stop = await button(page, "Stop").elementHandle();
  await button(page, "Run").click();
  await page.locator("dagling-output").evaluate(async (panel, stop) => {
    while (!panel.printed) await new Promise((resolve) => setTimeout(resolve));
    // Blocks the page, so that the Worker's messages are still queued at the click.
    for (const endMs = performance.now() + 5000; performance.now() < endMs;);
    stop.click();
  }, stop);
  await outputShows(page, "line 1000");
  expect((await saved(page, "Download the output")).text).toBe(createLines(1000));
  await page.getByText("9 of 9 tasks done").waitFor();
});

test("a search does not filter the next run's output", async () => {
  const page = await arrived(await open());
  await write(page, 'export default () => console.log("first\\nsecond");');
  await runToEnd(page);
  await page.getByLabel("Find in the output").fill("absent");
  await outputShows(page, "No line matches");
  await write(page, 'export default () => console.log("third");');
  await runToEnd(page);
  await outputShows(page, "third");
  expect(await page.getByLabel("Find in the output").inputValue()).toBe("");
});

const FAILING_JOB = `export default async ({ sparkContext: sc }) => {
  console.log(await sc.range(0, 4).count());
  throw new Error("thrown");
};`;

test.each([
  ["the code", (page) => write(page, "// edited")],
  ["the code", (page) => button(page, "Reset").click()],
  ["the settings", (page) => setOption(page, "Containers", "2")],
  ["the inputs", (page) => addInputs(page, { "a.txt": "a" })],
])("every panel is marked out of date after a change to %s (%#)", async (edits, applyEdit) => {
  const page = await arrived(await open());
  await write(page, FAILING_JOB);
  await runToEnd(page);
  await button(page, "Compare").click();
  await button(page, "Sweep").click();
  await page.getByText("fails even with nothing varied").waitFor();
  expect(await page.getByText("Out of date").count()).toBe(0);

  await applyEdit(page);
  const panels = [
    "dagling-source",
    "dagling-output",
    "dagling-comparison",
    "dagling-view.current",
    ".sweep",
  ];
  for (const panel of panels)
    await page.locator(panel).getByText(`Out of date: ${edits} changed.`).waitFor();
  await page.getByRole("heading", { name: `before ${edits} changed` }).waitFor();
  await runToEnd(page);
  expect(await page.getByText("Out of date").count()).toBe(0);
});

test("a lesson's pass ends at a change of settings, and returns if that is undone", async () => {
  const page = await open("#lesson=sharing-containers");
  const checks = page.getByRole("region", { name: "Checks" });
  await write(page, readFileSync("answers/sharing-containers/solution.js", "utf8"));
  await runToEnd(page);
  await checks.getByText("Every check passes.").waitFor();
  await setOption(page, "Seed", "7");
  await checks.getByText("Out of date: the settings changed.").waitFor();
  expect(await checks.textContent()).not.toMatch(/passe[sd]/);
  await setOption(page, "Seed", "");
  await checks.getByText("Every check passes.").waitFor();
});

test.each([
  ["a timer", 'setTimeout(() => { throw new RangeError("late"); });'],
  ["a promise that nothing awaits", 'Promise.reject(new RangeError("late"));'],
])("an error in %s fails the job at its line", async (_, statement) => {
  const page = await arrived(await open());
  await write(
    page,
    `export default () => {\n  console.log("before");\n  ${statement}\n  return new Promise(() => {});\n};`,
  );
  await runToEnd(page);
  expect(await getHeadline(page)).toBe("RangeError: late");
  await button(page, "Go to line 3").waitFor();
  await outputShows(page, "before");
});

test(
  "a Python error's headline is its exception, whatever its name or message",
  async () => {
    const page = await open();
    page.setDefaultTimeout(90_000);
    await pick(page, "Example", "example:word-count.py", "word-count.py");
    const runInTask = "import pyspark\npyspark.SparkContext().range(1).map(check).collect()";
    for (const [code, expected] of [
      ["assert 1 == 2", "AssertionError"],
      ['class BadRow(Exception): pass\nraise BadRow("row 3")', "BadRow: row 3"],
      ["try: 1 / 0\nexcept Exception: next(iter([]))", "StopIteration"],
      [`def check(n): assert n\n${runInTask}`, "AssertionError"],
    ]) {
      await write(page, code);
      await runToEnd(page);
      expect(await getHeadline(page)).toBe(expected);
    }
  },
  PYTHON_TIMEOUT_MS,
);
