import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { instance } from "@viz-js/viz";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";
import { BIN, jobWith, project, wordCount } from "./support/cli.js";
import { hostileDag, LOOP_JOB, SHOWN_NAMES } from "./support/drawn-jobs.js";

const graphviz = await instance();

/** The lines of text that Graphviz draws in each box, and on each edge. */
function drawnBy(dot) {
  const { objects, edges = [] } = graphviz.renderJSON(dot);
  const lines = ({ _ldraw_ }) => _ldraw_.flatMap(({ text }) => text ?? []);
  return { boxes: objects.map(lines), edges: edges.map(lines) };
}

const textsOf = (svg) => Array.from(svg.matchAll(/<text[^>]*>([^<]+)</g), (match) => match[1]);

test("a DAG file is drawn on stdout, with the numbers of its run", async () => {
  const { dagling } = project({ "dag.json": wordCount() });
  const { code, stdout } = await dagling("render", "dag.json");
  expect(code).toBe(0);
  expect(textsOf(stdout)).toEqual(
    expect.arrayContaining(["wordcount", "Tokenizer", "2/2", "Summation", "1/1", "6 records"]),
  );
  expect((await dagling("render", "dag.json", "--format", "mermaid")).stdout).toBe(
    `%% Drawn by dagling
flowchart LR
  v0("Tokenizer<br>2 tasks")
  v1("Summation<br>1 task")
  v0 ==>|"6 records<br>scatter-gather<br>ordered"| v1
`,
  );
});

test("a saved run gives the same bytes as its job, faults included", async () => {
  const { dagling } = project({ "dag.json": wordCount() });
  const fault = ["--containers", "2", "--fault", "fail-attempt:vertex=Tokenizer,task=1"];
  await dagling("run", "dag.json", ...fault, "--history", "run.json");
  for (const [flags, mark] of [
    [[], "several attempts"],
    [["--timeline"], "ran again"],
  ]) {
    const { stdout } = await dagling("render", "run.json", ...flags);
    expect(textsOf(stdout)).toContain(mark);
    expect(stdout).toBe((await dagling("render", "dag.json", ...fault, ...flags)).stdout);
  }
});

test("a loop is folded, and another DAG or moment can be chosen", async () => {
  const { dagling } = project({ "loop.mjs": LOOP_JOB });
  const draw = (...flags) => dagling("render", "loop.mjs", "--format", "dot", ...flags);
  const boxes = async (...flags) => drawnBy((await draw(...flags)).stdout).boxes;
  const folded = await draw();
  expect(folded.stderr).toContain("keys: 3\n");
  expect(folded.stderr).toContain("This is the last of 2 DAGs");
  expect(drawnBy(folded.stdout).boxes.map(([name]) => name)).toEqual([
    "round 6 of 6",
    "Stage 0",
    "Stage 2",
    "Stage 7",
    "Stage 8",
  ]);
  expect(await boxes("--unfold")).toHaveLength(8);
  expect(await boxes("--dag", "1")).toEqual([
    ["Stage 0", "parallelize", "map", "3 tasks"],
    ["Stage 1", "reduceByKey, cached", "count", "3 tasks"],
  ]);
  expect((await boxes("--at", "520")).map((box) => box.at(-1))).toEqual([
    "3 tasks, running",
    "3 tasks, waiting",
  ]);
});

test("a skipped stage keeps its number of tasks, and a shuffle that nothing read says so", async () => {
  const job = `export default async ({ sparkContext: sc }) => {
    const sums = sc.range(0, 90, 1, 40).map((n) => [n % 9, n]).partitionBy(40).groupByKey(3).cache();
    await sums.count();
    await sums.count();
  };`;
  const { dagling } = project({ "twice.mjs": job });
  const texts = textsOf((await dagling("render", "twice.mjs")).stdout);
  const saying = (pattern) => texts.filter((text) => pattern.test(text));
  expect(saying(/^\d+ tasks$/)).toEqual(["40 tasks", "40 tasks"]);
  expect(saying(/records|not read/)).toEqual(["not read", "not read"]);
});

test("a PySpark script is drawn, and its prints stay out of the drawing", async () => {
  const { dagling } = project({
    "job.py": `from pyspark import SparkContext
print(SparkContext().parallelize("abab", 2).map(lambda c: (c, 1)).groupByKey().count())`,
  });
  const { stdout, stderr } = await dagling("render", "job.py", "-q", "--format", "dot");
  expect(stderr).toBe("2\n");
  expect(drawnBy(stdout).edges).toEqual([["4 records", "groupByKey"]]);
});

