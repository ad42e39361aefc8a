import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { serveFolder } from "../support/browser.js";
import { project } from "../support/cli.js";
import { button, HOSTILE, statusShows, vertex } from "./helpers.js";
import { arrived, code, editor, outputShows, runToEnd, useLab, write } from "./lab-helpers.js";

const open = useLab();

/** A fast build's wasm, known by its function names, is never shipped, and counts as its budget. */
function downloadSize(path) {
  const bytes = readFileSync(`dist/www${path}`);
  const isFast =
    path.endsWith(".wasm") &&
    WebAssembly.Module.customSections(new WebAssembly.Module(bytes), "name").length > 0;
  return isFast ? 250_000 : gzipSync(bytes).length;
}

test("a first visit ends on a finished example, within the budget and without Python", async () => {
  const page = await open("logo.svg");
  const paths = new Set();
  page.on(
    "request",
    (request) => request.url().startsWith("http") && paths.add(new URL(request.url()).pathname),
  );
  await page.goto(new URL("index.html", page.url()).href);
  await arrived(page);
  await outputShows(page, "4747");
  expect([...paths].filter((path) => /pyodide|python/.test(path))).toEqual([]);
  const sizes = [...paths].filter((path) => !path.includes("editor-")).map(downloadSize);
  // 400 kB for the wasm and the SDK, and 250 kB for the page.
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(650_000);
  expect(await page.getByRole("button", { name: /run/i }).count()).toBe(1);
  expect(await page.locator("input[type=file]").count()).toBe(1);
});

test("from a subpath, it runs a Python lesson after its server has gone", async () => {
  const server = await serveFolder("dist");
  const page = await open("logo.svg", { serviceWorkers: "allow" });
  page.setDefaultTimeout(90_000);
  try {
    await page.goto(`${server.url}www/`);
    await page.getByText("Ready offline", { exact: true }).waitFor();
  } finally {
    await server.close();
  }
  await page.reload();
  await arrived(page);
  await page.getByLabel("Lesson", { exact: true }).selectOption("lesson:reduce-and-group");
  await runToEnd(page);
  await outputShows(page, "coast 9.23");
}, 240_000);

test("dagling lab serves an instructor's lessons, whose text stays text", async () => {
  const lesson = {
    format: "dagling-lesson",
    version: 1,
    title: "Mine",
    language: "javascript",
    inputs: ["n.txt"],
    checks: [{ name: "Counted", output: ["2"] }],
  };
  const { start, dagling } = project({
    "own/index.json": JSON.stringify({
      format: "dagling-lessons",
      version: 1,
      lessons: ["mine", "broken"],
    }),
    "own/mine/lesson.json": JSON.stringify(lesson),
    "own/mine/lesson.md": `Count **lines**. ${HOSTILE}`,
    "own/mine/starter.js":
      '\uFEFFexport default async ({ sparkContext: sc }) =>\r\n  console.log(await sc.textFile("n.txt").count());',
    "own/mine/n.txt": "a\nb\n",
    "own/broken/lesson.json": "{",
  });
  expect(await dagling("lab", "--lessons", "own/mine")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has no index.json"),
  });
  const { child, done } = start("lab", "--port", "0", "--lessons", "own");
  onTestFinished(() => child.kill());
  const url = await new Promise((resolve) =>
    child.stdout.once("data", (text) => resolve(/http\S+/.exec(text)[0])),
  );
  const page = await open("logo.svg");
  await page.goto(url);
  const picker = page.getByLabel("Lesson", { exact: true });
  await picker.selectOption({ label: "2. broken" });
  await page.getByRole("alert").getByText("This lesson cannot be opened").waitFor();
  await picker.selectOption({ label: "1. Mine" });
  await runToEnd(page);
  await page.getByText("Every check passes.").waitFor();
  expect(await page.getByRole("region", { name: "Instructions" }).textContent()).toContain(
    "<img src=x",
  );
  expect(await page.locator("img[src=x]").count()).toBe(0);
  child.kill("SIGINT");
  expect((await done).code).toBe(0);
});

test("Tab passes through the editor until someone types in it, and Escape frees it again", async () => {
  const page = await arrived(await open());
  const [firstLine] = (await code(page)).split("\n");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return editor(page).evaluate((element) => element.matches(":focus"));
  };
  await button(page, "Download").focus();
  expect(await press("Tab")).toBe(true);
  expect(await press("Tab")).toBe(false);
  expect(await press("Shift+Tab", "Home", "Tab")).toBe(true);
  expect((await code(page)).split("\n")[0]).toBe(`  ${firstLine}`);
  expect(await press("Escape", "Tab")).toBe(false);
});

const AXE = createRequire(import.meta.url).resolve("axe-core/axe.min.js");

test.each([
  ["light", 1366, 768],
  ["dark", 360, 740],
])(
  "axe finds nothing in the %s theme at %i by %i, and the page fits",
  async (colorScheme, width, height) => {
    const page = await arrived(
      await open("", { colorScheme, viewport: { width, height }, reducedMotion: "reduce" }),
    );
    await page.addScriptTag({ path: AXE });
    const check = async () => {
      const { violations } = await page.evaluate(() => axe.run({ iframes: false }));
      expect(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      ).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    };
    await button(vertex(page, "Tokenizer"), "Tokenizer").click();
    await check();
    await page.getByRole("button", { name: "Settings" }).click();
    await page.getByLabel("Other session options").fill('{ "continers": 2 }');
    await button(page, "Apply").click();
    await page.getByRole("alert").getByText("containers").waitFor();
    await check();
    await page.keyboard.press("Escape");

    await write(
      page,
      "export default ({ sparkContext: sc }) => sc.range(0, 9).reduce((a, b) => a - b);",
    );
    await button(page, "Sweep").click();
    await button(page, "Show both").click();
    await page.getByRole("region", { name: "What differs" }).getByRole("table").waitFor();
    await check();
    await button(page, "Compare").click();
    await write(page, "export default () => missing;");
    await runToEnd(page);
    await page.getByRole("alert").waitFor();
    await check();
    await page.getByLabel("Lesson", { exact: true }).selectOption({ index: 1 });
    await page.getByRole("region", { name: "Instructions" }).waitFor();
    await statusShows(page, "No DAG yet");
    await check();
  },
  120_000,
);
