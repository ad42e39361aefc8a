import { createSession } from "dagling";
import { expect, test } from "vitest";
import { jobWith, project, wordCount } from "./support/cli.js";

const BROKEN = {
  vertices: [{ name: "A", paralelism: 1, source: { path: "a.txt" } }],
  edges: [{ from: "A", to: "B", movement: "broadcast" }],
};

test("validate lists every problem of every file", async () => {
  const { dagling } = project({ "good.json": wordCount(), "bad.json": BROKEN });
  expect(await dagling("validate", "good.json")).toMatchObject({
    code: 0,
    stdout: "good.json is valid\n",
  });
  const run = await dagling("validate", "bad.json", "good.json", "--json");
  expect(run.code).toBe(1);
  const [bad, good] = JSON.parse(run.stdout);
  expect(good).toEqual({ file: "good.json", problems: [] });
  for (const part of ['{ "file": "..." }', 'did you mean "parallelism"', 'unknown vertex "B"'])
    expect(bad.problems.join("\n")).toContain(part);
  expect(await dagling("validate", "gone.json", "bad.json")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('unknown vertex "B"'),
  });
});

test.each(["run", "dryrun"])("%s refuses a DAG with the problems validate lists", async (name) => {
  const { dagling } = project({ "bad.json": BROKEN });
  const { stdout } = await dagling("validate", "bad.json");
  const run = await dagling(name, "bad.json");
  expect(run).toMatchObject({ code: 2, stdout: "", stderr: `error: ${stdout}` });
});

test("dryrun prints the plan for the containers given", async () => {
  const { dagling } = project({ "dag.json": wordCount() });
  const { stdout } = await dagling("dryrun", "dag.json", "--containers", "1");
  expect(stdout).toMatch(/Tokenizer +2 +2 +default/);
  expect(stdout).toMatch(/Tokenizer +Summation +scatter-gather +wide, ordered/);
  expect(stdout).toContain("Critical path: Tokenizer -> Summation, 150 ms");
  const json = await dagling("dryrun", "dag.json", "--json");
  expect(JSON.parse(json.stdout)).toEqual((await createSession()).dryRun(wordCount()));
});

test("info gives the status, counters and trace that the run gave", async () => {
  const { dagling, read } = project({ "dag.json": wordCount() });
  const run = await dagling(
    ...["run", "dag.json", "--json", "--history", "run.json", "--trace", "live.json"],
    ...["--fault", "fail-attempt:vertex=Tokenizer,task=1"],
  );
  const info = await dagling("info", "run.json", "--json", "--trace", "saved.json");
  expect(JSON.parse(info.stdout).dags).toMatchObject(JSON.parse(run.stdout).dags);
  expect(read("saved.json")).toBe(read("live.json"));

  const { stdout } = await dagling("info", "run.json", "--counters");
  expect(stdout).toMatch(/Summation +SUCCEEDED +1 +1 +6 +0\n/);
  expect(stdout).toMatch(/Tokenizer +1 +1 +SUCCEEDED +Attempt 0 failed/);
  expect(stdout).toContain("NUM_FAILED_TASKS=1\n");
  expect((await dagling("info", "run.json", "--at=520")).stdout).toContain("0/3 tasks, 2 running");
  expect((await dagling("info", "run.json", "--filter=status=FAILED")).stdout).toContain("0 DAGs");
  expect((await dagling("info", "run.json", "--filter=colour=red")).code).toBe(2);
  expect((await dagling("info", "run.json", "--trace=run.json")).code).toBe(2);
});

test("info --logs prints what attempts logged", async () => {
  const { dagling } = project({ "job.mjs": jobWith("(ctx) => ctx.log('hi ' + ctx.taskIndex)") });
  await dagling("run", "job.mjs", "--history", "run.json");
  expect((await dagling("info", "run.json", "--logs")).stdout).toContain("task 1, attempt 0: hi 1");
});
