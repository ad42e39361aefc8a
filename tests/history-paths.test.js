// A saved run does not name the directories of a job's files.
import { dirname } from "node:path";
import { createSession, loadHistory } from "dagling";
import { expect, test } from "vitest";
import { runScript, withContext } from "./python/support.js";
import { project } from "./support/cli.js";

/** Long enough for a record's preview to end inside it. */
const LONG_NAME = "private".repeat(15);

test.each(["private", LONG_NAME])("exportHistory omits the directory %s", async (name) => {
  const path = project({ [`${name}/in.txt`]: "GET /api/users" }).path(`${name}/in.txt`);
  const session = await createSession({ sampleRecords: 2 });
  const { sparkContext } = session;
  const lines = sparkContext.textFile(`${path},file://${dirname(path)}/*.txt`);
  await lines.count();
  const parsed = sparkContext.wholeTextFiles(dirname(path)).map(JSON.parse);
  await expect(parsed.count()).rejects.toThrow(`file:${path.slice(0, 20)}`);

  const text = JSON.stringify(session.exportHistory());
  expect(text).not.toContain(path.slice(0, 5));
  expect(text).toContain('"label":"in.txt,file://*.txt"');
  expect(text).toContain("GET /api/users");
  expect((await loadHistory(text)).at().listDAGs().total).toBe(2);
});

const createScript = (path) =>
  withContext(`
sc.textFile(${path}).count()
sc.wholeTextFiles("in.txt").map(lambda pair: int(pair[0])).count()`);

test("exportHistory omits the directory of a Python job's files", async () => {
  const script = createScript('__import__("os").path.abspath("in.txt")');
  const options = { sampleRecords: 2 };
  const { history, error } = await runScript(script, { files: { "in.txt": "a" }, options });
  expect(error).toContain("ValueError");
  expect(JSON.stringify(history)).toContain("file:in.txt");
  expect(JSON.stringify(history)).not.toContain("/home/");
});

test("exportHistory omits the directory of a module in a Python traceback", async () => {
  const script = withContext("import helper\nsc.range(1).map(helper.fail).count()");
  const files = { "helper.py": "def fail(n):\n    return 1 / n\n" };
  const text = JSON.stringify((await runScript(script, { files })).history);
  expect(text).toContain('File \\"helper.py\\", line 2');
  expect(text).not.toContain("/home/");
});

test.each([
  [
    "job.mjs",
    (path) => `export default async ({ sparkContext }) => {
      await sparkContext.textFile(${path}).count();
      await sparkContext.wholeTextFiles("in.txt").map(JSON.parse).count();
    };`,
  ],
  ["job.py", createScript],
])("dagling run %s --history omits them", async (name, createSource) => {
  const inputPath = project({ "other.txt": "a" }).path("other.txt");
  const job = project({ [name]: createSource(JSON.stringify(inputPath)), "in.txt": "a" });
  await job.dagling("run", name, "--history", "run.json");
  const text = job.read("run.json");
  expect(text).toMatch(/"other\.txt".*file:in\.txt/s);
  expect(text).not.toContain(dirname(dirname(inputPath)));
});
