// What release 64c8c78 stored still opens. The fixtures were recorded from that release's lab.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { button, details, downloadedRows, statusShows, vertex } from "./helpers.js";
import {
  alertText,
  choose,
  code,
  getInputNames,
  outputShows,
  pick,
  runForRows,
  runToEnd,
  useLab,
} from "./lab-helpers.js";

const open = useLab();
const readFixture = (name) => readFileSync(`tests/fixtures/lab-64c8c78/${name}`, "utf8");
const RELEASE_STORAGE = JSON.parse(readFixture("storage.json"));

/** Opens the lab at `fragment`, in a browser that holds the release's storage. */
async function openWithReleaseStorage(fragment = "", initScript = () => {}) {
  const page = await open("logo.svg");
  await page.evaluate(async ({ localStorage: items, indexedDB: database }) => {
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, value);
    const files = database.value.files.map(
      ({ base64, name, ...options }) => new File([Uint8Array.fromBase64(base64)], name, options),
    );
    const request = indexedDB.open(database.name, database.version);
    request.onupgradeneeded = () =>
      request.result
        .createObjectStore(database.storeName)
        .put({ ...database.value, files }, database.key);
    await new Promise((resolve) => request.addEventListener("success", resolve));
  }, RELEASE_STORAGE);
  await page.addInitScript(initScript);
  await page.goto(new URL(`index.html${fragment}`, page.url()).href);
  return page;
}

/** Calls `method` on the object store of the inputs, and returns its result. */
const callInputStore = (page, method, ...parameters) =>
  page.evaluate(
    async ([method, parameters]) => {
      const getResult = (request) =>
        new Promise((resolve) =>
          request.addEventListener("success", () => resolve(request.result)),
        );
      const database = await getResult(indexedDB.open("dagling / inputs"));
      const store = database.transaction("inputs", "readwrite").objectStore("inputs");
      return getResult(store[method](...parameters));
    },
    [method, parameters],
  );

/** The text of a.txt, which was chosen last, the setting, and the first line of b.txt. */
const EXPECTED_ROWS = [["a a\n", 2, "naïve b"]];

test("drafts, settings and inputs open, and the inputs become one record each", async () => {
  const page = await openWithReleaseStorage();
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual(EXPECTED_ROWS);
  expect(await getInputNames(page)).toEqual(["a.txt", "bytes.bin", "b.txt"]);
  expect(await callInputStore(page, "getAllKeys")).toEqual([
    ["", "a.txt"],
    ["", "b.txt"],
    ["", "bytes.bin"],
  ]);
  expect(await callInputStore(page, "get", ["", "a.txt"])).toMatchObject({
    version: 2,
    name: "a.txt",
  });

  await button(page, "Remove b.txt").click();
  await button(page, "Remove b.txt").waitFor({ state: "detached" });
  await page.reload();
  const readBytes = 'export default ({ files }) => [[...files.read("bytes.bin", 0, 9)]];';
  expect(await runForRows(page, readBytes)).toEqual([[0, 255, 254, 10]]);
  expect(await getInputNames(page)).toEqual(["a.txt", "bytes.bin"]);

  await pick(page, "Lesson", "lesson:sharing-containers", "job.js");
  await runToEnd(page);
  await outputShows(page, "lesson draft");
});

test("inputs open, and their record stays intact, when storage is too full to migrate it", async () => {
  const page = await openWithReleaseStorage("", () => {
    const { delete: deleteRecord } = IDBObjectStore.prototype;
    // The browser aborts a transaction that exceeds the quota. This is the migration's last request.
    IDBObjectStore.prototype.delete = function (key) {
      deleteRecord.call(this, key);
      this.transaction.abort();
    };
  });
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual(EXPECTED_ROWS);
  expect(await callInputStore(page, "getAllKeys")).toEqual(["files"]);
});

test("an input from a newer lab is reported, and left in storage", async () => {
  const page = await openWithReleaseStorage();
  await button(page, "Remove a.txt").waitFor();
  await callInputStore(page, "put", { version: 3 }, ["", "newer.txt"]);
  await page.reload();
  expect(await alertText(page)).toContain("from a newer lab");
  expect(await callInputStore(page, "get", ["", "newer.txt"])).toEqual({ version: 3 });
});

test("a share link opens with its saved edits, and Reset gives its code and settings", async () => {
  const page = await openWithReleaseStorage(RELEASE_STORAGE.linkFragment);
  await expect.poll(() => code(page)).toContain("link draft");
  await button(page, "Reset").click();
  const shared = JSON.parse(RELEASE_STORAGE.localStorage["dagling / example:word-count.js"]);
  expect(await code(page)).toBe(shared.code);
  expect(
    await runForRows(page, "export default (session) => session.getConfig().containers;"),
  ).toEqual([[2]]);
});

test("a saved run opens with its sample records", async () => {
  const page = await openWithReleaseStorage();
  await choose(page, "Open history", "run.json", readFixture("run.json"));
  await statusShows(page, "SUCCEEDED");
  await button(vertex(page, "Stage 0"), "Stage 0").click();
  await details(page).getByText("naïve b").first().waitFor();
});
