// What a job reads as text, and the files that it saves or the page downloads.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { button, downloadedRows } from "./helpers.js";
import {
  alertText,
  arrived,
  pick,
  runToEnd,
  saved,
  setOption,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();

const choose = (page, name, text) =>
  page
    .getByLabel("Text file")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a file named input.txt keeps its name, and its text has one kind of line end", async () => {
  const page = await arrived(await open());
  await choose(page, "input.txt", "\uFEFFmine\r\nmine");
  await choose(page, "other.txt", "other");
  await write(page, "export default (_, text) => [JSON.stringify(text)];");
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([['"mine\\nmine"']]);
  await choose(page, "input.txt", Buffer.from("café", "latin1"));
  await runToEnd(page);
  expect(await alertText(page)).toContain("not UTF-8 text");
});

test("a run file that is dropped with an input opens, and the input is kept", async () => {
  const page = await arrived(await open());
  const { text } = await saved(page, "Save history");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "run.json"));
    transfer.items.add(new File(["more"], "more.txt"));
    return transfer;
  }, text);
  await page.locator("dagling-view").dispatchEvent("drop", { dataTransfer });
  await page.getByText("This is the history in run.json").waitFor();
  await button(page, "Remove more.txt").waitFor();
});

test("what a job prints and what it returns can each be downloaded", async () => {
  const page = await arrived(await open());
  await write(page, 'export default () => console.log("said") ?? 7;');
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([[7]]);
  expect((await saved(page, "Download what was printed")).text).toBe("said\n");
});

test("output.json has each value as dagling run prints it", async () => {
  const page = await arrived(await open());
  const row =
    'NaN, null, "null", -Infinity, true, 2n, [1, NaN, null], { a: new Set([1]) }, undefined';
  await write(page, `export default () => [[${row}]];`);
  await runToEnd(page);
  expect(await downloadedRows(page)).toEqual([
    ["NaN", null, "null", "-Infinity", true, "2", [1, "NaN", null], { a: [1] }, "undefined"],
  ]);
  await page.getByRole("cell", { name: '{"a":[1]}' }).waitFor();
});

test("a saved history has no records unless the settings ask for samples", async () => {
  const page = await arrived(await open());
  await choose(page, "diary.txt", "confidential");
  await runToEnd(page);
  expect((await saved(page, "Save history")).text).not.toContain("confidential");
  await setOption(page, "Other session options", '{ "sampleRecords": 1 }');
  await runToEnd(page);
  expect((await saved(page, "Save history")).text).toContain("confidential");
});

const UNZIP = `import io, json, sys, zipfile
archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
print(json.dumps({name: archive.read(name).decode() for name in archive.namelist()}))`;

async function zipped(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download as a zip").click(),
  ]);
  const input = Buffer.from(await new Response(await download.createReadStream()).arrayBuffer());
  return JSON.parse(execFileSync("python3", ["-c", UNZIP], { input }));
}

const PARTS = { "out/_SUCCESS": "", "out/part-00000": "<b>é\n", "out/part-00001": "z\n" };

test("the files that a job saves can be read, and downloaded alone or together", async () => {
  const page = await arrived(await open());
  await write(
    page,
    'export default ({ sparkContext: sc }) => sc.parallelize(["<b>é", "z"], 2).saveAsTextFile("out");',
  );
  await runToEnd(page);
  await page.getByText("out/part-00000").click();
  await page.getByRole("list", { name: "Saved files" }).getByText("<b>é").waitFor();
  expect(await saved(page, "Download out/part-00001")).toEqual({ name: "part-00001", text: "z\n" });
  expect(await zipped(page)).toEqual(PARTS);
});

test("so can those that Python saves or writes, which a sweep compares too", async () => {
  const page = await open();
  page.setDefaultTimeout(90_000);
  await pick(page, "Example", "example:word-count.py", "word-count.py");
  await write(
    page,
    `from pyspark import SparkContext
numbers = SparkContext.getOrCreate().parallelize(["<b>é", "z"], 2)
numbers.saveAsTextFile("out")
with open("note.txt", "a") as note: note.write(str(numbers.count()))
with open("log.txt", "a") as log: log.write(" appended")`,
  );
  await choose(page, "log.txt", "input");
  await runToEnd(page);
  expect(await zipped(page)).toEqual({ ...PARTS, "note.txt": "2", "log.txt": "input appended" });
  await button(page, "Sweep").click();
  await button(page, "Stop").and(page.locator(":enabled")).waitFor();
  await button(page, "Stop").and(page.locator(":disabled")).waitFor();
  expect(await page.getByRole("region", { name: "Sweep" }).textContent()).toContain("100");
  expect(await button(page, "Show both").count()).toBe(0);
}, 240_000);
