// What must be in sight, and whole, on a phone and in a small window.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button, details, vertex } from "./helpers.js";
import { choose, editor, output, runToEnd, seek, useLab, write } from "./lab-helpers.js";

const open = useLab();
/** What a browser leaves of a screen of 1366 by 768. */
const CHROMEBOOK = { viewport: { width: 1366, height: 625 } };
const PHONE = { viewport: { width: 360, height: 640 } };

/** How much of an element is neither scrolled away nor clipped, from 0 to 1. */
const shareInSight = (locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) =>
        new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio)).observe(element),
      ),
  );
const expectInSight = (locator) => expect.poll(() => shareInSight(locator)).toBeGreaterThan(0.98);

test("on a phone, a sweep's report and a refused file's reason come into sight", async () => {
  const page = await open("#lesson=sharing-containers", PHONE);
  await editor(page).waitFor();
  await button(page, "Sweep").click();
  await expectInSight(page.getByRole("region", { name: "Sweep" }));
  await choose(page, "Open", "job.py", "print(1)");
  await expectInSight(page.getByRole("alert"));
});

test.each([
  ["an example", ""],
  ["a lesson", "#lesson=sharing-containers"],
])("at 390 by 844, the playback buttons stay in one position as %s plays", async (_, path) => {
  const page = await open(path, { viewport: { width: 390, height: 844 } });
  await editor(page).waitFor();
  await runToEnd(page);
  const getPosition = () =>
    button(page, "Step back").evaluate((step) => [step.getBoundingClientRect().top, scrollY]);
  await button(page, "Download the output").waitFor();
  const expected = await getPosition();
  await seek(page, 0);
  await button(page, "Download the output").waitFor({ state: "detached" });
  expect(await getPosition()).toEqual(expected);
});

test("on a phone, Run shows a lesson's failing checks with the graph", async () => {
  const page = await open("#lesson=sharing-containers", { viewport: { width: 390, height: 844 } });
  await editor(page).waitFor();
  await runToEnd(page);
  const checks = page.getByRole("region", { name: "Checks" });
  await checks.locator(".failed").first().waitFor();
  await expectInSight(checks);
  await expectInSight(button(page, "Replay"));
});

test("the timeline has a bar for each of the six DAGs that a lesson runs at once", async () => {
  const page = await open("#lesson=sharing-containers");
  await write(page, readFileSync("answers/sharing-containers/solution.js", "utf8"));
  await runToEnd(page);
  for (const name of ["1. mon", "6. sat"])
    await expectInSight(page.locator("dagling-timeline").getByText(name));
});

test("a graph too large for its window opens on the first stage that runs", async () => {
  const page = await open("#lesson=caching-in-pagerank", CHROMEBOOK);
  page.setDefaultTimeout(90_000);
  await runToEnd(page);
  // The stage of the first of the five iterations also groups the links, so it is not in the fold.
  await expect.poll(() => page.locator(".round span").textContent()).toBe("round 5 of 5");
  await button(page, "Unfold rounds").click();
  await expectInSight(vertex(page, "Stage 0"));

  const starter = readFileSync("www/public/lessons/caching-in-pagerank/starter.py", "utf8");
  await write(page, `${starter}ranks.count()`);
  await runToEnd(page);
  await vertex(page, "Stage 0").getByText("skipped").waitFor();
  await expectInSight(vertex(page, "Stage 7"));
}, 120_000);

test("the lesson on skew shows the hot task's column of the shuffle, and all its output", async () => {
  const page = await open("#lesson=skew", CHROMEBOOK);
  page.setDefaultTimeout(90_000);
  await runToEnd(page);
  await expectInSight(output(page).locator("pre"));
  await button(vertex(page, "Stage 1"), "Stage 1").click();
  const shuffle = details(page).getByRole("region", { name: "Shuffle from Stage 0" });
  await shuffle.getByRole("heading").evaluate((heading) => heading.scrollIntoView());
  await expectInSight(shuffle.getByRole("columnheader", { name: "to 7" }));
}, 120_000);

test.each([360, 1024])("at %i px, the editor's header has the file's whole name", async (width) => {
  const page = await open("#lesson=sharing-containers", { viewport: { width, height: 640 } });
  const name = page.getByRole("heading", { name: "job.js" });
  const cutOff = () => name.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth);
  await write(page, "// Mine");
  expect(await cutOff()).toBe(0);
  await button(page, "Reset").click();
  await button(page, "Undo reset").waitFor();
  expect(await cutOff()).toBe(0);
});
