// The sandbox, and the scenarios of a task that never yields, a Worker that dies and a hidden tab.
import { readFileSync } from "node:fs";
import { createSession } from "dagling";
import { expect, onTestFinished, test } from "vitest";
import { serveFolder } from "../support/browser.js";
import { button, details, downloadedRows, statusShows } from "./helpers.js";
import {
  alertText,
  arrived,
  code,
  jobWith,
  outputShows,
  runToEnd,
  saved,
  seek,
  setOption,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();

test("a job has an opaque origin, with no storage, no cache and no way to this site's server", async () => {
  const page = await arrived(await open());
  await write(
    page,
    `const tried = async (use) => { try { await use(); return "allowed"; } catch { return "refused"; } };
export default async () => ({
  origin: self.origin,
  storage: await tried(() => localStorage.length),
  database: await tried(() => indexedDB.open("x")),
  cache: await tried(() => caches.keys()),
  server: await tried(() => fetch("${page.url()}logo.svg", { mode: "no-cors" })),
  });`,
  );
  await runToEnd(page);
  expect(Object.fromEntries(await downloadedRows(page))).toEqual({
    origin: "null",
    storage: "refused",
    database: "refused",
    cache: "refused",
    server: "refused",
  });
});

test("18: Stop ends an endless loop's Worker and keeps the text, and Kill ends its DAG", async () => {
  const page = await arrived(await open());
  const endless = jobWith('() => { for (;;) console.log("again"); }');
  await write(page, endless);
  const started = page.waitForEvent("worker");
  await button(page, "Run").click();
  const ended = (await started).waitForEvent("close");
  await outputShows(page, "again");
  await button(page, "Stop").click();
  await ended;
  await outputShows(page, "You stopped the job");

  await page.reload();
  await expect.poll(() => code(page)).toBe(endless);
  await button(page, "Run").click();
  await outputShows(page, "again");
  await seek(page, 0);
  await button(page, "Kill").click();
  await statusShows(page, "KILLED");
  await expect.poll(() => page.locator("iframe").count()).toBe(0);
});

test("18: a promise that never settles can be killed, or times out", async () => {
  const page = await arrived(await open());
  await write(page, jobWith("() => new Promise(() => {})"));
  await button(page, "Run").click();
  await button(page, "Kill").click();
  await statusShows(page, "KILLED");
  await setOption(page, "Attempt timeout", "100");
  await runToEnd(page);
  await statusShows(page, "FAILED");
  expect(await details(page).textContent()).toMatch(/timed out/i);
});

test("18: a built-in task of a million records can be killed", async () => {
  const page = await arrived(await open());
  await write(page, jobWith('{ builtin: "tokenize" }, source: { text: "a\\n".repeat(1e6) }'));
  await page.getByLabel("Speed").selectOption("0.25");
  await button(page, "Run").click();
  await button(page, "Kill").click();
  await statusShows(page, "KILLED");
  await outputShows(page, "KILLED");
});

const wasm = () => readFileSync("dist/www/embed/dagling.wasm");

test("19: a wasm that is cut short gets a message, and a retry works even with the wrong type", async () => {
  const page = await open();
  let body = wasm().subarray(0, 5000);
  await page.route(/\.wasm$/, (route) => route.fulfill({ contentType: "text/plain", body }));
  await page.reload();
  expect(await alertText(page)).toContain("could not load its wasm module");
  body = wasm();
  await runToEnd(page);
  await statusShows(page, "SUCCEEDED");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("19: a Worker's script may come from a second port, once that port allows it", async () => {
  const closed = await serveFolder("dist/www");
  const sharing = await serveFolder("dist/www", {
    headers: { "access-control-allow-origin": "*" },
  });
  onTestFinished(() => Promise.all([closed.close(), sharing.close()]));
  const page = await open();
  let second = closed;
  const script = new URL("assets/", page.url()).href;
  await page.route(
    ({ href }) => href.startsWith(`${script}javascript-worker`),
    (route) => {
      const location = route.request().url().replace(script, `${second.url}assets/`);
      return route.fulfill({ status: 302, headers: { location } });
    },
  );
  await page.reload();
  expect(await alertText(page)).toContain("its Worker did not load");
  second = sharing;
  await runToEnd(page);
  await statusShows(page, "SUCCEEDED");
});

test("20: with no frames, slow timers and a clock that jumps, the history is the same as Node's", async () => {
  const job = `async (session, jump = () => {}) => {
    const client = session.submitDAG({ name: "hidden", sla: { shouldEndMs: 60000 }, vertices: [{ name: "Flaky", parallelism: 4,
      async processor(ctx) {
        jump(ctx.taskIndex % 2 ? -3600e3 : 3600e3);
        await ctx.sleep(1000);
        if (ctx.attempt === 0) throw "once";
      } }] });
    console.log((await client.waitForCompletion()).state);
  }`;
  const session = await createSession({ attemptTimeoutMs: 5000, sampleRecords: 5 });
  await (
    await import(
      `data:text/javascript,${encodeURIComponent(`const console = { log() {} }; export default ${job}`)}`
    )
  ).default(session);
  const expected = JSON.parse(JSON.stringify(session.exportHistory()));
  session.close();

  const page = await arrived(await open());
  await setOption(
    page,
    "Other session options",
    '{ "attemptTimeoutMs": 5000, "sampleRecords": 5 }',
  );
  await write(
    page,
    `const [now, timer] = [Date.now, setTimeout];
let skew = 0;
Date.now = () => now() + skew;
self.setTimeout = (task) => timer(task, 60000);
export default (session) => (${job})(session, (ms) => { skew = ms; });`,
  );
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await button(page, "Run").dispatchEvent("click");
  // With no frames nothing need be drawn, so this asks what the view has been given.
  const arrivedDags = () =>
    page
      .locator("dagling-view")
      .evaluate(({ history }) => history?.at(history.endMs).listDAGs().dags);
  await expect.poll(arrivedDags).toMatchObject([{ name: "hidden" }]);
  await expect.poll(() => button(page, "Stop").isDisabled()).toBe(true);
  await page.clock.setSystemTime(Date.now() - 3_600_000);
  await page.clock.fastForward(3_600_000);
  await page.clock.resume();
  await outputShows(page, "SUCCEEDED");
  expect(await page.getByRole("alert").count()).toBe(0);
  expect(JSON.parse((await saved(page, "Save history")).text).dags).toEqual(expected.dags);
});

test.each([
  [
    "every frame is full",
    () => {
      const fill = () => {
        for (const until = performance.now() + 20; performance.now() < until;);
        requestAnimationFrame(fill);
      };
      fill();
    },
  ],
  [
    "the tab is hidden",
    () => {
      Object.defineProperty(document, "hidden", { value: true });
      Object.assign(globalThis, { requestAnimationFrame: () => 0, setTimeout: () => 0 });
    },
  ],
])("a long history arrives whole though %s", async (_, prepare) => {
  const page = await arrived(await open());
  await write(
    page,
    `export default (session) =>
  session.submitDAG({ name: "long", vertices: [{ name: "Many", parallelism: 2000 }] }).waitForCompletion();`,
  );
  const run = await button(page, "Run").elementHandle();
  const view = await page.locator("dagling-view").elementHandle();
  await page.evaluate(prepare);
  await run.evaluate((run) => run.click());
  const succeeded = ({ history }) => {
    const [dag] = history?.at().listDAGs({ filter: "name=long" }).dags ?? [];
    return dag && history.at().getDAGClient(dag.id).getDAGStatus().progress.succeededTaskCount;
  };
  await expect.poll(() => view.evaluate(succeeded)).toBe(2000);
});
