import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";
import { BIN, jobWith, project } from "./support/cli.js";

const job = (body) => `export default async ({ sparkContext: sc }, args) => {
  const pairs = sc.parallelize(Array.from({ length: 200 }, (_, n) => [n % 40, n]), 4);
  ${body};
};`;

const sweepJob = (code, ...flags) =>
  project({ "job.mjs": code }).dagling("sweep", "job.mjs", "--runs", "20", ...flags);

test.each(["wordcount.json", "ordered-wordcount.json", "longest-words.mjs"])(
  "examples/%s raises no alarm",
  async (name) => {
    const run = await project().dagling("sweep", fromRoot("examples", name), "--runs=30", "--json");
    expect(run).toMatchObject({ code: 0, stderr: "" });
    expect(JSON.parse(run.stdout)).toMatchObject({ ok: true, runs: 30 });
  },
);

test("examples/mean-of-means.mjs is caught, unless its partitions are held still", async () => {
  const { dagling } = project();
  const file = fromRoot("examples/mean-of-means.mjs");
  const run = await dagling("sweep", file, "--json");
  expect(run.code).toBe(1);
  expect(JSON.parse(run.stdout).counterexample).toMatchObject({
    cause: "partitioning",
    expected: 5,
  });
  expect((await dagling("sweep", file, "--vary", "faults", "--runs", "10")).code).toBe(0);
});

test("the command that it prints gives the varied answer in a shell", async () => {
  const { dagling, path } = project({
    "it's $a job.mjs": job("return (await pairs.values().reduce((a, b) => a - b)) + args.length"),
  });
  const { stdout } = await dagling("sweep", "it's $a job.mjs", "--containers=2", "--", "-x y");
  const [, plain, varied, command] = /Plain run: +(.*)\n +Varied run: (.*)\n.*\n(.*)/.exec(stdout);
  const script = `dagling() { "${process.execPath}" "${BIN}" "$@"; }; ${command}`;
  const replay = await promisify(execFile)("sh", ["-c", script], { cwd: path(".") });
  expect(replay.stdout).toBe(`${varied}\n`);
  expect(varied).not.toBe(plain);
});

test.each([
  ["logs its rows", (rdd) => `console.log("rows", await ${rdd}.collect())`],
  [
    "writes lines",
    (rdd) => `for (const r of await ${rdd}.collect()) process.stdout.write(r + "\\n")`,
  ],
  ["saves files", (rdd) => `await ${rdd}.saveAsTextFile("out")`],
])("a job that %s is judged by those", async (_, finish) => {
  const { dagling, path } = project({
    "right.mjs": job(finish("pairs.reduceByKey((a, b) => a + b)")),
    "wrong.mjs": job(finish("pairs.reduceByKey((a, b) => a - b)")),
  });
  const right = await dagling("sweep", "right.mjs", "--runs", "20");
  expect(right).toMatchObject({ code: 0, stdout: expect.stringMatching(/^.*\n$/) });
  const wrong = await dagling("sweep", "wrong.mjs", "--runs", "20");
  expect(wrong).toMatchObject({ code: 1, stdout: expect.stringContaining("Varied run") });
  expect(existsSync(path("out"))).toBe(false);
});

test("a large answer is shown by the rows that differ", async () => {
  const reducer = "(a, b) => (a % 1000 === 7 || b % 1000 === 7 ? 1000 * a + 7 : 0)";
  const run = await sweepJob(job(`return pairs.reduceByKey(${reducer}).collect()`));
  expect(run.stdout).toMatch(/Plain run only: +\[7,\d+\]\n +Varied run only: \[7,\d+\]\n/);
});

test("a DAG that fails only when it is varied is a finding", async () => {
  const run = await sweepJob(jobWith("(ctx) => { if (ctx.attempt > 0) throw new Error('again') }"));
  expect(run.code).toBe(1);
  expect(run.stdout).toMatch(/The varied run failed: DAG 1 one ended FAILED\n.*Error: again/);
});

test("a job that fails as it is cannot be swept", async () => {
  const run = await sweepJob(jobWith("() => { throw new Error('boom') }"), "--json");
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/^error: cannot sweep/) });
  expect(JSON.parse(run.stdout)).toEqual({ ok: false, error: expect.stringContaining("boom") });
});

test.each([
  ["has no output", "await pairs.count()", /returned, printed and saved nothing/],
  [
    "observes its partitions",
    "return pairs.glom().collect()",
    /partitioning of parallelize at job.mjs:2 was held fixed, because glom at job.mjs:3/,
  ],
  [
    "prints a varying value beside its result",
    'console.log(await pairs.values().reduce((a, b) => a - b)); return "done"',
    /printed differed between runs/,
  ],
])("reports an inconclusive sweep of a job that %s", async (_, body, limitation) => {
  const { code, stdout } = await sweepJob(job(body));
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^The answer .* 20 varied runs, but the sweep is inconclusive\.\n {2}\S.*\n$/,
  );
  expect(stdout).toMatch(limitation);
  expect(JSON.parse((await sweepJob(job(body), "--json")).stdout)).toMatchObject({
    ok: true,
    inconclusive: true,
    limitations: [expect.stringMatching(limitation)],
    message: expect.stringMatching(limitation),
  });
});

test.each([
  [
    "a reducer logs its arguments",
    job("console.log(await pairs.reduceByKey((a, b) => console.log(a, b) ?? a + b).collect())"),
  ],
  ["foreach prints the rows", job("await pairs.reduceByKey((a, b) => a + b).foreach(console.log)")],
  [
    "a processor logs after an await",
    jobWith('async (ctx) => { await ctx.sleep(1); console.log("task", ctx.taskIndex); }'),
  ],
])("passes a correct job in which %s", async (_, code) => {
  expect(await sweepJob(code)).toMatchObject({
    code: 0,
    stdout: "The answer was the same in 20 varied runs.\n",
  });
});

test("compares the lines that tasks print if the job has no other output", async () => {
  const run = await sweepJob(job("await pairs.reduceByKey((a, b) => a - b).foreach(console.log)"));
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining("not associative") });
});
