// Needs real PySpark, which `npm run test:spark` installs and keeps on loopback.
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { RECORDINGS, recording, withContext } from "./support.js";

// If the two agree and print the recording, the recording is still what PySpark prints.
test.each(RECORDINGS)("$name is the same on Spark", async ({ script, files, stdout }) => {
  const { dagling } = project({ ...files, "job.py": script });
  expect(await dagling("run", "job.py", "--compare")).toMatchObject({
    code: 0,
    stdout,
    stderr: "dagling and Spark gave the same output\n",
  });
});

test("--spark runs the file on Spark alone", async () => {
  const { script, files, stdout } = recording("word-count");
  const { dagling } = project({ ...files, "job.py": `${script}print(sc._gateway is not None)` });
  const ran = await dagling("run", "job.py", "--spark", "local[2]");
  expect(ran).toMatchObject({ code: 0, stdout: `${stdout}True\n` });
});

test("--compare shows where the output and the saved files differ", async () => {
  const { dagling } = project({
    "job.py": withContext(`
import sys
print("a remark", file=sys.stderr)
print(sys.platform != "emscripten")
sc.parallelize([sys.platform != "emscripten"], 1).saveAsTextFile("out")`),
  });
  const { code, stdout } = await dagling("run", "job.py", "--spark", "local[2]", "--compare");
  expect(code).toBe(1);
  expect(stdout).toContain("@@ -1,1 +1,1 @@\n-False\n+True\n");
  expect(stdout).toMatch(/part-00000 on Spark\n.*\n-False\n\+True\n$/);
});

test("--compare tells which side failed, and why", async () => {
  const { dagling } = project({
    "job.py": "import sys\nassert sys.platform == 'emscripten', 'native'",
  });
  const { code, stderr } = await dagling("run", "job.py", "--compare");
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: the job failed on Spark:[\s\S]*AssertionError: native/);
});

test.each(["local", "local[4]", "local[*]"])(
  "--compare agrees with Spark on %s",
  async (master) => {
    const { dagling } = project({
      "job.py": withContext(`
import json
numbers = sc.parallelize(range(12))
print(sc.master, sc.defaultParallelism, numbers.glom().collect())
with open("totals.json", "w") as file:
    json.dump(numbers.keyBy(bool).reduceByKey(max).collect(), file)
numbers.saveAsTextFile("out", "org.apache.hadoop.io.compress.BZip2Codec")
sc.addFile("totals.json")
print(sc.broadcast(1).value)`),
    });
    expect(await dagling("run", "job.py", "--compare", "--spark", master)).toMatchObject({
      code: 0,
      stderr: "dagling and Spark gave the same output\n",
    });
  },
);

test("--compare shows where files written with open() differ", async () => {
  const { dagling } = project({
    "job.py": withContext(`
import sys
is_spark = sys.platform != "emscripten"
open("result.txt", "w").write(f"{is_spark}\\n")
if is_spark:
    open("extra.txt", "w")`),
  });
  const { code, stdout, stderr } = await dagling("run", "job.py", "--compare");
  expect(code).toBe(1);
  expect(stdout).toMatch(/result\.txt on Spark\n.*\n-False\n\+True\n$/);
  expect(stderr).toContain("extra.txt exists only after the run on Spark");
});
