// The page has view, show and record as globals, from own-page.js.
import axe from "axe-core";
import { expect, test } from "vitest";
import { button, details, HOSTILE, statusShows, useSite } from "./helpers.js";

const site = useSite(".");
const COSTS = { containerLaunchMs: 100, taskMs: 0, recordMs: 0 };
const TROUBLE = {
  costs: COSTS,
  speculation: true,
  dagPriority: "concurrent",
  faults: [
    { kind: "fail-attempt", dag: 1, vertex: "extract", task: 1 },
    { kind: "slow-attempt", dag: 1, vertex: "extract", task: 4, ms: 3000 },
    { kind: "kill-container", container: 2, at: { ms: 1000 } },
  ],
};

/** Shows the first DAG of one of the jobs in view-jobs.js, at its end or at `ms`. */
async function open(job, options = {}, ms = Number.POSITIVE_INFINITY, browser = {}) {
  const page = await site("tests/browser/own-page.html", browser);
  await page.evaluate(
    async ([job, options, ms]) => {
      await show(job, options);
      view.seek(ms);
      view.dagId = view.history.at().listDAGs().dags.at(-1).id;
    },
    [job, options, ms],
  );
  await page.locator('.plot[aria-busy="false"]').waitFor();
  return page;
}

const part = (page, name) => details(page).getByRole("region", { name, exact: true });
const names = (page) => page.locator(".vertex .top button").allTextContents();
const cells = (table) =>
  table
    .locator("tr")
    .evaluateAll((rows) =>
      rows.map(({ cells }) => [...cells].map(({ textContent }) => textContent.trim())),
    );
const seek = (page, ms) => page.evaluate((ms) => view.seek(ms), ms);

/** Presses a break button, and pauses the branch where it parts. */
async function act(page, scope, name) {
  const before = await page.evaluate(() => acts.length);
  await button(scope, name).click();
  await page.waitForFunction((before) => acts.length > before, before);
  return page.evaluate(() => {
    view.seek(globalThis.resumedAtMs ?? view.playheadMs);
    return acts.at(-1);
  });
}

/** What the timeline says of each attempt, lane by lane, by way of the arrow keys. */
function walkTimeline(page) {
  return page.locator("dagling-timeline").evaluate(async (timeline) => {
    const plot = timeline.shadowRoot.querySelector(".plot");
    const spoken = () => timeline.shadowRoot.querySelector("[aria-live]").textContent;
    const moves = async (key) => {
      const before = spoken();
      plot.dispatchEvent(new KeyboardEvent("keydown", { key }));
      await new Promise((resolve) => setTimeout(resolve));
      return spoken() !== before;
    };
    const seen = new Set();
    await moves("ArrowUp");
    while (await moves("ArrowUp"));
    do {
      while (await moves("ArrowLeft"));
      do seen.add(spoken());
      while (await moves("ArrowRight"));
    } while (await moves("ArrowDown"));
    return [...seen];
  });
}

test("a loop is folded to the round that runs, and any round can be reached", async () => {
  const page = await open("pageRank");
  expect(await names(page)).toEqual(["Stage 0", "Stage 1", "Stage 10", "Stage 11"]);
  const startMs = await page.evaluate(
    () => view.history.at().getDAGClient(view.dagId).getTask("Stage 5", 0).attempts[0].startMs,
  );
  await seek(page, startMs);
  expect(await page.locator(".round").innerText()).toBe("round 5 of 10");
  await button(page, "Earlier round").click();
  expect(await names(page)).toContain("Stage 4");
  expect(await details(page).getByRole("heading", { level: 2 }).innerText()).toBe("Stage 4");
  await button(page, "Unfold rounds").click();
  expect(await names(page)).toHaveLength(12);

  const viewport = page.getByRole("group", { name: "Graph", exact: true });
  const extent = () =>
    viewport.evaluate((box) => [box.scrollWidth - box.clientWidth, box.scrollLeft]);
  await viewport.press("0");
  expect(await extent()).toEqual([0, 0]);
  await viewport.hover({ position: { x: 900, y: 20 } });
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -200);
  await page.keyboard.up("Control");
  // At twice the size, the point under the pointer has stayed there.
  await expect.poll(async () => Math.round((await extent())[1] / 10)).toBe(90);
  await page.mouse.down();
  await page.mouse.move(1000, 80, { steps: 2 });
  await page.mouse.up();
  await expect.poll(async () => Math.round((await extent())[1] / 10)).toBe(81);
});

