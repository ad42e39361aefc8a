// `dagling run` and `dagling sweep` on .py files.
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { createSession } from "dagling";
import { loadPython } from "dagling/python";
import { afterEach, describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.js";
import { RECORDINGS, recording, withContext } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

describe("run", () => {
  // A process for each would take most of a minute. `npm run test:spark` does that.
  test("every recorded script prints what PySpark does, on real files", async () => {
    const python = await loadPython();
    for (const [index, { name, script, files, stdout }] of RECORDINGS.entries()) {
      python.pyodide.mountNodeFS(`/project-${index}`, project(files).path(""));
      python.pyodide.FS.chdir(`/project-${index}`);
      const session = await createSession();
      expect(python.run(session, script), name).toMatchObject({ error: undefined, stdout });
      session.close();
    }
  }, 180_000);

  test("takes faults, and saves a history with the script's stages", async () => {
    const { script, files, stdout } = recording("word-count");
    const { dagling, read } = project({ ...files, "job.py": script });
    const fault = "fail-attempt:vertex=Stage 1,task=0";
    const ran = await dagling("run", "job.py", "--fault", fault, "--history", "run.json");
    expect(ran).toMatchObject({ code: 0, stdout });
    expect(ran.stderr).toContain("1 failed attempt");
    expect(read("run.json")).toContain("reduceByKey at job.py:12");
  });

  test("gives the script its arguments, stdin and modules, and leaves stdout untouched", async () => {
    const { start, read } = project({
      "src/helper.py": "def shout(text): return text.upper()",
      "src/job.py": withContext(`
import sys, helper
sc.parallelize(sys.stdin, 1).map(str.strip).map(helper.shout).saveAsTextFile(sys.argv[1])
print(sys.argv, "\\x1b[1m\\r", end="")`),
    });
    vi.stubEnv("PYTHONHOME", "/another/python");
    const { child, done } = start("run", "src/job.py", "out", "--", "-x");
    child.stdin.end("a\nb\n");
    expect(await done).toMatchObject({ code: 0, stdout: "['src/job.py', 'out', '-x'] \x1b[1m\r" });
    expect(read("out/part-00000")).toBe("A\nB\n");
  });

  test("a crash of the interpreter is named, with the script's line", async () => {
    const script = withContext(`
print("Stack (most recent call first):", flush=True)
left, right = [], []
for _ in range(100_000):
    left, right = [left], [right]
left == right`);
    const { code, stdout, stderr } = await project({ "job.py": script }).dagling("run", "job.py");
    expect([code, stdout]).toEqual([1, "Stack (most recent call first):\n"]);
    expect(stderr).toContain('calls or data were nested too deeply, at "job.py", line 7');
  });

  test("a failed script exits with 1, and a missing one with 2", async () => {
    const script = withContext(`print("before")\nsc.parallelize(["x"]).map(int).collect()`);
    const { dagling } = project({ "job.py": script });
    const { code, stdout, stderr } = await dagling("run", "job.py");
    expect([code, stdout]).toEqual([1, "before\n"]);
    expect(stderr).toContain("map at job.py:4 failed in partition 1 on record 'x'");
    expect(stderr).not.toMatch(/pyspark\/|\.js:/);
    expect(await dagling("run", "nope.py")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("cannot read nope.py"),
    });
  });
});

describe("sweep", () => {
  test("passes a correct job, and leaves the disk as it was", async () => {
    const { dagling, path, read } = project({
      "in/a.txt": "to be or\nnot to be\nthat is\n",
      "out/precious": "kept",
      "job.py": withContext(`
import shutil
shutil.rmtree("out")
open("in/a.txt", "a").write("to\\n")
counts = sc.textFile("in").flatMap(str.split).map(lambda w: (w, 1)).reduceByKey(lambda a, b: a + b)
lengths = counts.keys().keyBy(len).groupByKey().mapValues(sorted)
print(counts.join(counts).collect(), lengths.collect(), sc.range(99).sortBy(lambda n: -n).glom().first())
counts.saveAsTextFile("out")`),
    });
    const { code, stdout } = await dagling("sweep", "job.py", "--runs", "30", "--json");
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { ok: true, runs: 30 }]);
    expect(readdirSync(path("out"))).toEqual(["precious"]);
    expect(read("in/a.txt")).toBe("to be or\nnot to be\nthat is\n");
  });

  test("refuses a shell command, which would reach the real disk", async () => {
    const { dagling, read } = project({
      "out/precious": "kept",
      "job.py": `import os\nos.system("rm -r out")`,
    });
    const { stderr } = await dagling("sweep", "job.py");
    expect(stderr).toMatch(/line 2[\s\S]*os.system cannot run 'rm -r out'.*shutil.rmtree/);
    expect(read("out/precious")).toBe("kept");
  });

  test.each([
    ["partitioning", "print(sc.parallelize([1, 2, 3, 4, 5, 6]).reduce(lambda a, b: a - b))"],
    ["order", "sc.range(9).groupBy(bool).mapValues(lambda g: list(g)[0]).saveAsTextFile('out')"],
    ["faults", "n = sc.accumulator(0)\nsc.range(4).map(n.add).distinct().count()\nprint(n)"],
  ])("finds a job that depends on %s", async (cause, body) => {
    const { dagling } = project({ "job.py": withContext(body) });
    const { code, stdout } = await dagling("sweep", "job.py", "--json");
    expect([code, JSON.parse(stdout).counterexample.cause]).toEqual([1, cause]);
  });
});

/** The real spark-submit is in spark.test.js. This one only shows what it was given. */
describe("--spark", () => {
  function withSubmit(shell, files) {
    const scratch = project({ "bin/spark-submit": `#!/bin/sh\n${shell}\n`, ...files });
    chmodSync(scratch.path("bin/spark-submit"), 0o755);
    vi.stubEnv("SPARK_HOME", scratch.path("."));
    return scratch;
  }

  test("hands over the file and its arguments as they are", async () => {
    const { dagling } = withSubmit(`printf '%s|' "$@"; exit 7`, {
      "a b.py": 'SparkContext("local")',
    });
    const { code, stdout, stderr } = await dagling(
      "run",
      "a b.py",
      "--spark",
      "yarn",
      "--",
      "-x",
      "$y",
    );
    expect([code, stdout]).toEqual([1, "--master|yarn|a b.py|-x|$y|"]);
    expect(stderr).toContain("names a local master");
  });

  test("--compare shows a difference, and writes nothing itself", async () => {
    const script = withContext(`sc.range(1).saveAsTextFile("out")\nprint("same\\nours")`);
    const { dagling, path } = withSubmit("echo same; echo theirs", { "job.py": script });
    const { code, stdout } = await dagling("run", "job.py", "--compare");
    expect([code, stdout]).toEqual([
      1,
      "--- stdout on dagling\n+++ stdout on Spark\n@@ -1,2 +1,2 @@\n same\n-ours\n+theirs\n",
    ]);
    expect(existsSync(path("out"))).toBe(false);
  });

  test.each([
    [["job.py", "--spark", "local"], /cannot start .*spark-submit: it was not found/],
    [["job.mjs", "--spark", "local"], /--spark needs a .py job/],
    [["job.py", "--spark", "local", "--fault", "random:rate=0.1"], /--fault cannot be used/],
  ])("refuses %j", async (args, message) => {
    const { dagling, path } = project({ "job.py": "" });
    vi.stubEnv("SPARK_HOME", path("."));
    const { code, stderr } = await dagling("run", ...args);
    expect(code).toBe(2);
    expect(stderr).toMatch(message);
  });
});
