import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { button, downloadedRows, HOSTILE, statusShows, vertex } from "./helpers.js";
import {
  alertText,
  arrived,
  choose,
  code,
  editor,
  fillLocalStorage,
  getInputNames,
  outputShows,
  pick,
  runToEnd,
  saved,
  setOption,
  stored,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();
const MINE = 'export default () => console.log("mine");';
const fragment = (data) => `#share=1.${gzipSync(JSON.stringify(data)).toString("base64url")}`;

test("work and settings survive a reload without running, and can be downloaded and reset", async () => {
  const page = await arrived(await open());
  const starter = readFileSync("www/public/examples/word-count.js", "utf8");
  await write(page, MINE);
  await setOption(page, "Containers", "2");
  await page.reload();
  await expect.poll(() => code(page)).toBe(MINE);
  await page.getByText("Press Run to watch").waitFor();
  expect(JSON.parse((await stored(page))["dagling / example:word-count.js"])).toEqual({
    version: 1,
    code: MINE,
    settings: { containers: 2 },
  });
  expect(await saved(page, "Download")).toEqual({ name: "word-count.js", text: MINE });
  await button(page, "Reset").click();
  await expect.poll(() => code(page)).toBe(starter);
  await button(page, "Undo reset").click();
  expect(await code(page)).toBe(MINE);
  await editor(page).press("Control+Enter");
  await outputShows(page, "mine");
});

test("Open puts a file's code in the editor, can be undone, and refuses what the job could not run", async () => {
  const page = await arrived(await open());
  await write(page, MINE);
  const theirs = '// naïve\nexport default () => console.log("theirs");';
  await choose(page, "Open", "job (1).js", `\uFEFF${theirs.replace("\n", "\r\n")}`);
  await expect.poll(() => code(page)).toBe(theirs);
  expect((await saved(page, "Download")).text).toBe(theirs);
  await button(page, "Undo open").click();
  expect(await code(page)).toBe(MINE);

  const before = await stored(page);
  for (const [file, text, why] of [
    ["job.PY", "print(1)", "this job is in JavaScript, so pick an example in Python first"],
    ["wide.js", Buffer.from(MINE, "utf16le"), "it is not UTF-8 text"],
    ["long.js", " ".repeat(1e6 + 1), "it is over this page's limit of 1 MB"],
  ]) {
    await choose(page, "Open", file, text);
    await page.getByRole("alert").getByText(`${file} cannot be opened: ${why}`).waitFor();
  }
  expect(await stored(page)).toEqual(before);

  await choose(page, "Open", "job.js", theirs);
  await page.getByRole("alert").waitFor({ state: "detached" });
  await page.reload();
  await button(page, "Run").click();
  await outputShows(page, "theirs");
});

test("Undo brings back the visitor's own code after a Reset, two files, a new input and a run", async () => {
  const page = await arrived(await open());
  await write(page, MINE);
  await button(page, "Reset").click();
  for (const name of ["first", "second"]) {
    await choose(page, "Open", "job.js", `export default () => console.log("${name}");`);
    await expect.poll(() => code(page)).toContain(name);
  }
  await choose(page, "Text file", "words.txt", "a b");
  await runToEnd(page);
  await outputShows(page, "second");
  await button(page, "Undo open").click();
  expect(await code(page)).toBe(MINE);
});

test("Undo is withdrawn once another tab has edited the code, which it would overwrite", async () => {
  const page = await arrived(await open());
  await write(page, MINE);
  await button(page, "Reset").click();
  const [other] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(() => void window.open(location.href)),
  ]);
  await write(other, "// Newer");
  await expect.poll(() => code(page)).toBe("// Newer");
  expect(await button(page, "Undo reset").count()).toBe(0);
});

test("a second tab follows the first, and saved work of another version is kept", async () => {
  const page = await arrived(await open());
  const [other] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(() => void window.open(".")),
  ]);
  await arrived(other);
  await write(other, MINE);
  await expect.poll(() => code(page)).toBe(MINE);
  await other.close();

  const newer = '{"version":2,"cells":[]}';
  await page.evaluate(
    (text) => localStorage.setItem("dagling / example:word-count.js", text),
    newer,
  );
  await page.reload();
  expect(await alertText(page)).toContain("from a newer lab");
  await write(page, MINE);
  expect(Object.values(await stored(page))).toContain(newer);
});

