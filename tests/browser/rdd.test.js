import { expect, test } from "vitest";
import {
  button,
  details,
  downloadedRows,
  plainCount,
  run,
  statusShows,
  useSite,
  vertex,
} from "./helpers.js";

const open = useSite("dist/www");

const texts = async (locator) =>
  (await locator.allTextContents()).map((text) => text.trim().replace(/\s+/g, " "));
const operators = (page, stage) => texts(vertex(page, stage).getByRole("listitem"));

test("reduceByKey and groupByKey give the same counts, from very different shuffles", async () => {
  const text = Array.from({ length: 400 }, () => "to be or not to be").join("\n");
  const page = await open();
  await page
    .getByLabel("Text file")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from(text) });
  await run(page, "reduceByKey beside groupByKey");
  const expected = [...plainCount(text)].map(([word, count]) => [word, count, count]);
  expect((await downloadedRows(page)).toSorted()).toEqual(expected.toSorted());
  expect(await texts(page.locator("dagling-graph .label"))).toEqual([
    "16 records reduceByKey",
    "2400 records groupByKey",
  ]);
  expect(await operators(page, "Stage 0")).toEqual(["parallelize :4", "flatMap :5", "map :6"]);

  await button(vertex(page, "Stage 0"), "Stage 0").click();
  expect(
    await details(page).getByRole("region", { name: "Why the stage ends here" }).textContent(),
  ).toContain("reduceByKey at reduce-and-group.js:9 needs records from every partition");
  const marked = await texts(page.locator("dagling-source .marked"));
  expect(marked.map((line) => /\w+/.exec(line)[0])).toEqual(["parallelize", "flatMap", "map"]);
});

test("PageRank equals a plain loop, and later rounds take the links from the cache", async () => {
  let ranks = new Array(2000).fill(1);
  for (let round = 0; round < 3; round++) {
    const sums = ranks.map(() => 0);
    for (const [page, rank] of ranks.entries())
      for (const to of [(page + 1) % 2000, Math.floor(page / 10), Math.floor(page / 100)])
        sums[to] += rank / 3;
    ranks = sums.map((sum) => 0.15 + 0.85 * sum);
  }
  const best = [...ranks.entries()].sort((a, b) => b[1] - a[1]).slice(0, 20);

  const page = await open();
  await run(page, "PageRank");
  expect(Object.fromEntries(await downloadedRows(page))).toEqual(
    Object.fromEntries(best.map(([page, rank]) => [`page ${page}`, Number(rank.toFixed(2))])),
  );
  expect(await operators(page, "Stage 2")).toContain("groupByKey cached");
  expect(await texts(page.locator(".label.unread"))).toEqual([
    "not read groupByKey",
    "not read groupByKey",
  ]);
});

test("a skipped stage is marked and explained, and the second job can be killed as it starts", async () => {
  const page = await open();
  await run(page, "A skipped stage");
  await statusShows(page, "_2 SUCCEEDED");
  expect(await vertex(page, "Stage 0").locator(".state").innerText()).toBe("skipped");
  await button(vertex(page, "Stage 0"), "Stage 0").click();
  expect(await page.getByRole("region", { name: "Why it was skipped" }).textContent()).toContain(
    "An earlier job wrote its shuffle output",
  );

  await page.getByLabel("Modelled time").fill("0");
  await statusShows(page, "_1 RUNNING");
  await page.getByLabel("DAG", { exact: true }).selectOption({ index: 1 });
  await statusShows(page, "_2 RUNNING");
  await button(page, "Kill").click();
  await statusShows(page, "_2 KILLED");
  await page.getByLabel("DAG", { exact: true }).selectOption({ index: 0 });
  await statusShows(page, "_1 SUCCEEDED");
});