test("a folded loop points to the hidden rounds that had retries", async () => {
  const faults = ["Stage 3", "Stage 6"].map((vertex) => ({
    kind: "fail-attempt",
    vertex,
    task: 1,
  }));
  const page = await open("pageRank", { faults });
  expect(await page.locator(".round").innerText()).toBe("round 10 of 10");
  for (const round of [3, 6, 3]) {
    await button(page, `Round ${round} has a task with several attempts`).click();
    expect(await page.locator(".round").innerText()).toBe(`round ${round} of 10`);
    await button(page.locator(".folded"), "Task 1: succeeded, several attempts").waitFor();
  }
});

test("every failed task can be opened, however many there are", async () => {
  const faults = [0, 1, 2, 3, 4, 5].map((task) => ({
    kind: "fail-attempt",
    dag: 1,
    vertex: "extract",
    task,
  }));
  const page = await open("concurrent", { faults });
  const failedTasks = part(page, "Failed or repeated tasks");
  expect(await failedTasks.getByRole("button").count()).toBe(5);
  await failedTasks.getByText("and 1 more").click();
  await button(failedTasks, "Task 5 of extract").click();
  await details(page).getByRole("group", { name: "Attempt 1" }).waitFor();
});

test("the timeline says so when it omits the bars of concurrent DAGs", async () => {
  const page = await site("tests/browser/own-page.html");
  await page.evaluate(() => {
    const dag = { vertices: [{ name: "A", parallelism: 1 }] };
    const runAll = (session) =>
      Promise.all(Array.from({ length: 8 }, () => session.submitDAG(dag).waitForCompletion()));
    return show(runAll, { maxConcurrentDAGs: 8 });
  });
  await page.getByText("Bars for 6 of 8 concurrent DAGs").waitFor();
});

test("the timeline has every attempt of concurrent DAGs, as the engine had it at that moment", async () => {
  const page = await open("concurrent", TROUBLE);
  // The output of container 2 is lost at 1000, long after its attempts ended.
  for (const ms of [600, 999, 1000, 99_000]) {
    await seek(page, ms);
    const expected = await page.evaluate(() => {
      const then = view.history.at(view.playheadMs);
      return then.listDAGs().dags.flatMap(({ id }) =>
        ["extract", "load"].flatMap((vertex) =>
          then
            .getDAGClient(id)
            .getTasks(vertex)
            .flatMap(({ index, attempts }) =>
              attempts.flatMap(({ state, container, startMs }, attempt) =>
                startMs === null
                  ? []
                  : `Job ${id.at(-1)}, ${vertex}, task ${index}, attempt ${attempt}: ${state.toLowerCase()}, container ${container}`,
              ),
            ),
        ),
      );
    });
    const shown = (await walkTimeline(page)).map((text) => /^.*?, container \d+/.exec(text)[0]);
    expect(shown.toSorted()).toEqual(expected.toSorted());
  }
  const legend = await page.locator("dagling-timeline .legend").innerText();
  expect(legend).toMatch(/failed.*killed.*ran again.*speculative copy.*container killed/s);
});

test("the critical path goes through a retry and a straggler, and a click opens the task", async () => {
  const faults = [
    { kind: "fail-attempt", vertex: "A", task: 0 },
    { kind: "slow-attempt", vertex: "B", task: 1, ms: 500 },
  ];
  const page = await site("tests/browser/own-page.html");
  await page.evaluate(
    (options) => show((session) => session.submitDAG(pair("p")).waitForCompletion(), options),
    { faults, costs: { ...COSTS, taskMs: 100 } },
  );
  await page.locator('.plot[aria-busy="false"]').waitFor();
  const critical = (await walkTimeline(page)).filter((text) => text.includes("critical path"));
  expect(critical.map((text) => text.split(":")[0]).toSorted()).toEqual([
    "Job 1, A, task 0, attempt 0",
    "Job 1, A, task 0, attempt 1",
    "Job 1, B, task 1, attempt 0",
  ]);
  await page.locator(".plot text", { hasText: "A · 0 again" }).click();
  expect(await part(page, "Why it ran again").innerText()).toMatch(/Attempt 0 failed.*injected/s);
  const { width } = await page.locator(".plot").boundingBox();
  await page.locator(".plot").click({ position: { x: width / 2, y: 5 } });
  expect(await page.evaluate(() => view.playheadMs)).toBeCloseTo(455, -1);
});