test("errors point at their line, in JavaScript, Python and JSON", async () => {
  const page = await arrived(await open());
  const fails = async (text, message, line) => {
    await write(page, text);
    await runToEnd(page);
    expect(await alertText(page)).toContain(message);
    expect(await page.locator(".mistake").textContent()).toBe(text.split("\n")[line - 1]);
    await button(page, `Go to line ${line}`).click();
  };
  await fails("export default () => {\n  let = = 1;\n};", "SyntaxError", 2);
  await fails(
    'import { FatalError } from "dagling";\nexport default ({ sparkContext: sc }) =>\n  sc.range(0, 4).map((n) => {\n    throw new FatalError("no " + n);\n  }).collect();',
    "FatalError: no 0",
    4,
  );
  await fails(
    'export default async (session) => {\n  const client = session.submitDAG({ vertices: [{ name: "A", parallelism: 1,\n    processor: (ctx) => ctx.nothing() }] });\n  await client.waitForCompletion();\n  return client.getOutput("A");\n};',
    "ctx.nothing is not a function",
    3,
  );
  await fails(
    '// Reads "the data"\nexport default ({ sparkContext: sc }) => {\n  const lines = sc.textFile("data");\n  return lines.collect();\n};',
    "Input path does not exist",
    3,
  );
  await pick(page, "Example", "example:word-count.py", "word-count.py");
  await fails(
    "from pyspark import SparkContext\nlines = SparkContext().textFile('data/my input.txt')\nprint(lines.count())",
    "Input path does not exist",
    2,
  );
  await pick(page, "Example", "example:dag.json", "dag.json");
  await page
    .getByLabel("Text file")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a b a") });
  await runToEnd(page);
  expect((await downloadedRows(page)).toSorted()).toEqual([
    ["a", 2],
    ["b", 1],
  ]);
  await fails('{\n "vertices": [\n  { "name": "A" "parallelism": 1 }\n ]\n}', "comma expected", 3);
  await fails(
    '{ "vertices": [\n  { "name": "A", "parallelism": 1 },\n  { "name": "B" }\n] }',
    '"B"',
    3,
  );
});

test("a line selects its stage, and the stage marks its lines", async () => {
  const page = await open();
  await pick(page, "Example", "example:reduce-and-group.js", "reduce-and-group.js");
  await runToEnd(page);
  await vertex(page, "Stage 0").waitFor();
  await page.locator(".cm-line", { hasText: ".flatMap" }).click();
  await page.locator(".cm-line.marked", { hasText: ".parallelize" }).waitFor();
  expect(await page.locator(".cm-line.marked").count()).toBe(3);
});

test("a link holds code and settings, waits for a click, and leaves saved work alone", async () => {
  const page = await arrived(await open());
  const shared = `export default (session) => console.log("seed " + session.getConfig().seed, ${JSON.stringify(HOSTILE)});`;
  await write(page, shared);
  await setOption(page, "Seed", "7");
  await button(page, "Share").click();
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.keyboard.press("Escape");
  await write(page, MINE);
  const before = await stored(page);

  await page.goto("about:blank");
  await page.goto(link);
  await page.getByText("This code came from a link").waitFor();
  expect(await code(page)).toBe(shared);
  expect(await page.locator("iframe").count()).toBe(0);
  await runToEnd(page);
  await outputShows(page, `seed 7 ${HOSTILE}`);
  await write(page, "// an edit to the link's code");
  expect(await stored(page)).toMatchObject(before);
  await pick(page, "Example", "example:word-count.js", "word-count.js");
  expect(await code(page)).toBe(MINE);
});

test("a corrupt link or run file gets a message and harms nothing, and a sound run file opens", async () => {
  const page = await arrived(await open());
  const { text: history } = await saved(page, "Save history");
  await write(page, MINE);
  const before = await stored(page);
  const sound = { language: "javascript", code: "1", settings: {} };
  for (const [hash, message] of [
    [fragment(sound).slice(0, -9), "damaged"],
    [fragment(sound).replace("=1.", "=2."), "of version 2"],
    [fragment({ ...sound, language: "perl" }), "damaged"],
    ["#lesson=absent", "answered 404"],
    [fragment({ ...sound, code: " ".repeat(5e6) }), "too large"],
  ]) {
    await page.evaluate((hash) => Object.assign(location, { hash }) && 0, hash);
    await page.getByRole("alert").filter({ hasText: message }).waitFor();
    expect(await code(page)).toBe(MINE);
  }
  const openFile = (text) => choose(page, "Open history", "a.json", text);
  await openFile(history);
  await statusShows(page, "SUCCEEDED");
  expect(await page.getByRole("alert").count()).toBe(0);
  await openFile(history.slice(0, -20));
  expect(await alertText(page)).toContain("a.json cannot be opened: the saved run is not JSON");
  await vertex(page, "Tokenizer").waitFor();
  expect(await stored(page)).toEqual(before);
});

