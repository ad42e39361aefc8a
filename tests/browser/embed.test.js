// What an author can ask of an embed, and what a reader can do with it.
import axe from "axe-core";
import { createSession } from "dagling";
import { expect, test } from "vitest";
import {
  block,
  embeds,
  escaped,
  JAVASCRIPT,
  JAVASCRIPT_SAYS,
  JSON_DAG,
  JSON_SAYS,
  listed,
  outputOf,
  PYTHON,
  PYTHON_SAYS,
  rewrite,
  runs,
  says,
  soon,
  useDocs,
} from "./embed-helpers.js";
import { button, details, HOSTILE, statusShows, vertex } from "./helpers.js";

const open = useDocs();
const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="80"/>';

async function savedRun() {
  const session = await createSession();
  await session.submitDAG(JSON.parse(JSON_DAG)).waitForCompletion();
  const run = session.exportHistory();
  session.close();
  return run;
}

test("marked blocks in Python, JavaScript and JSON run, without their markers; others are left", async () => {
  const plain = "<pre><code># dagling is not asked to run this</code></pre>";
  const page = await open(block(PYTHON) + block(JAVASCRIPT) + plain + block(JSON_DAG));
  await runs(embeds(page).nth(0), PYTHON_SAYS);
  await runs(embeds(page).nth(1), JAVASCRIPT_SAYS);
  await page.getByText("not asked").scrollIntoViewIfNeeded();
  await runs(embeds(page).nth(2), JSON_SAYS);
  expect(await listed(embeds(page).first())).toBe(PYTHON);
  expect(await page.locator("main > pre:visible").allTextContents()).toEqual([
    "# dagling is not asked to run this",
  ]);
});

test("the element takes its job from a <pre>, a file or a property, and follows changes", async () => {
  const page = await open(
    `<dagling-run label="Inline"><pre>\n${escaped(JAVASCRIPT)}\n</pre></dagling-run>
    <dagling-run src="../jobs/count.json"></dagling-run>
    <dagling-run id="set"></dagling-run>
    <script>document.querySelector("#set").code = 'export default () => "set early"';</script>`,
    { files: { "jobs/count.json": `\uFEFF${JSON_DAG.replaceAll("\n", "\r\n")}` } },
  );
  await runs(page.getByRole("group", { name: "Inline" }), JAVASCRIPT_SAYS);
  await runs(page.getByRole("group", { name: "count.json" }), JSON_SAYS);
  const set = page.locator("#set");
  await runs(set, "set early");
  await set.evaluate((element) => {
    element.code = 'export default () => "set late"';
    element.setAttribute("autoplay", "");
    element.scrollIntoView();
  });
  await says(set, "set late");
});

test("a saved run waits behind its picture, and needs the wasm but no Worker", async () => {
  const run = await savedRun();
  const page = await open(
    '<dagling-run history="run.json" picture="run.svg" alt="Two stages"></dagling-run><dagling-run id="set"></dagling-run>',
    { files: { "guide/run.json": JSON.stringify(run), "guide/run.svg": PICTURE } },
  );
  const picture = page.getByRole("img", { name: "Two stages" });
  await soon(() => picture.evaluate(({ naturalWidth }) => naturalWidth)).toBe(200);
  expect(page.asked.filter((name) => /wasm|run\.json/.test(name))).toEqual([]);
  await button(page, "Watch").click();
  await statusShows(embeds(page).first(), "SUCCEEDED");
  await picture.waitFor({ state: "detached" });

  await page
    .locator("#set")
    .evaluate((element, history) => Object.assign(element, { history }), run);
  await button(page.locator("#set"), "Watch").click();
  await statusShows(page.locator("#set"), "SUCCEEDED");
  expect(page.asked.filter((name) => /wasm|worker/.test(name))).toEqual(["dagling.wasm"]);
});

