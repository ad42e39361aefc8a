// What an embed costs a page, and what several cost each other.
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import {
  block,
  embeds,
  JAVASCRIPT,
  JAVASCRIPT_SAYS,
  JSON_DAG,
  JSON_SAYS,
  PYTHON,
  PYTHON_SAYS,
  runs,
  says,
  soon,
  useDocs,
} from "./embed-helpers.js";
import { button } from "./helpers.js";

const open = useDocs();
const read = (name) => readFileSync(fromRoot("dist/www/embed", name));
const gzipped = (names) => [...names].reduce((sum, name) => sum + gzipSync(read(name)).length, 0);
const GAP = '<div style="height: 5000px"></div>';
const ours = ({ asked }) => asked.filter((name) => !/^guide|favicon/.test(name));

/** A built script, with all that it imports at once. */
function closure(prefix) {
  const found = new Set(
    readdirSync(fromRoot("dist/www/embed")).filter((name) => name.startsWith(prefix)),
  );
  for (const name of found)
    for (const [, next] of String(read(name)).matchAll(/(?:from|import)"\.\/([\w-]+\.js)"/g))
      found.add(next);
  expect(found.size).toBeGreaterThan(1);
  return found;
}

test("gzipped, a loader is under 10 kB, and the viewer under 75 kB with all its panels", () => {
  expect(gzipped(["embed.js"])).toBeLessThan(10_000);
  expect(gzipped(["embed.classic.js"])).toBeLessThan(10_000);
  const engine = closure("engine-");
  const stage = [...closure("stage-")].filter((name) => !engine.has(name));
  expect(gzipped(new Set([...closure("viewer."), ...stage]))).toBeLessThan(75_000);
});

test("a page view loads the loader alone, and each further part comes when it is needed", async () => {
  const page = await open(
    GAP + block(JAVASCRIPT) + block(PYTHON) + GAP + block(JSON_DAG, "autoplay"),
  );
  const since = () => ours({ asked: page.asked.splice(0) }).join(" ");
  await page.waitForLoadState("networkidle");
  expect(since()).toBe("embed.js");

  // Near, and not yet in sight.
  await page.evaluate(() => scrollTo(0, 5000 - innerHeight - 100));
  await embeds(page).nth(1).waitFor();
  await page.waitForTimeout(500);
  expect(new Set(since().split(" "))).toEqual(closure("viewer."));

  await runs(embeds(page).first(), JAVASCRIPT_SAYS);
  const forRun = since();
  expect(forRun).toContain("dagling.wasm");
  expect(forRun).not.toMatch(/editor|python/);
  await button(embeds(page).first(), "Edit").click();
  await page.locator(".cm-content").waitFor();
  expect(since()).toMatch(/^editor-\w+\.js$/);
  await runs(embeds(page).nth(1), PYTHON_SAYS);
  expect(since()).toContain("python/pyodide.asm.wasm");

  expect(await embeds(page).count()).toBe(2);
  await page.evaluate(() => scrollTo(0, 1e6));
  await says(embeds(page).nth(2), JSON_SAYS);
});

test("twenty embeds download each file once, and leave one Worker at most", async () => {
  const jobs = Array.from({ length: 20 }, (_, index) =>
    index % 10 === 0
      ? [PYTHON, PYTHON_SAYS]
      : index % 2
        ? [JAVASCRIPT, JAVASCRIPT_SAYS]
        : [JSON_DAG, JSON_SAYS],
  );
  const page = await open(
    jobs.map(([code]) => block(code, "autoplay panels=output inputs=a.txt")).join(""),
    {
      files: { "guide/a.txt": "a" },
    },
  );
  page.setDefaultTimeout(120_000);
  for (const [index, [, answer]] of jobs.entries()) {
    const embed = page.locator("dagling-run").nth(index);
    await embed.evaluate((element) => element.scrollIntoView());
    // Until its card replaces the block, the element is empty and lies below that.
    await embed.locator("dagling-card").scrollIntoViewIfNeeded();
    await says(embed, answer);
  }
  // Each frame has an origin of its own, and so a cache of its own, for this one small script.
  const asked = page.asked.filter((name) => name !== "frame.js");
  expect(asked).toEqual([...new Set(asked)]);
  expect(asked).toEqual(
    expect.arrayContaining(["dagling.wasm", "python/python_stdlib.zip", "guide/a.txt"]),
  );
  expect(read("frame.js").length).toBeLessThan(1000);
  await soon(() => page.workers().length).toBeLessThanOrEqual(1);
}, 240_000);

test("an endless loop, a flood of jobs and a crash leave the other embeds working", async () => {
  const looping = 'export default () => { console.log("looping"); for (;;); };';
  const flooding =
    'export default async ({ sparkContext: sc }) => { console.log("flooding"); for (;;) await sc.parallelize([1]).count(); };';
  const crashing =
    'export default () => new Promise(() => setTimeout(() => { throw new Error("boom"); }));';
  const page = await open(
    [looping, crashing, JAVASCRIPT, flooding].map((code) => block(code)).join(""),
  );
  const [loop, crash, sound, flood] = [0, 1, 2, 3].map((index) => embeds(page).nth(index));
  await runs(loop, "looping");
  await button(crash, "Run").click();
  expect(await crash.getByRole("alert").textContent()).toMatch(/Error: boom\s+at job\.js:1/);
  await runs(flood, "flooding");
  await runs(sound, JAVASCRIPT_SAYS);
  for (const embed of [flood, loop]) {
    await button(embed, "Stop").click();
    await says(embed, "You stopped the job.");
  }
  await soon(() => page.workers().length).toBe(0);
});

test.each([
  ["in a frame", {}],
  ["on the site's origin", { "content-security-policy": "script-src 'self' 'wasm-unsafe-eval'" }],
])(
  "a removed embed frees its Worker %s, and the one kept ready; a moved one runs on",
  async (_, headers) => {
    const endless = 'import pyspark\nprint("looping")\nwhile True: pass';
    const page = await open(
      `<section>${block(PYTHON)}</section><dagling-run><pre>${endless}</pre></dagling-run>`,
      { headers },
    );
    await runs(page.locator("section"), PYTHON_SAYS);
    await soon(() => page.workers().length).toBe(1);
    await page.locator("section > pre").evaluate((pre) => pre.remove());
    await soon(() => page.workers().length).toBe(0);
    expect(await page.locator("section > *").count()).toBe(0);

    await runs(page, "looping");
    await page.locator("dagling-run").evaluate((element) => document.body.prepend(element));
    await button(page, "Stop").waitFor();
    expect(page.workers().length).toBe(1);
    await page.locator("dagling-run").evaluate((element) => element.remove());
    await soon(() => page.workers().length).toBe(0);
    expect(await page.locator("iframe").count()).toBe(0);
  },
  120_000,
);