test("when storage is full the page says so, and the job still runs", async () => {
  const page = await arrived(await open());
  await fillLocalStorage(page);
  await write(page, MINE);
  expect(await alertText(page)).toContain("your work is not saved");
  await runToEnd(page);
  await outputShows(page, "mine");
});

test("a sweep names what it held fixed, and ignores what tasks print", async () => {
  const page = await arrived(await open());
  const report = page.getByRole("region", { name: "Sweep" });
  const job = "sc.range(0, 8).map((n) => console.log(n) ?? n).glom().collect()";
  await write(page, `export default ({ sparkContext: sc }) => ${job};`);
  await button(page, "Sweep").click();
  await report.getByText(/inconclusive\. The partitioning of range .* because glom/).waitFor();
});

test("a draft that storage rejects survives switching lessons, and is saved once there is space", async () => {
  const page = await open("#lesson=sharing-containers");
  await editor(page).waitFor();
  await fillLocalStorage(page);
  await write(page, MINE);
  await pick(page, "Example", "example:word-count.js", "word-count.js");
  expect(await alertText(page)).toContain("your work is not saved: Sharing containers");
  await pick(page, "Lesson", "lesson:sharing-containers", "job.js");
  expect(await code(page)).toBe(MINE);

  await page.evaluate(() => localStorage.clear());
  await runToEnd(page);
  expect(await page.getByRole("alert").count()).toBe(0);
  expect((await stored(page))["dagling / lesson:sharing-containers"]).toContain("mine");
});

test.each([
  ["has space", () => {}],
  ["is full", fillLocalStorage],
])("Reset can be undone after switching lessons, when storage %s", async (_, prepareStorage) => {
  const page = await open("#lesson=sharing-containers");
  await write(page, MINE);
  await prepareStorage(page);
  await button(page, "Reset").dblclick();
  await pick(page, "Lesson", "lesson:skew", "job.py");
  await pick(page, "Lesson", "lesson:sharing-containers", "job.js");
  expect(await code(page)).not.toBe(MINE);
  await button(page, "Undo reset").click();
  expect(await code(page)).toBe(MINE);
});

test("Reset can be undone after a reload, with the settings", async () => {
  const page = await arrived(await open());
  await write(page, MINE);
  await setOption(page, "Containers", "2");
  const expected = await stored(page);
  await button(page, "Reset").click();
  expect(JSON.parse((await stored(page))["dagling / replaced example:word-count.js"])).toEqual({
    version: 1,
    by: "reset",
    code: MINE,
    settings: { containers: 2 },
  });
  await page.reload();
  await button(page, "Undo reset").click();
  expect(await code(page)).toBe(MINE);
  expect(await stored(page)).toEqual(expected);
});

test("a code file that is dropped on the editor opens as code, and elsewhere is an input", async () => {
  const page = await open();
  await pick(page, "Example", "example:word-count.py", "word-count.py");
  const dropFiles = async (target, contentsByName) => {
    const dataTransfer = await page.evaluateHandle((entries) => {
      const transfer = new DataTransfer();
      for (const [name, text] of entries) transfer.items.add(new File([text], name));
      return transfer;
    }, Object.entries(contentsByName));
    await target.dispatchEvent("drop", { dataTransfer });
  };
  await dropFiles(editor(page), { "job.py": "print(1)", "data.json": "[]" });
  await expect.poll(() => code(page)).toBe("print(1)");
  await button(page, "Undo open").waitFor();
  await dropFiles(editor(page), { "other.js": "1" });
  expect(await alertText(page)).toContain("this job is in Python");
  await dropFiles(page.locator("dagling-view"), { "helper.py": "x = 1" });
  await expect.poll(() => getInputNames(page)).toEqual(["helper.py", "data.json"]);
  expect(await code(page)).toBe("print(1)");
});
