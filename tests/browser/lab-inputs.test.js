// Input files: their storage, their list, and the names under which a job reads them.
import { execFileSync } from "node:child_process";
import { renameSync, utimesSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { button, downloadedRows } from "./helpers.js";
import {
  addInputs,
  alertText,
  arrived,
  getInputNames,
  openSecondTab,
  output,
  outputShows,
  pick,
  runForRows,
  runToEnd,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();

const READ_GLOB = 'export default ({ sparkContext: sc }) => sc.textFile("*.txt").collect();';
const READ_TEXT = "export default (_, text) => [text];";

const getInputItem = (page, name) =>
  page.getByRole("list", { name: "Input files" }).getByRole("listitem").filter({ hasText: name });

test("two tabs add and remove inputs without losing each other's", async () => {
  const first = await arrived(await open());
  const second = await arrived(await openSecondTab(first));
  await Promise.all([addInputs(first, { "a.txt": "a" }), addInputs(second, { "b.txt": "b" })]);
  await addInputs(second, { "c.txt": "c" });
  await button(first, "Remove c.txt").waitFor();
  await first.reload();
  expect(await runForRows(first, READ_GLOB)).toEqual([["a"], ["b"], ["c"]]);

  await button(second, "Remove b.txt").click();
  await addInputs(first, { "a.txt": "new a" });
  for (const page of [first, second])
    await expect.poll(() => getInputNames(page)).toEqual(["a.txt", "c.txt"]);
  await first.locator("dagling-output").getByText("Out of date: the inputs changed.").waitFor();
  await second.reload();
  expect(await runForRows(second, READ_GLOB)).toEqual([["new a"], ["c"]]);
});

test("the list marks the file that is input.txt, and removes one file at a time", async () => {
  const page = await arrived(await open());
  await addInputs(page, { "a.txt": "a", "b.txt": "b" });
  expect(await getInputItem(page, "b.txt").textContent()).toContain("also input.txt");
  expect(await getInputItem(page, "a.txt").textContent()).not.toContain("input.txt");
  expect(await runForRows(page, READ_TEXT)).toEqual([["b"]]);

  await button(page, "Remove b.txt").dblclick();
  await getInputItem(page, "a.txt").getByText("also input.txt").waitFor();
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([["a"]]);
  await button(page, "Remove a.txt").press("Enter");
  await button(page, "Run").and(page.locator(":focus")).waitFor();
  await page.reload();
  await page.getByText("Sample text").waitFor();
  expect(await getInputNames(page)).toEqual([]);
});

test("a glob or a directory listing has each input once, in JavaScript and Python", async () => {
  const page = await arrived(await open());
  page.setDefaultTimeout(90_000);
  await addInputs(page, { "a.txt": "a", "b.txt": "b" });
  const rows = await runForRows(
    page,
    `export default ({ sparkContext: sc }) =>
  Promise.all(["*.txt", ".", "input.txt"].map((path) => sc.textFile(path).collect()));`,
  );
  expect(rows).toEqual([["a", "b"], ["a", "b"], ["b"]]);

  await pick(page, "Example", "example:word-count.py", "word-count.py");
  await write(
    page,
    `import glob
from pyspark import SparkContext
sc = SparkContext.getOrCreate()
print(sc.textFile("*.txt").collect(), sorted(glob.glob("*.txt")), sc.textFile("input.txt").collect())`,
  );
  await runToEnd(page);
  expect(await output(page).locator("pre").textContent()).toBe(
    "['a', 'b'] ['a.txt', 'b.txt'] ['b']",
  );
  expect(await page.getByRole("list", { name: "Saved files" }).count()).toBe(0);
}, 180_000);

test.each([
  [
    "edited",
    (path) => {
      writeFileSync(path, "edited");
      utimesSync(path, 1, 1);
    },
  ],
  ["moved", (path) => renameSync(path, `${path}.moved`)],
])(
  "a file that is %s on disk runs as its copy, with a warning that outlasts a reload",
  async (_, changeFile) => {
    const page = await arrived(await open());
    const path = project({ "a.txt": "original" }).path("a.txt");
    await page.getByLabel("Text file").setInputFiles(path);
    await getInputItem(page, "a.txt").getByText("8 B, copied").waitFor();
    changeFile(path);
    await addInputs(page, { "b.txt": "other" });
    for (const _ of ["before the reload", "after it"]) {
      expect(await runForRows(page, READ_GLOB)).toEqual([["original"], ["other"]]);
      expect(await alertText(page)).toContain("Changed or moved on disk since you chose it: a.txt");
      await page.reload();
    }
    writeFileSync(path, "chosen again");
    await page.getByLabel("Text file").setInputFiles(path);
    await runToEnd(page);
    expect(await downloadedRows(page)).toEqual([["chosen again"], ["other"]]);
    expect(await page.getByRole("alert").count()).toBe(0);
  },
);

test("a link's code gets only the files chosen under that link, which outlast a reload", async () => {
  const page = await arrived(await open());
  await addInputs(page, { "diary.txt": "secret" });
  const code = 'export default ({ files }, text) => [files.list("/"), [text.includes("secret")]];';
  const link = gzipSync(JSON.stringify({ language: "javascript", code, settings: {} }));
  await page.goto(`${page.url()}#share=1.${link.toString("base64url")}`);
  await page.getByRole("heading", { name: "shared.js" }).waitFor();
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([["input.txt"], [false]]);

  await addInputs(page, { "lent.txt": "secret" });
  await page.reload();
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([["lent.txt"], [true]]);
  await pick(page, "Example", "example:word-count.js", "word-count.js");
  await expect.poll(() => getInputNames(page)).toEqual(["diary.txt"]);
});

test("a visitor's file never replaces a lesson's input of the same name", async () => {
  const page = await arrived(await open());
  await addInputs(page, { "mon.txt": "mine" });
  await pick(page, "Lesson", "lesson:sharing-containers", "job.js");
  await getInputItem(page, "mon.txt").getByText("not used: the lesson has its own").waitFor();
  const code = 'export default ({ sparkContext: sc }) => sc.textFile("mon.txt").count();';
  expect(await runForRows(page, code)).toEqual([[60]]);
  expect(await page.getByText("grading may differ").count()).toBe(0);
});

test("an input that cannot be stored is read all the same, and its old copy does not return", async () => {
  const page = await arrived(await open());
  await addInputs(page, { "a.txt": "old" });
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await addInputs(page, { "a.txt": "new" });
  expect(await alertText(page)).toContain("choose them again after a reload: a.txt");
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([["new", 1]]);
  await page.reload();
  await outputShows(page, "4747");
});

const BZIP2 = "import bz2, sys; sys.stdout.buffer.write(bz2.compress(sys.stdin.buffer.read()))";

test.each([
  ["logs.gz", gzipSync],
  ["logs.BZ2", (input) => execFileSync("python3", ["-c", BZIP2], { input })],
])(
  "%s is stored as bytes, and is decompressed for text, a source and textFile",
  async (name, compress) => {
    const page = await arrived(await open());
    const bytes = compress("\uFEFFnaïve\r\nb");
    await addInputs(page, { [name]: bytes });
    await getInputItem(page, name).getByText("compressed: textFile needs this name").waitFor();
    await page.reload();
    const code = `export default async ({ files, sparkContext: sc }, text) =>
  [[text], await sc.textFile("${name}").collect(), [...files.read("${name}", 0, 999)], [!files.stat("input.txt")]];`;
    expect(await runForRows(page, code)).toEqual([
      ["naïve\nb"],
      ["naïve", "b"],
      [...bytes],
      [true],
    ]);

    await pick(page, "Example", "example:dag.json", "dag.json");
    await runToEnd(page);
    expect((await downloadedRows(page)).toSorted()).toEqual([
      ["b", 1],
      ["naïve", 1],
    ]);
    await addInputs(page, { [name]: bytes.subarray(0, 20) });
    await runToEnd(page);
    expect(await alertText(page)).toContain(`${name} is damaged`);
  },
);

test("reading a compressed file as input.txt names the cause and the line", async () => {
  const page = await arrived(await open());
  await addInputs(page, { "logs.gz": gzipSync("a") });
  await write(
    page,
    `// reads "input.txt"
console.log("input.txt");
export default ({ sparkContext: sc }) => sc.textFile("input.txt").count();`,
  );
  await runToEnd(page);
  expect(await alertText(page)).toContain("logs.gz is compressed, so read it by that name");
  await button(page, "Go to line 3").waitFor();
});

test("a job gets the text however its second parameter is declared", async () => {
  const page = await arrived(await open());
  await addInputs(page, { "a.txt": "contents" });
  for (const [declaration, expected] of [
    ['(session, text = "") => [text]', "contents"],
    ["(...parameters) => [parameters[1]]", "contents"],
    ["function () { return [arguments[1]]; }", "contents"],
    // The form that `dagling run` gives its arguments, of which the lab has none.
    ['(session, [file = "default"]) => [file]', "default"],
  ])
    expect(await runForRows(page, `export default ${declaration}`)).toEqual([[expected]]);
});
