// The verdicts of `dagling sweep` and `--compare` on Python scripts. spark.test.js has the real Spark.
import { chmodSync, existsSync } from "node:fs";
import { createSession } from "dagling";
import { loadPython } from "dagling/python";
import { sweep } from "dagling/testing";
import { afterEach, describe, expect, test, vi } from "vitest";
import { project } from "../support/cli.js";
import { withContext } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

describe("sweep", () => {
  const PAIRS = "sc.parallelize([(n % 2, n * n) for n in range(24)], 2)";
  const HELD = `${PAIRS}.mapPartitions(lambda rows: rows)`;
  let pythonPromise;

  async function createJob(body) {
    pythonPromise ??= loadPython();
    const python = await pythonPromise;
    return (session) => {
      const { error, stdout } = python.run(session, withContext(body));
      if (error) throw new Error(error);
      return stdout;
    };
  }

  test.each([
    `${HELD}.values().reduce(f)`,
    `${HELD}.values().fold(0, f)`,
    `${HELD}.values().treeReduce(f)`,
    `${HELD}.values().aggregate([0], lambda t, v: [t.append(f(t.pop(), v)), t][1], lambda a, b: [f(a[0], b[0])])`,
    `${HELD}.reduceByKey(f).collect()`,
    `${HELD}.reduceByKeyLocally(f)`,
    `${PAIRS}.partitionBy(2).reduceByKey(f, 2).collect()`,
    "sc.parallelize([n * 1e-12 for n in range(1, 7)]).reduce(f)",
  ])("tests the reducer of %s", async (expression) => {
    const createJobWith = (reducer) =>
      createJob(`f = lambda a, b: ${reducer}\nprint(${expression})`);
    const correct = await sweep(await createJobWith("a + b"), { runs: 12 });
    expect(correct.message).toBe("The answer was the same in 12 varied runs.");
    const job = await createJobWith("(a + b) / 2");
    const { message, counterexample } = await sweep(job, { runs: 12 });
    expect(message).toContain("not associative");
    expect(job(await createSession(counterexample.options))).toBe(counterexample.actual);
  });

  test("varies the order of values that are grouped after partitionBy", async () => {
    const job = await createJob(
      `print(${PAIRS}.partitionBy(2).groupByKey(2).mapValues(lambda values: list(values)[0]).collect())`,
    );
    expect((await sweep(job, { runs: 8 })).counterexample.cause).toBe("order");
  });

  test("reports printed object addresses as a limitation, and not as a finding", async () => {
    const { dagling } = project({
      "job.py": withContext(`print(${PAIRS}.groupByKey().collect())`),
    });
    const { code, stdout } = await dagling("sweep", "job.py", "--runs", "8");
    expect(code).toBe(0);
    expect(stdout).toMatch(/inconclusive\.\n.*ResultIterable.*use mapValues\(list\)\.\n$/);
  });

  test.each([
    ["+", { ok: true, inconclusive: false }],
    ["-", { ok: false }],
  ])("compares a file written with open(), for the reducer %s", async (operator, expected) => {
    const { dagling, path } = project({
      "job.py": withContext(
        `print(sc.range(9).reduce(lambda a, b: a ${operator} b), file=open("total.txt", "w"))`,
      ),
    });
    const { stdout } = await dagling("sweep", "job.py", "--runs", "8", "--json");
    expect(JSON.parse(stdout)).toMatchObject(expected);
    expect(existsSync(path("total.txt"))).toBe(false);
  });
});

describe("--compare", () => {
  /** `shellScript` stands in for spark-submit. */
  function compare(script, shellScript, ...flags) {
    const { dagling, path } = project({
      "bin/spark-submit": `#!/bin/sh\n${shellScript}\n`,
      "job.py": script,
    });
    chmodSync(path("bin/spark-submit"), 0o755);
    vi.stubEnv("SPARK_HOME", path("."));
    return dagling("run", "job.py", "--compare", ...flags);
  }
  const RUN_DRIVER = '"$PYSPARK_DRIVER_PYTHON" job.py';
  const IS_DAGLING = 'import gzip, os, sys\nis_dagling = sys.platform == "emscripten"\n';

  test.each([
    [
      "text",
      'open("a.txt", "w").write(f"{is_dagling}\\n")',
      /a\.txt on Spark\n.*\n-True\n\+False\n/,
    ],
    ["binary", 'open("a.bin", "wb").write(bytes([200 + is_dagling]))', /binary contents differ/],
    [
      "renamed",
      'os.mkdir("tmp")\nwith open("tmp/a", "w") as f: f.write(str(is_dagling))\nos.rename("tmp", "out")',
      /out\/a on Spark\n/,
    ],
    ["Spark-only", 'if not is_dagling: open("a", "w")', /a exists only after the run on Spark/],
    ["dagling-only", 'if is_dagling: open("a", "w")', /a exists only after the run on dagling/],
  ])("finds a difference in a %s file", async (_, body, difference) => {
    const { code, stdout, stderr } = await compare(IS_DAGLING + body, RUN_DRIVER);
    expect(code).toBe(1);
    expect(stdout + stderr).toMatch(difference);
  });

  test("ignores object addresses, gzip headers and removed files", async () => {
    const script = `${IS_DAGLING}print(object())
open("a.gz", "wb").write(gzip.compress(b"equal", mtime=1 + is_dagling))
open("scratch", "w").write(str(is_dagling))
os.remove("scratch")`;
    expect(await compare(script, RUN_DRIVER)).toMatchObject({
      code: 0,
      stderr: "dagling and Spark gave the same output\n",
    });
  });

  test("names files whose bytes differ for equal contents, and reports no difference", async () => {
    const script = `${IS_DAGLING}import pickle, zipfile
with zipfile.ZipFile("a.zip", "w") as archive:
    archive.writestr(zipfile.ZipInfo("a", (2000 + is_dagling, 1, 1, 0, 0, 0)), "equal")
with open("a.pickle", "wb") as file:
    pickle.dump("equal", file, 4 + is_dagling)`;
    const { code, stderr } = await compare(script, RUN_DRIVER);
    expect(code).toBe(0);
    expect(stderr).toMatch(/a\.pickle, as .*\n.*a\.zip, as .*\ninconclusive: 2 outputs/);
  });

  test("runs dagling with the master that Spark gets", async () => {
    const script = withContext("print(sc.master, sc.defaultParallelism)");
    expect(await compare(script, "echo 'local[4] 4'", "--spark", "local[4]")).toMatchObject({
      code: 0,
    });
  });

  test("gives a cluster dagling's parallelism, and names a save that it cannot read", async () => {
    const script = withContext(
      'sc.range(1).saveAsTextFile("out")\nprint(f"--conf spark.default.parallelism={sc.defaultParallelism}")',
    );
    const { code, stderr } = await compare(script, 'echo "$1 $2"', "--spark", "yarn");
    expect(code).toBe(0);
    expect(stderr).toMatch(
      /^warning: not compared: .*out, as Spark did not save.*\ninconclusive: 1 output/,
    );
  });

  test("rejects a fault that names no vertex", async () => {
    const flags = ["--fault", "fail-attempt:vertex=Map,task=0"];
    const { code, stderr } = await compare(withContext("sc.range(1).count()"), "", ...flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining('unknown vertex "Map"')]);
  });
});