test("Graphviz draws every name as the text that it is", async () => {
  const { dagling } = project({ "dag.json": hostileDag });
  const { stdout } = await dagling("render", "dag.json", "--format", "dot");
  const { document } = parseHTML(graphviz.renderString(stdout, { format: "svg" }));
  const texts = Array.from(document.querySelectorAll("text"), (text) => text.textContent);
  expect(texts).toEqual(expect.arrayContaining(SHOWN_NAMES));
});

test("Mermaid's labels hold nothing but words and character codes", async () => {
  const { dagling } = project({ "dag.json": hostileDag });
  const { stdout } = await dagling("render", "dag.json", "--format", "mermaid");
  const labels = Array.from(
    stdout.matchAll(/^ {2}v\d+\("(.*)<br>1 task"\)$/gm),
    (match) => match[1],
  );
  const decode = (label) => label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code));
  expect(labels.map(decode)).toEqual(SHOWN_NAMES);
  expect(labels.join().replace(/#\d+;/g, "")).toMatch(/^[\p{L}\d ,()-]+$/u);
  expect(stdout).not.toContain("direction TB");
});

test("a job that fails is drawn, and exits with 1", async () => {
  const { dagling, read } = project({ "job.mjs": jobWith(`() => { throw new Error("no"); }`) });
  const { code, stdout } = await dagling("render", "job.mjs", "-o", "job.svg");
  expect([code, stdout]).toEqual([1, ""]);
  expect(textsOf(read("job.svg"))).toContain("failed");
});

