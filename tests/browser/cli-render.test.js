// What `dagling render` writes, opened from file:// in Chromium.
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { project, wordCount } from "../support/cli.js";
import { hostileDag, LOOP_JOB, SHOWN_NAMES } from "../support/drawn-jobs.js";

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function open(file, options) {
  const page = await browser.newPage({ offline: true, ...options });
  onTestFinished(() => page.close());
  const [problems, requests] = [[], []];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()),
  );
  await page.goto(pathToFileURL(file).href);
  return { page, problems, requests };
}

test("an SVG is well-formed whatever the names, and keeps them in their boxes", async () => {
  const wide = ["W".repeat(5000), "\uffff"].map((name) => ({ name, parallelism: 40 }));
  const dag = { ...hostileDag, vertices: [...hostileDag.vertices, ...wide] };
  const { dagling, path } = project({ "dag.json": dag });
  await dagling("render", "dag.json", "-o", "graph.svg");
  await dagling("render", "dag.json", "--timeline", "--width", "6000", "-o", "timeline.svg");

  const { page } = await open(path("graph.svg"));
  expect((await page.locator(".vertex > title").allTextContents()).sort()).toEqual(
    [...SHOWN_NAMES, `${"W".repeat(200)}…`, "\ufffd"].sort(),
  );
  const overflowing = await page
    .locator(".vertex")
    .evaluateAll((boxes) =>
      boxes.filter((box) => box.getBBox().width > box.querySelector(".border").getBBox().width + 1),
    );
  expect(overflowing).toEqual([]);
  expect(await page.locator("parsererror, script, img").count()).toBe(0);

  const timeline = (await open(path("timeline.svg"))).page;
  expect(await timeline.locator("parsererror, script, img").count()).toBe(0);
  expect(await timeline.locator("text").allTextContents()).toContain("</script><!-- · 0");
  expect(await timeline.locator("path.critical").first().getAttribute("d")).toMatch(/^M/);
});

test("in an <img>, an SVG follows the page's colour scheme unless it was given a theme", async () => {
  const { dagling, path } = project({ "dag.json": wordCount() });
  await dagling("render", "dag.json", "-o", "auto.svg");
  for (const theme of ["light", "dark"])
    await dagling("render", "dag.json", "--theme", theme, "-o", `${theme}.svg`);
  const row = (scheme) =>
    ["auto", "light", "dark"].map(
      (name) =>
        `<div style="background: gray"><img src="${name}.svg" style="display: block; color-scheme: ${scheme}"></div>`,
    );
  writeFileSync(path("page.html"), [...row("light"), ...row("dark")].join(""));
  const { page } = await open(path("page.html"), { viewport: { width: 800, height: 1600 } });
  const shots = [];
  for (const image of await page.locator("img").all()) {
    const { x, y } = await image.boundingBox();
    const clip = { x: x + 100, y: y + 4, width: 2, height: 2 };
    shots.push((await page.screenshot({ clip })).toString("base64"));
  }
  expect(shots.map((shot) => shots.indexOf(shot))).toEqual([0, 0, 2, 2, 0, 2]);
});

test("a report is one file, with a working view and the job's output", async () => {
  const { dagling, path } = project({ "loop.mjs": LOOP_JOB });
  await dagling("render", "loop.mjs", "-o", "report.html");
  const { page, problems, requests } = await open(path("report.html"));
  await expect
    .poll(() => page.getByRole("status").textContent(), { timeout: 30_000 })
    .toMatch(/_2\s+SUCCEEDED/);
  expect(await page.locator(".output").textContent()).toBe("keys: 3\n[5,7,9]\n");
  expect(await page.getByAltText("The job's graph").isVisible()).toBe(false);
  await page.locator("dagling-view").evaluate((view) => view.seek(520));
  await expect.poll(() => page.getByRole("status").textContent()).toMatch(/_1\s+RUNNING/);
  expect([problems, requests.length]).toEqual([[], 1]);

  const still = (await open(path("report.html"), { javaScriptEnabled: false })).page;
  expect((await still.getByAltText("The job's graph").boundingBox()).width).toBeGreaterThan(800);
});

test("names, output and errors stay text in a report", async () => {
  const said = "</pre></script><script>window.ran = 1</script>&amp;";
  const name = "<b>&amp;.mjs";
  const { dagling, path } = project({
    [name]: `export default async (session) => {
      await session.submitDAG(${JSON.stringify(hostileDag)}).waitForCompletion();
      console.log(${JSON.stringify(`\n${said}\0`)});
      throw new Error(${JSON.stringify(said)});
    };`,
  });
  expect((await dagling("render", name, "-o", "report.html")).code).toBe(1);
  const { page, problems } = await open(path("report.html"));
  await page.getByRole("button", { name: "</script><!--", exact: true }).first().waitFor();
  expect(await page.locator("main > h1").textContent()).toBe(name);
  expect(await page.locator(".output").textContent()).toBe(`\n${said}\\u0000\n`);
  expect(await page.locator("main > .error").textContent()).toContain(`Error: ${said}`);
  expect([await page.evaluate(() => window.ran), problems]).toEqual([undefined, []]);
});