test("panels chooses what shows, and by default the inspector opens with a selection", async () => {
  const kinds = ["", "panels=graph", "panels=code,output", "panels=timeline,inspector"];
  const page = await open(kinds.map((panels) => block(JSON_DAG, `autoplay ${panels}`)).join(""), {
    viewport: { width: 760, height: 3000 },
  });
  const PARTS = [
    ".listing",
    "dagling-graph",
    "dagling-timeline",
    "dagling-inspector",
    "dagling-output",
  ];
  const shown = async (index) => {
    const visible = await Promise.all(
      PARTS.map((part) => embeds(page).nth(index).locator(part).isVisible()),
    );
    return PARTS.filter((_, part) => visible[part])
      .join(" ")
      .replaceAll("dagling-", "");
  };
  for (const index of [0, 1, 3]) await statusShows(embeds(page).nth(index), "SUCCEEDED");
  for (const index of [0, 2]) await says(embeds(page).nth(index), JSON_SAYS);
  expect(await Promise.all([0, 1, 2, 3].map(shown))).toEqual([
    ".listing graph timeline output",
    "graph",
    ".listing output",
    "timeline inspector",
  ]);

  const first = embeds(page).first();
  await button(vertex(first, "Sum"), "Sum").click();
  await details(first).waitFor();
  expect(await first.locator(".marked").textContent()).toContain('"name": "Sum"');
});

