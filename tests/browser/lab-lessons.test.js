// An instructor's own lesson, as a student meets it.
import { expect, test } from "vitest";
import { button, HOSTILE } from "./helpers.js";
import { outputShows, runToEnd, stored, useLab, write } from "./lab-helpers.js";

const open = useLab();

const SOLUTION = `export default ({ sparkContext: sc }) => {
  console.warn("starting");
  sc.range(0, 9).glom().count().then(console.log);
};`;

const TEXT = `
| Stage | Tasks |
| :-- | --: |
| a &lt; b | 2 |

3. Third <!-- a secret -->

---

![A picture](dot.svg) [Data](n.txt), [skew](#lesson=skew), [bad](javascript:alert(1)) ${HOSTILE}`;

async function openLesson() {
  const lesson = {
    format: "dagling-lesson",
    version: 1,
    title: "Mine",
    language: "javascript",
    options: { containers: 2 },
    checks: [{ name: "Counted", output: ["2"] }],
  };
  const page = await open("logo.svg");
  const files = {
    "lesson.json": () => ({ json: lesson }),
    "lesson.md": () => ({ body: TEXT }),
    "starter.js": () => ({ body: "export default () => {};" }),
    "dot.svg": () => ({ path: "dist/www/logo.svg" }),
  };
  for (const [name, respond] of Object.entries(files))
    await page.route(`**/lessons/mine/${name}`, (route) => route.fulfill(respond()));
  await page.goto(new URL("index.html#lesson=mine", page.url()).href);
  return { page, lesson };
}

test("its Markdown is drawn, with links and images from its folder", async () => {
  const text = (await openLesson()).page.getByRole("region", { name: "Instructions" });
  await text.getByRole("cell", { name: "a < b" }).waitFor();
  await text.getByRole("separator").waitFor();
  expect(await text.locator("ol").getAttribute("start")).toBe("3");
  expect(await text.innerText()).not.toContain("secret");
  const width = () => text.getByRole("img").evaluate((image) => image.naturalWidth);
  await expect.poll(width).toBeGreaterThan(0);
  const links = await text.getByRole("link").evaluateAll((all) => all.map(({ href }) => href));
  expect(links.map((href) => href.replace(/^http:\/\/[^/]+/, ""))).toEqual([
    "/lessons/mine/n.txt",
    "/index.html#lesson=skew",
  ]);
});

test("a pass lasts until an edit, and untouched settings follow the instructor's", async () => {
  const { page, lesson } = await openLesson();
  const verdict = page.getByText("Every check passes.");
  await write(page, SOLUTION);
  await runToEnd(page);
  await verdict.waitFor();
  await write(page, `${SOLUTION} // Changed`);
  await verdict.waitFor({ state: "detached" });
  expect((await stored(page))["dagling / lesson:mine"]).toContain("// Changed");

  lesson.options.containers = 3;
  await page.reload();
  await runToEnd(page);
  await page.getByText('Line 1 of the output is "3"').waitFor();
  expect(await page.getByText("not the lesson's own").count()).toBe(0);
});

test("a sweep of the lesson on losing a machine blames the accumulator, and shows its line", async () => {
  const page = await open("#lesson=losing-a-machine");
  page.setDefaultTimeout(90_000);
  await button(page, "Sweep").click();
  const report = page.getByRole("region", { name: "Sweep" });
  await report.getByText("an accumulator is updated").waitFor();
  expect(await report.locator("pre").first().textContent()).toBe("(4 equal lines)\nbroken 85");
}, 120_000);

test("Stop hands the keyboard's focus to Run", async () => {
  const { page } = await openLesson();
  await write(page, 'export default () => { console.log("looping"); for (;;); };');
  await button(page, "Run").click();
  await outputShows(page, "looping");
  await button(page, "Stop").press("Enter");
  await button(page, "Run").and(page.locator(":focus")).waitFor();
  expect(await button(page, "Stop").isDisabled()).toBe(true);
});
