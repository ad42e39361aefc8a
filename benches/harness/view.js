// Opens the view, or the lab, by default in a laptop's window.
import { readFileSync } from "node:fs";
import { fromRoot } from "../../scripts/lib/run.js";
import { launchBrowser, serveFolder } from "../../tests/support/browser.js";
import { formatMs } from "./table.js";

/** Now and then an attempt fails or is slow. */
export const TROUBLED = {
  containers: 8,
  sampleRecords: 5,
  faults: [{ kind: "random", rate: 0.01 }],
};
export const UNFOLD = 'button:text-is("Unfold rounds")';

const JUMPS = 60;
const BUDGET_MS = 50;

async function withPage(path, measure, viewport = { width: 1366, height: 768 }) {
  const [browser, server] = await Promise.all([launchBrowser(), serveFolder(".")]);
  try {
    const page = await browser.newPage({ viewport, serviceWorkers: "block" });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(server.url + path);
    await page.addScriptTag({ url: `${server.url}benches/view/frames.js`, type: "module" });
    const result = await measure(page);
    // A view that has stopped drawing has very short frames.
    const problems = [...errors, ...(await page.locator('[role="alert"]').allTextContents())];
    if (problems.length > 0) throw new Error(`the page broke: ${problems[0]}`);
    return result;
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}

/** Gives `measure` a page with a view and nothing else. */
export const withOwnPage = (measure) => withPage("benches/view/index.html", measure);

/** Gives `measure` a page that has recorded a run of `stages` stages of `tasks` tasks. */
export function withRecordedRun(stages, tasks, measure) {
  return withOwnPage(async (page) => {
    await page.evaluate(`record("${stages} ${tasks}", ${JSON.stringify(TROUBLED)})`);
    return measure(page);
  });
}

/** Gives `measure` the lab, once its first example has run. */
export function withLab(measure, viewport) {
  const afterExample = async (page) => {
    await page.getByRole("status").getByText("SUCCEEDED").waitFor();
    return measure(page);
  };
  return withPage("dist/www/index.html", afterExample, viewport);
}

export const sourceOf = (file) => readFileSync(fromRoot(`benches/view/${file}`), "utf8");

/** Sets the lab up, as a visitor would, to run a job from benches/view. */
export async function putInLab(page, { file, code = sourceOf(file), text, settings = {} }) {
  const example = file.endsWith(".py") ? "word-count.py" : "word-count.js";
  await page.getByLabel("Example").selectOption(`example:${example}`);
  await page.getByRole("heading", { name: example }).waitFor();
  await page.locator(".cm-content").fill(code);
  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByLabel("Other session options").fill(JSON.stringify(settings));
  await page.getByRole("button", { name: "Apply" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const input = { name: "input.txt", mimeType: "text/plain", buffer: Buffer.from(text) };
  await page.getByLabel("Text file").setInputFiles(input);
}

/** Presses the first button that matches, and gives the times of the frames that follow. */
export function press(page, selector) {
  return page
    .locator(selector)
    .first()
    .evaluate((button) => globalThis.bench.press(button));
}

/** The times of the frames while a run is scrubbed and played. The graph must have a box `stage`. */
export async function scrubAndPlay(page, stage = 100) {
  const frames = [];
  // As the view opens; unfolded; with every stage in sight; and with one of them selected.
  const setUps = [undefined, UNFOLD, '[title="Fit the graph"]', `.vertex:nth-of-type(${stage})`];
  for (const button of setUps) {
    if (button === UNFOLD && (await page.locator(UNFOLD).count()) === 0) continue;
    if (button) await press(page, `dagling-view:not(.kept) ${button}`);
    for (const action of [`bench.scrub(${JUMPS})`, "bench.play()"])
      frames.push(...(await page.evaluate(action)));
  }
  return frames;
}

/** A row that judges the longest of `frames`. */
export function frameRow(work, frames) {
  const sorted = frames.toSorted((a, b) => a - b);
  const [slow, longest] = [sorted[Math.floor(sorted.length * 0.99)], sorted.at(-1)];
  return {
    work,
    ours: `${formatMs(longest)} (${formatMs(slow)} at the 99th percentile of ${sorted.length})`,
    against: `budget ${BUDGET_MS} ms`,
    ratio: longest / BUDGET_MS,
    target: { atMost: 1 },
  };
}
