// What an embed shows after a run, and how its Run button behaves.
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import {
  block,
  JAVASCRIPT,
  JAVASCRIPT_SAYS,
  JSON_DAG,
  JSON_SAYS,
  outputOf,
  says,
  useDocs,
} from "./embed-helpers.js";
import { button } from "./helpers.js";

const open = useDocs();

test("returning an RDD is an error that asks for an action, as under dagling run", async () => {
  const code = "export default ({ sparkContext: sc }) => sc.parallelize([1]).map((n) => n);";
  const expectedMessage = "the job returned an RDD, which has no records until an action runs";
  const page = await open(block(code, "autoplay"));
  expect(await page.getByRole("alert").textContent()).toContain(expectedMessage);
  expect(await project({ "job.mjs": code }).dagling("run", "job.mjs")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(expectedMessage),
  });
});

test("an RDD that is logged, or nested in a result, does not show its internal fields", async () => {
  const code = `export default ({ sparkContext: sc }) => {
    console.log("logged", sc.range(0, 2));
    return { nested: sc.range(0, 2) };
  };`;
  const page = await open(block(code, "autoplay"));
  await says(page, "nested");
  const output = await outputOf(page).textContent();
  expect(output.match(/RDD: call an action/g)).toHaveLength(2);
  expect(output).not.toContain("lineage");
});

test("a returned DAGClient shows the records that its DAG emitted", async () => {
  const page = await open(
    block(`export default (session) => session.submitDAG(${JSON_DAG});`, "autoplay"),
  );
  await says(page, JSON_SAYS);
});

test("a double click on Run starts the job once, and one on Stop leaves it stopped", async () => {
  const page = await open(
    block(JAVASCRIPT) + block('export default () => { console.log("looping"); for (;;); };'),
  );
  await button(page, "Run").first().dblclick();
  await says(page, JAVASCRIPT_SAYS);
  await button(page, "Run").last().press("Enter");
  await says(page, "looping");
  await button(page, "Stop").dblclick();
  await page.getByText("You stopped the job").waitFor();
  expect(await button(page, "Stop").count()).toBe(0);
});

test("a misspelled marker is reported under its block", async () => {
  const page = await open("<pre># dagling autplay\npass</pre><pre># Dagling\npass</pre>");
  await page.getByText('there is no option "autplay"').waitFor();
  await page.getByText('"# Dagling" is not a valid marker').waitFor();
});
