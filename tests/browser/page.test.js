import { createSession } from "dagling";
import { expect, test } from "vitest";
import wordCount from "../../www/public/examples/word-count.js";
import {
  button,
  details,
  downloadedRows,
  HOSTILE,
  plainCount,
  run,
  shownCounters,
  statusShows,
  useSite,
  vertex,
} from "./helpers.js";

const site = useSite("dist/www");
// A Service Worker would answer in place of the routes below.
const open = () => site("", { serviceWorkers: "block" });

const TEXT = Array.from(
  { length: 3000 },
  (_, line) => `w${(line * line) % 701} the\tnaïve${line % 13}  ${"long ".repeat(line % 5)}字`,
).join("\n");

async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.locator("dagling-view").dispatchEvent("drop", { dataTransfer });
}

const choose = (page, name, text) =>
  page
    .getByLabel("Text file")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

const alertText = (page) => page.getByRole("alert").textContent();

test("word count on a dropped file equals a plain count, with Node's counters at every level", async () => {
  const session = await createSession();
  await wordCount(session, TEXT);
  const client = session.getDAGClient(session.listDAGs().dags[0].id);

  const page = await open();
  await drop(page, "words.txt", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`);
  await run(page, "Word count");
  await statusShows(page, `${client.getDagIdentifierString()} SUCCEEDED`);
  expect(await page.getByRole("status").count()).toBe(1);

  const counts = plainCount(TEXT);
  expect(new Map(await downloadedRows(page))).toEqual(counts);
  const rows = page.locator("dagling-output tbody tr");
  await expect.poll(() => rows.count()).toBe(100);
  expect(await rows.first().getByRole("cell").allTextContents()).toEqual(["long", "6000", ""]);
  await page.getByLabel("Find in the output").fill("naïve12");
  expect(await rows.getByRole("cell").allTextContents()).toEqual(["naïve12", "230", ""]);

  const words = [...counts.values()].reduce((a, b) => a + b);
  expect(await page.locator("dagling-graph .label b").textContent()).toBe(`${words} records`);
  expect(await shownCounters(page)).toEqual(client.getDAGStatus(["GET_COUNTERS"]).counters);
  await button(vertex(page, "Summation"), "Summation").click();
  expect(await shownCounters(page)).toEqual(
    client.getVertexStatus("Summation", ["GET_COUNTERS"]).counters,
  );
  await button(vertex(page, "Tokenizer"), "Task 4: succeeded").click();
  expect(await shownCounters(page)).toEqual(client.getTask("Tokenizer", 4).counters);
  await button(page, "DAG").click();
  expect(await shownCounters(page)).toEqual(client.getDAGStatus(["GET_COUNTERS"]).counters);
  session.close();
});

test("ordered word count gives the commonest words first", async () => {
  const page = await open();
  await choose(page, "words.txt", TEXT);
  await run(page, "Ordered word count");
  const rows = await downloadedRows(page);
  expect(new Map(rows)).toEqual(plainCount(TEXT));
  expect(rows).toEqual(rows.toSorted((a, b) => b[1] - a[1]));
});

test("the broadcast join tells narrow edges from wide ones by more than colour", async () => {
  const page = await open();
  await choose(page, "words.txt", "the cat and the dog\nof the sea");
  await run(page, "Broadcast join");
  expect((await downloadedRows(page)).toSorted()).toEqual([
    ["and", "conjunction", 1],
    ["of", "preposition", 1],
    ["the", "article", 3],
  ]);
  const widths = await page
    .locator(".drawing .edge")
    .evaluateAll((edges) => edges.map((edge) => getComputedStyle(edge).strokeWidth));
  expect(widths).toEqual(["1.5px", "5px", "5px"]);
});

test.each([0, 250, 499])(
  "Kill at notch %i of the scrubber ends the DAG right there",
  async (notch) => {
    const page = await open();
    await run(page, "Word count");
    await statusShows(page, "SUCCEEDED");
    expect(await button(page, "Kill").isDisabled()).toBe(true);
    await page.getByLabel("Modelled time").fill(String(notch));
    await statusShows(page, "RUNNING");
    const playhead = () => page.locator("dagling-view").evaluate((view) => view.playheadMs);
    const [ms, done] = [await playhead(), await page.locator(".progress").textContent()];

    await button(page, "Kill").click();
    await statusShows(page, "KILLED");
    expect(await playhead()).toBeCloseTo(ms, 2);
    expect(await page.locator(".progress").textContent()).toBe(done);
    expect(await details(page).textContent()).toContain("DAG did not succeed due to DAG_KILL");
    await page.getByText("No output").waitFor();
  },
);

test("Kill works while the run plays, and Run starts afresh", async () => {
  const page = await open();
  await run(page, "Word count", "0.25");
  await button(page, "Kill").click();
  await statusShows(page, "KILLED");
  await run(page, "Word count");
  await statusShows(page, "SUCCEEDED");
});

test("the flaky task shows each attempt with its error, reason and log, and counts once", async () => {
  const page = await open();
  await choose(page, "words.txt", TEXT);
  await run(page, "A flaky task");
  expect(new Map(await downloadedRows(page))).toEqual(plainCount(TEXT));
  await button(page, "Task 2 of Tokenizer").click();
  const attempt = (number) => page.getByRole("group", { name: `Attempt ${number}` }).innerText();
  expect(await attempt(0)).toMatch(
    /FAILED.*flaky disk: the write failed on attempt 0.*Reading 500 lines/s,
  );
  expect(await attempt(2)).toMatch(/SUCCEEDED.*modelled.*Attempt 1 failed\./s);
  const line = Number(/flaky-task\.js:(\d+)/.exec(await attempt(1))[1]);
  expect(
    await page
      .locator("dagling-source .cm-line")
      .nth(line - 1)
      .textContent(),
  ).toContain("throw new Error");
});

test("a file's name and words stay text", async () => {
  const page = await open();
  await drop(page, HOSTILE, "<b>bold</b> <img/src=x/onerror=injected=1>");
  await run(page, "Word count");
  await page.getByRole("cell", { name: "<img/src=x/onerror=injected=1>" }).waitFor();
  expect(await page.getByRole("list", { name: "Input files" }).textContent()).toContain(HOSTILE);
  expect(await page.locator("img[src=x], td b").count()).toBe(0);
});

test("an empty file has no rows, and a file that is not UTF-8 text is refused", async () => {
  const page = await open();
  await choose(page, "empty.txt", "");
  await run(page, "Word count");
  expect(await downloadedRows(page)).toEqual([]);
  await choose(page, "wide.txt", Buffer.from("two words", "utf16le"));
  await run(page, "Word count");
  expect(await alertText(page)).toContain("not UTF-8 text");
});

test.each([
  ["does not load", /worker-.*\.js/, { status: 404 }, "its Worker did not load"],
  ["has no wasm", /\.wasm$/, { status: 404 }, "could not load its wasm module"],
  [
    "dies",
    /javascript-worker-.*\.js/,
    { contentType: "text/javascript", body: "throw new Error('boom')" },
    "its Worker died (Uncaught Error: boom)",
  ],
])("a Worker that %s gets a message, and the next run works", async (_, url, response, message) => {
  const page = await open();
  // The Worker's uncaught error is the point here.
  page.removeAllListeners("pageerror");
  await page.context().route(url, (route) => route.fulfill(response));
  // The page has already fetched its engine, for the example that it opens with.
  await page.reload();
  await run(page, "Word count");
  expect(await alertText(page)).toContain(message);
  await page.context().unroute(url);
  await run(page, "Word count");
  await statusShows(page, "SUCCEEDED");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a Worker that ends without a word is noticed", async () => {
  const page = await open();
  await statusShows(page, "SUCCEEDED");
  await page.clock.install();
  const body = "export default () => new Promise(() => close())";
  await page
    .context()
    .route(/word-count\.js$/, (route) => route.fulfill({ contentType: "text/javascript", body }));
  const ended = page.waitForEvent("worker").then((worker) => worker.waitForEvent("close"));
  await run(page, "Word count");
  await ended;
  await page.clock.fastForward(20_000);
  expect(await alertText(page)).toContain("The Worker has not answered");
});

test("the keyboard alone runs a job and reaches a task", async () => {
  const page = await open();
  const tabTo = async (target) => {
    for (let presses = 0; presses < 20; presses++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((element) => element.matches(":focus"))) return;
    }
    throw new Error(`Tab does not reach ${target}`);
  };
  await tabTo(button(page, "Run"));
  await page.keyboard.press("Enter");
  await statusShows(page, "SUCCEEDED");
  await tabTo(button(vertex(page, "Summation"), "Task 0: succeeded"));
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  expect(await details(page).textContent()).toContain("task_1700000000000_0001_1_01_000001");
  await tabTo(page.getByLabel("Modelled time"));
  await page.keyboard.press("Home");
  await statusShows(page, "RUNNING");
});

test("it fits a laptop's screen and a phone's width", async () => {
  const page = await open();
  await run(page, "Broadcast join");
  await statusShows(page, "SUCCEEDED");
  const extent = () =>
    page.evaluate(() => [
      document.documentElement.scrollWidth,
      document.documentElement.scrollHeight,
    ]);
  expect(await extent()).toEqual([1366, 768]);
  await page.setViewportSize({ width: 360, height: 740 });
  await expect.poll(async () => (await extent())[0]).toBe(360);
});