test.each([
  {
    "my jobs/job.mjs": `import fail from "../lib (old)/fail.cjs";
export default ({ sparkContext: sc }) => {
  console.log(new Error("caught"));
  return sc.parallelize([1]).map((n) => fail(n)).count();
};`,
    "lib (old)/fail.cjs": "module.exports = () => require('fs').readFileSync(__dirname + '/gone');",
  },
  {
    "job.mjs": `export default (session) => session.submitDAG({
  vertices: [{ name: "A", parallelism: 1, processor() {}, commit() { throw new Error("no"); } }],
});`,
  },
  {
    "job.py": "import pyspark, fail\npyspark.SparkContext().parallelize([1]).map(fail.now).count()",
    "fail.py": "def now(n):\n    return n / 0",
  },
])("a failure is published without the author's folders (%#)", async (files) => {
  const made = [];
  for (const { dagling, path, read } of [project(files), project(files)]) {
    const job = path(Object.keys(files)[0]);
    await dagling("run", job, "--history", "run.json");
    for (const output of ["a.html", "a.svg"]) await dagling("render", job, "-o", output);
    await dagling("render", job, "--timeline", "-o", "b.svg");
    const packed = /id="run">([^<]*)/.exec(read("a.html"))[1];
    const run = gunzipSync(Buffer.from(packed, "base64")).toString();
    expect(run).toMatch(/[ (]job\.mjs:\d+:\d+|File \\"fail\.py/);
    made.push([run, ...["run.json", "a.html", "a.svg", "b.svg"].map(read)]);
  }
  expect(made[0].join().match(/.{0,80}dagling-cli-.{80}/g)).toBe(null);
  expect(made[0]).toEqual(made[1]);
});

test("a job that fails before its first DAG says that nothing was drawn", async () => {
  const { dagling, read } = project({
    "dag.json": wordCount(),
    "job.mjs": 'export default () => { throw new Error("early"); };',
  });
  await dagling("render", "dag.json", "-o", "a.svg");
  const earlier = read("a.svg");
  const { code, stderr } = await dagling("render", "job.mjs", "-o", "a.svg");
  expect(stderr).toMatch(
    /early\n.*\nerror: there is nothing to draw: job.mjs has 0 DAGs, so a.svg is left as it was\n$/,
  );
  expect([code, read("a.svg")]).toEqual([1, earlier]);
});

test("a job that ends the process does not pass for one that was drawn", async () => {
  const { dagling } = project({ "job.mjs": "export default () => process.exit(0);" });
  const { code, stderr } = await dagling("render", "job.mjs");
  expect([code, stderr]).toEqual([1, "error: the job ended the process, so nothing was drawn\n"]);
});

test("what is too large for an SVG is said to be, and is whole in DOT", async () => {
  const vertices = Array.from({ length: 300 }, (_, index) => ({
    name: `v${index}`,
    parallelism: 1,
  }));
  const { dagling } = project({ "dag.json": { vertices } });
  const { stdout, stderr } = await dagling("render", "dag.json", "-q");
  expect(stderr).toContain("warning: the graph is too large");
  expect(textsOf(stdout)).toContain("The first 250 of 300 vertices.");
  const dot = await dagling("render", "dag.json", "-q", "--format", "dot");
  expect(drawnBy(dot.stdout).boxes).toHaveLength(300);
});

test("a timeline of thousands of tasks is read to its end", async () => {
  const { dagling } = project({ "dag.json": { vertices: [{ name: "Many", parallelism: 3000 }] } });
  const { code, stdout } = await dagling("render", "dag.json", "--timeline");
  expect(code).toBe(0);
  // A critical path is drawn only once every attempt is known.
  expect(stdout).toMatch(/<path class="critical" d="M[^"]{200,}"/);
});

test("--output replaces an earlier drawing, and nothing else", async () => {
  const logo = '<svg xmlns="http://www.w3.org/2000/svg"/>';
  const { dagling, read } = project({ "dag.json": wordCount(), "logo.svg": logo });
  for (const format of ["html", "mermaid", "dot", "svg", "svg"])
    expect((await dagling("render", "dag.json", "--format", format, "-o", "out")).code).toBe(0);
  const refused = await dagling("render", "dag.json", "-o", "logo.svg");
  expect([refused.code, read("logo.svg")]).toEqual([2, logo]);
  const input = await dagling("render", "dag.json", "--format", "dot", "-o", "dag.json");
  expect(input.stderr).toContain("would overwrite the input dag.json");
});

test.each([
  ["dag.json -o out.png", "cannot tell a format from out.png"],
  ["dag.json --timeline -o out.dot", "--timeline does not apply to DOT"],
  ["dag.json --dag 2 -o out.svg", "there is no DAG 2: dag.json has 1 DAG"],
  ["idle.mjs -o out.svg", "there is nothing to draw: idle.mjs has 0 DAGs"],
  ["run.json --seed 1", "--seed does not apply to a saved run"],
  ["run.json", "run.json: "],
  ["gone.py", "cannot read gone.py"],
])("render %s is refused", async (command, message) => {
  const { dagling, path } = project({
    "dag.json": wordCount(),
    "idle.mjs": "export default () => 1;",
    "run.json": { format: "dagling-run" },
  });
  const { code, stdout, stderr } = await dagling("render", ...command.split(" "));
  expect([code, stdout, existsSync(path("out.svg"))]).toEqual([2, "", false]);
  expect(stderr).toContain(message);
});

test.each([
  [2500, ["0 s", "0.5 s", "1 s", "1.5 s"]],
  [90_000, ["0 s", "10 s", "20 s", "30 s"]],
  [1_200_000, ["0 min", "5 min", "10 min", "15 min"]],
  [7_500_000, ["0 h", "0.5 h", "1 h", "1.5 h"]],
])("a timeline of %i ms has round times, all in one unit", async (ms, first) => {
  const job = `export default (session) => session.submitDAG({
    vertices: [{ name: "Only", parallelism: 1, processor: (ctx) => ctx.sleep(${ms}) }],
  }).waitForCompletion();`;
  const { stdout } = await project({ "job.mjs": job }).dagling("render", "job.mjs", "--timeline");
  const times = textsOf(stdout).filter((text) => /^[\d.]+ \w+$/.test(text));
  expect(times.slice(0, 4)).toEqual(first);
});

test("the manual's picture is what its command draws", async () => {
  const fault = ["--fault", "kill-container:container=0,at=70%"];
  const file = fromRoot("examples/wordcount.json");
  const { stdout } = await project().dagling("render", file, ...fault, "--timeline");
  expect(textsOf(stdout)).toEqual(textsOf(readFileSync(fromRoot("docs/timeline.svg"), "utf8")));
});

test("the other commands do not pay for the drawing code", () => {
  expect(readFileSync(BIN, "utf8")).not.toMatch(/node_modules\/(@dagrejs|lit|linkedom|micromark)/);
});