test("skew, the shuffle and the records are shown, and go back with the playhead", async () => {
  const page = await open("skew");
  await button(page.locator("dagling-graph"), "Stage 1").click();
  const chart = part(page, "By task");
  expect(await chart.locator(".measure b").allTextContents()).toEqual(["700", "100", "100", "100"]);
  expect(await chart.locator(".verdict").innerText()).toMatch(/^Skewed\. Task 0 .*7\.0 times/);
  const shuffle = part(page, "Shuffle from Stage 0");
  expect((await cells(shuffle)).slice(1)).toEqual(
    [0, 1, 2, 3, 4].map((task) => [`from ${task}`, "140", "20", "20", "20"]),
  );
  await chart.getByLabel("Counter to chart").selectOption("OUTPUT_RECORDS");
  expect(await chart.locator(".verdict").innerText()).toBe("Every task has 1.");

  await seek(page, 750);
  expect(await chart.locator(".measure b").allTextContents()).toEqual(["–", "1", "1", "1"]);
  expect((await cells(shuffle))[1]).toEqual(["from 0", "–", "20", "20", "20"]);
  await chart.locator(".measure").nth(2).click();
  expect(await part(page, "First records in").locator("p").first().innerText()).toBe(
    '[2, "row 8"]',
  );
  expect(await part(page, "First records out").locator("p").allTextContents()).toEqual([
    "[2, 100]",
  ]);
  await seek(page, 0);
  expect(await part(page, "First records in").count()).toBe(0);
});

test("selectLine finds a line's stage in any job, and the stage says why it ends or was skipped", async () => {
  const page = await open("skew");
  const [map, count] = await page.evaluate(() => {
    const stages = view.history
      .at()
      .getDAGClient(view.history.at().listDAGs().dags[0].id)
      .getStages();
    return stages.map(({ operators }) => operators.at(-1).line);
  });
  expect(await page.evaluate((line) => view.selectLine(line), map)).toBe(true);
  expect(await part(page, "Why the stage ends here").innerText()).toContain("groupByKey");
  expect(await page.evaluate(() => view.selectLine(9999))).toBe(false);
  await page.evaluate((line) => view.selectLine(line), count);
  await statusShows(page, "_2 SUCCEEDED");
  await page.locator('.vertex[data-state="SKIPPED"] .top button').click();
  expect(await part(page, "Why it was skipped").innerText()).toMatch(/shuffle/);
});

test("each break button gives a fault that strikes after the playhead, and the selection stays", async () => {
  const page = await open("concurrent", { costs: COSTS }, 300);
  const attempts = (task) =>
    page.evaluate(
      (task) => view.history.at().getDAGClient(view.dagId).getTask("extract", task).attempts,
      task,
    );
  const at = { ms: 300.001 };
  await page.locator(".vertex .task").first().click();
  expect(await act(page, page, "Fail this task")).toEqual({
    fault: { kind: "fail-attempt", dag: 1, vertex: "extract", task: 0, attempts: [0] },
  });
  expect(await page.evaluate(() => resumedAtMs)).toBe(300);
  expect(await details(page).innerText()).toMatch(/^Task 0\s+RUNNING/);
  expect(await attempts(0)).toMatchObject([{ state: "FAILED", endMs: 500 }, {}]);

  await page.locator(".vertex .task").nth(1).click();
  const { fault } = await act(
    page,
    page,
    await page.getByRole("button", { name: "Slow it by" }).innerText(),
  );
  expect(await attempts(1)).toMatchObject([{ endMs: 500 + fault.ms }]);

  const [{ container }] = await attempts(2);
  expect(await act(page, page, `Kill container ${container}`)).toEqual({
    fault: { kind: "kill-container", container, at },
  });
  // The button goes with its container, and the keyboard's place is kept.
  await seek(page, at.ms);
  expect(await page.locator("dagling-timeline :focus").count()).toBe(1);
  expect((await attempts(2))[0]).toMatchObject({ cause: "NODE_FAILED", endMs: at.ms });

  await seek(page, 400);
  await act(page, page, "Restart the master");
  await seek(page, 401);
  await page.getByText("The master is down").waitFor();

  await page.evaluate(
    () => Object.assign(view, { interactive: false, compact: true }) && undefined,
  );
  expect(await page.locator('[data-icon="bolt"]:not(.badge *), dagling-inspector').count()).toBe(0);
});