test("a reader edits where they click, runs with Ctrl+Enter and resets; readonly allows none of it", async () => {
  const page = await open(block(JAVASCRIPT) + block(JAVASCRIPT, "readonly"), {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const [free, fixed] = [embeds(page).first(), embeds(page).last()];
  await fixed.locator(".listing").click();
  await button(fixed, "Copy").click();
  await button(fixed, "Copied").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(JAVASCRIPT);
  expect(await button(fixed, "Edit").or(fixed.getByRole("textbox")).count()).toBe(0);

  await free.locator(".numeral", { hasText: "4" }).click({ position: { x: 1, y: 5 } });
  await free.locator(".cm-focused").waitFor();
  await page.keyboard.type("10");
  await page.keyboard.press("Control+Enter");
  await says(free, "sum 110");
  await button(free, "Reset").click();
  await runs(free, JAVASCRIPT_SAYS);
});

test("an error marks its line, counted without the marker, and users' text stays text", async () => {
  const job = `export default () => {\n  throw new Error(${JSON.stringify(HOSTILE)});\n};`;
  const page = await open(block(job, `autoplay label=${JSON.stringify(HOSTILE)}`));
  const alert = await page.getByRole("alert").textContent();
  expect(alert).toContain(HOSTILE);
  expect(alert).toContain("job.js:2");
  expect(await page.locator(".mistake").textContent()).toContain("throw new Error");
  expect(await page.locator(".title").textContent()).toBe(HOSTILE);
  expect(await page.evaluate(() => globalThis.injected)).toBeUndefined();
});

test("a task's error shows the job's own frames, and none of dagling's", async () => {
  const job =
    "export default ({ sparkContext: sc }) =>\n  sc.range(0, 2).map((n) => n.a.b).collect();";
  const alert = await (await open(block(job, "autoplay"))).getByRole("alert").textContent();
  expect(alert.match(/^ +at .*/gm)).toEqual([expect.stringContaining("job.js:2")]);
});

test("faults and options reach the session, and inputs come from the site's folder of files", async () => {
  const job = `export default async (session, text) => {
  const lines = await session.sparkContext.textFile("a.txt", 2).count();
  console.log(session.getConfig().containers, "containers,", lines, "lines,", text);
};`;
  const options = `autoplay options={"containers": 3} inputs=a.txt,more/b.txt faults=[{"kind": "fail-attempt", "vertex": "Stage 0", "task": 1}]`;
  const page = await open(block(job, options), {
    head: '<script type="module" src="../dagling/embed.js" data-files="../data"></script>',
    files: { "data/a.txt": "x\ny\nz\n", "data/more/b.txt": "the last" },
  });
  await says(page, "3 containers, 3 lines, the last");
  await page.getByText("1 failed attempt").first().waitFor();
});

test("a glob reads each input once, though the last is also input.txt", async () => {
  const job = `export default async ({ sparkContext: sc }) =>
  console.log("read", (await sc.textFile("*.txt,input.txt").collect()).join(""), "only");`;
  const files = { "guide/a.txt": "a", "guide/b.txt": "b" };
  await says(await open(block(job, "autoplay inputs=a.txt,b.txt"), { files }), "read abb only");
});

test("lines printed before a hang outlast Stop, and an edit marks them out of date", async () => {
  const job =
    'export default () => { for (let n = 1; n <= 900; n++) console.log("line", n); for (;;); };';
  const page = await open(block(job));
  await runs(page, "line 900");
  await button(page, "Stop").click();
  await says(page, "You stopped the job");
  await rewrite(embeds(page), "// edited");
  await page.getByText("Out of date: the code changed.").waitFor();
  await says(page, "line 900");
});

test("the files that a job saves are shown with its output", async () => {
  const job =
    'export default ({ sparkContext: sc }) => sc.parallelize(["kept"], 1).saveAsTextFile("out");';
  const page = await open(block(job, "autoplay"));
  await page.getByText("out/part-00000").click();
  await page.locator("dagling-saved").getByText("kept").waitFor();
});

test("in a breakable embed, a reader kills a container and takes that back", async () => {
  const page = await open(block(JSON_DAG, "autoplay breakable") + block(JSON_DAG, "autoplay"), {
    viewport: { width: 760, height: 2000 },
  });
  const [breakable, calm] = [embeds(page).first(), embeds(page).last()];
  for (const embed of [breakable, calm]) {
    await says(embed, JSON_SAYS);
    await embed.locator("dagling-view").evaluate((view) => view.seek(550));
  }
  const kill = (embed) => embed.getByRole("button", { name: /^Kill container 0/ });
  await kill(breakable).click();
  expect(await kill(calm).count()).toBe(0);
  await breakable.getByText("Container 0 killed at").waitFor();
  const killed = () =>
    breakable
      .locator("dagling-view")
      .evaluate(
        ({ history }) =>
          history.getContainerEvents().filter(({ change }) => change === "killed").length,
      );
  await soon(killed).toBe(1);
  await says(breakable, JSON_SAYS);
  await button(breakable, "Take back change 1").click();
  await soon(killed).toBe(0);
});

test("a run plays back, unless the reader has asked for reduced motion", async () => {
  const positions = async (reducedMotion) => {
    const page = await open(
      `${block(JSON_DAG, "autoplay")}<script>
        const seen = new Set(), send = EventTarget.prototype.dispatchEvent;
        EventTarget.prototype.dispatchEvent = function (event) {
          if (event.type === "dagling-change" && event.detail.status && !event.detail.atEnd) seen.add(event.detail.playheadMs);
          return send.call(this, event);
        };
      </script>`,
      { reducedMotion },
    );
    await says(page, JSON_SAYS);
    return page.evaluate("[...seen].filter((ms) => ms > 0).length");
  };
  expect(await positions("no-preference")).toBeGreaterThan(0);
  expect(await positions("reduce")).toBe(0);
});

test.each([
  ["light", 760],
  ["dark", 360],
])(
  "axe finds nothing in the %s theme at %i pixels, and the page fits",
  async (colorScheme, width) => {
    const failing = "export default () => nothing;";
    const page = await open(
      `<meta name="color-scheme" content="light dark"><h2>Jobs</h2><h3>These</h3>` +
        block(JAVASCRIPT, "autoplay breakable") +
        block(JSON_DAG, "autoplay readonly") +
        block(failing, "autoplay") +
        block(PYTHON, "picture=run.svg") +
        "<h4>Next</h4>",
      { colorScheme, viewport: { width, height: 5000 }, files: { "guide/run.svg": PICTURE } },
    );
    await says(embeds(page).nth(0), JAVASCRIPT_SAYS);
    await says(embeds(page).nth(1), JSON_SAYS);
    await page.getByRole("alert").waitFor();
    await rewrite(embeds(page).nth(3), PYTHON);
    await page.evaluate(axe.source);
    const check = async () => {
      const { violations } = await page.evaluate(() => window.axe.run({ iframes: false }));
      expect(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      ).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    };
    await check();
    expect(await outputOf(page).count()).toBe(2);
    await button(vertex(embeds(page).nth(1), "Sum"), "Sum").click();
    await details(page).waitFor();
    await check();
  },
);
