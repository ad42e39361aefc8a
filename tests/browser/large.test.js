// The page has createSession and view as globals, from own-page.js.
import { expect, test } from "vitest";
import { button, details, shownCounters, statusShows, useSite } from "./helpers.js";

const site = useSite(".");
/** The parts of a large view draw in turn, so each may be some frames behind. */
const PATIENCE = { timeout: 10_000 };
const range = (length) => Array.from({ length }, (_, index) => index);

async function show(vertices, pairs, parallelism = 1) {
  const page = await site("tests/browser/own-page.html");
  const dag = {
    vertices: range(vertices).map((index) => ({ name: `v${index}`, parallelism })),
    edges: pairs.map(([from, to]) => ({ from: `v${from}`, to: `v${to}`, movement: "broadcast" })),
  };
  await page.evaluate(async (json) => {
    view.session = await createSession({ containers: 64 });
    view.session.submitDAG(JSON.parse(json));
  }, JSON.stringify(dag));
  await statusShows(page, "SUCCEEDED");
  await page.locator(".vertex").first().waitFor();
  if (await button(page, "Unfold rounds").count()) {
    await button(page, "Unfold rounds").click();
    await button(page, "Fold rounds").waitFor();
  }
  await page.locator('.viewport[aria-busy="false"]').waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
  return page;
}

const names = (page) => page.locator(".vertex .top button").allTextContents();

test("a chain of 10,000 vertices is drawn in parts, and names the limit", async () => {
  const page = await show(
    10_000,
    range(9999).map((index) => [index, index + 1]),
  );
  expect(await page.locator(".limit").innerText()).toMatch(
    /Vertices 1 to 250 of 10000.*limit is 250 vertices/s,
  );
  await button(page, "Later vertices").click();
  await expect
    .poll(() => names(page), PATIENCE)
    .toEqual(range(250).map((index) => `v${250 + index}`));
});

test("50 stacked diamonds are drawn whole", async () => {
  const diamond = (top) => [
    [top, top + 1],
    [top, top + 2],
    [top + 1, top + 3],
    [top + 2, top + 3],
  ];
  const page = await show(
    151,
    range(50).flatMap((index) => diamond(3 * index)),
  );
  expect(await names(page)).toHaveLength(151);
  expect(await page.locator(".drawing .edge").count()).toBe(200);
});

test("a graph in which every vertex feeds every later one is drawn in parts", async () => {
  const page = await show(
    120,
    range(120).flatMap((to) => range(to).map((from) => [from, to])),
  );
  const drawn = (await names(page)).length;
  expect(drawn).toBeGreaterThan(10);
  expect(await page.locator(".limit").innerText()).toContain(`Vertices 1 to ${drawn} of 120`);
});

test.each([
  [
    "one vertex feeds all of a chain",
    200,
    range(198).flatMap((index) => [
      [index + 1, index + 2],
      [0, index + 2],
    ]),
  ],
  [
    "edges skip ranks at random",
    90,
    range(89).flatMap((index) =>
      [...new Set([index >> 1, (index * 37) % (index + 1)])].map((from) => [from, index + 1]),
    ),
  ],
])(
  "a large graph in which %s is drawn whole, with no line through a box",
  async (_, vertices, pairs) => {
    const page = await show(vertices, pairs);
    expect(await names(page)).toHaveLength(vertices);
    const { lines, overlaps } = await page.locator(".drawing").evaluate((drawing) => {
      const boxes = [...drawing.querySelectorAll(".vertex")].map((box) =>
        box.getBoundingClientRect(),
      );
      const paths = [...drawing.querySelectorAll(".edge")];
      const isInside =
        ({ x, y }) =>
        (box) =>
          x > box.left + 1 && x < box.right - 1 && y > box.top + 1 && y < box.bottom - 1;
      const points = paths.flatMap((path) =>
        Array.from({ length: 20 }, (_, step) =>
          path
            .getPointAtLength(((step + 0.5) / 20) * path.getTotalLength())
            .matrixTransform(path.getScreenCTM()),
        ),
      );
      const centres = boxes.map(({ x, y, width, height }) => ({
        x: x + width / 2,
        y: y + height / 2,
      }));
      const count = (all) =>
        all.reduce((sum, point) => sum + boxes.filter(isInside(point)).length, 0);
      return {
        lines: paths.length,
        overlaps: { lines: count(points), boxes: count(centres) - boxes.length },
      };
    });
    expect(lines).toBe(pairs.length);
    expect(overlaps).toEqual({ lines: 0, boxes: 0 });
  },
);

test("a vertex of 100,000 tasks is a bar, and any of its tasks can be opened", async () => {
  const page = await show(1, [], 100_000);
  expect(await page.getByRole("img", { name: "100000 succeeded" }).count()).toBe(1);
  await button(page, "v0").click();
  await expect.poll(() => page.locator(".task").count(), PATIENCE).toBe(96);
  await page.getByLabel("Task number").fill("99999");
  await button(page, "Open").click();
  await expect
    .poll(() => details(page).textContent(), PATIENCE)
    .toContain("task_1700000000000_0001_1_00_099999");
});

test("a loop of 1,200 jobs plays to its last, and its DAGs are listed in parts", async () => {
  const page = await site("tests/browser/own-page.html");
  await page.evaluate(async () => {
    view.session = await createSession({ retainDAGs: 2000 });
    for (let job = 0; job < 1200; job++) await view.session.sparkContext.range(0, 4).count();
  });
  await statusShows(page, "_1200 SUCCEEDED");
  const picker = page.getByLabel("DAG", { exact: true });
  expect(await picker.locator("option").last().textContent()).toBe(
    "1200 DAGs, listed 50 at a time",
  );
  for (const number of [1150, 1100]) {
    await picker.selectOption({ index: 0 });
    await statusShows(page, `_${number} SUCCEEDED`);
  }
});

test.each([
  ["frames", () => {}],
  ["no frames", () => Object.assign(globalThis, { requestAnimationFrame: () => 0 })],
])(
  "the parts of a large view take turns, and all reach the last seek with %s",
  async (_, prepare) => {
    const page = await show(2, [[0, 1]], 1000);
    await page.locator('.plot[aria-busy="false"]').waitFor();
    await page.evaluate(prepare);
    const { done, share } = await page.evaluate(async () => {
      view.history = await loadHistory(view.session.exportHistory());
      for (const part of [0.9, 0.1, 0.8, 0.4]) {
        view.seek(part * view.history.endMs);
        await new Promise((resolve) => setTimeout(resolve));
      }
      const client = view.history.at(view.playheadMs).getDAGClient(view.dagId);
      const { counters } = client.getDAGStatus(["GET_COUNTERS"]);
      return {
        done: counters.DAGCounter.NUM_SUCCEEDED_TASKS,
        share: view.playheadMs / view.history.endMs,
      };
    });
    expect(done).toBeGreaterThan(0);
    expect(done).toBeLessThan(1000);
    await page.getByRole("img", { name: `${done} succeeded`, exact: true }).waitFor();
    await expect
      .poll(async () => (await shownCounters(page)).DAGCounter?.NUM_SUCCEEDED_TASKS)
      .toBe(done);
    const playheadShare = (plot) => (plot.querySelector(".now").getBBox().x + 4) / plot.clientWidth;
    await expect.poll(() => page.locator(".plot").evaluate(playheadShare)).toBeCloseTo(share, 1);
  },
);