test("the job list shows SLA state at the playhead, and suspends, resumes and reruns", async () => {
  const page = await open("concurrent", { costs: COSTS }, 300);
  await button(page, "Jobs").click();
  const jobs = page.locator("dagling-jobs");
  const nightly = jobs.getByRole("row", { name: "nightly" });
  expect(await nightly.innerText()).toMatch(/RUNNING.*0\/8.*no events/s);
  expect(await act(page, nightly, "Suspend")).toEqual({
    fault: { kind: "suspend-dag", dag: 1, at: { ms: 300.001 } },
  });
  await seek(page, 2000);
  expect(await nightly.innerText()).toMatch(/SUSPENDED.*4\/8.*late end/s);
  await act(page, nightly, "Resume");
  await seek(page, 3000);
  expect(await jobs.getByRole("table").innerText()).toMatch(
    /hourly\s+SUCCEEDED.*ended in time.*nightly\s+SUCCEEDED/s,
  );
  expect(await act(page, nightly, "Rerun")).toEqual({ rerun: { dag: 1, options: {} } });
});

test("the timeline keeps the runs before a rerun, and has kept attempts once", async () => {
  const page = await site("tests/browser/own-page.html");
  await page.evaluate(() =>
    show(async (session) => {
      const client = session.submitDAG(pair("twice"));
      await client.waitForCompletion();
      client.rerun({ skip: ["A"] });
      await client.waitForCompletion();
    }),
  );
  await page.locator('.plot[aria-busy="false"]').waitFor();
  const vertices = (await walkTimeline(page)).map((text) => text.split(", ")[1]);
  expect(vertices.toSorted().join("")).toBe("AABBBB");
});

test("records and names stay text in every panel", async () => {
  const page = await site("tests/browser/own-page.html", {
    viewport: { width: 2400, height: 900 },
  });
  await page.evaluate(
    (name) =>
      show(
        (session) =>
          session
            .submitDAG({
              name,
              vertices: [
                {
                  name: name.slice(0, 30),
                  parallelism: 2,
                  source: [name, name],
                  processor: (ctx) => void [...ctx.source],
                },
              ],
            })
            .waitForCompletion(),
        { costs: { containerLaunchMs: 0 } },
      ),
    HOSTILE,
  );
  await page.locator(".vertex .task").first().click();
  expect(await part(page, "First records in").innerText()).toContain(HOSTILE);
  await page.locator(".plot text", { hasText: `${HOSTILE.slice(0, 30)} · 0` }).waitFor();
  await button(page, "Jobs").click();
  expect(await page.locator("dagling-jobs").locator("tbody th").textContent()).toContain(HOSTILE);
  expect(await page.locator("dagling-view").locator("img, script").count()).toBe(0);
  expect(await page.evaluate(() => globalThis.injected)).toBeUndefined();
});

test.each([
  ["light", 1366],
  ["dark", 360],
])("every panel passes axe in the %s theme, and fits %d pixels", async (scheme, width) => {
  const page = await open("concurrent", TROUBLE, 1400, { viewport: { width, height: 768 } });
  await page.evaluate(
    (scheme) => document.documentElement.style.setProperty("color-scheme", scheme),
    scheme,
  );
  await page.evaluate(axe.source);
  const check = async () => {
    const { violations } = await page.evaluate(() => globalThis.axe.run(view));
    expect(violations.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary])).toEqual(
      [],
    );
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  };
  await check();
  await page.locator(".vertex .task").nth(1).click();
  await button(page, "Jobs").click();
  await check();
  await page.evaluate(() => show("pageRank"));
  await page.locator(".vertex.folded .top button").click();
  await part(page, "By task").waitFor();
  await check();
});
