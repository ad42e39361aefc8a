// Input past each limit that the docs state is refused, or cut, under a cap on memory and time.
// The lab's are in tests/browser/limits.test.js, and the grader's in tests/cli-grade.test.js.
import { describe, expect, test } from "vitest";
import { BIN, project } from "../support/cli.js";
import { capped } from "./capped.js";
import { killedAtOnce } from "./runs.js";

const PATIENT = { timeout: 300_000 };

describe("the caps stop", PATIENT, () => {
  test("an endless loop", async () => {
    expect((await capped(["-e", "for (;;);"], { seconds: 1 })).ending).toMatch(/^SIG/);
  });

  // Other systems accept the cap on memory, and ignore it.
  test.runIf(process.platform === "linux")("a wasm memory of 1 GiB", async () => {
    const grow = (pages) => capped(["-e", `new WebAssembly.Memory({ initial: 1 }).grow(${pages})`]);
    expect([(await grow(1024)).ending, (await grow(16_384)).ending]).toEqual([0, 1]);
  });
});

for (const file of ["engine", "memory", "runs", "links"]) {
  const url = new URL(`${file}.js`, import.meta.url);
  const { default: cases } = await import(url.href);
  describe(file, PATIENT, () => {
    test.each(Object.keys(cases))("%s", async (name) => {
      const code = `await (await import("${url}")).default[process.argv[1]]()`;
      const { ending, stderr } = await capped(["--input-type=module", "-e", code, name]);
      expect({ ending, stderr }).toEqual({ ending: 0, stderr: "" });
    });
  });
}

describe("the command", PATIENT, () => {
  const dagling = (files, args, caps) =>
    capped([BIN, ...args], { cwd: project(files).path(""), ...caps });

  test("describes 20 million tasks that never ran", async () => {
    const { ending, stdout } = await dagling({ "run.json": killedAtOnce(20) }, [
      "info",
      "run.json",
    ]);
    expect(ending).toBe(0);
    expect(stdout.match(/V0 +KILLED +1,?000,?000/g)).toHaveLength(20);
  });

  test.each([
    ["20,001 vertices", 20_001, 1, /20000 vertices/],
    ["1,000,001 tasks", 1, 1_000_001, /1000000/],
  ])("refuses a DAG file of %s", async (_, length, parallelism, message) => {
    const vertices = Array.from({ length }, (_, index) => ({ name: `V${index}`, parallelism }));
    const { ending, stderr } = await dagling({ "dag.json": { vertices } }, ["run", "dag.json"]);
    expect([ending, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  test.each(["run", "info"])("%s refuses JSON a million deep, whole or cut short", async (verb) => {
    for (const end of [`${"]".repeat(1e6)}}`, ""]) {
      const json = `{${verb === "info" ? '"format":"dagling-run",' : ""}"vertices":${"[".repeat(1e6)}${end}`;
      const { ending, stderr } = await dagling({ "deep.json": json }, [verb, "deep.json"]);
      expect([ending, stderr]).toEqual([2, expect.stringMatching(/128 deep|bad JSON/)]);
    }
  });

  test("refuses 1,000,001 partitions in Python, or four billion", async () => {
    const script = `
from operator import add
from pyspark import SparkContext
sc = SparkContext()
pairs = sc.parallelize([(1, 1), (2, 2)], 2)
ways = {
    "parallelize": lambda n: sc.parallelize([1], n),
    "a range": lambda n: sc.parallelize(range(10), n),
    "range": lambda n: sc.range(0, 10, 1, n),
    "repartition": pairs.repartition,
    "coalesce": lambda n: pairs.coalesce(n, True),
    "partitionBy": pairs.partitionBy,
    "reduceByKey": lambda n: pairs.reduceByKey(add, n),
    "groupByKey": pairs.groupByKey,
    "distinct": pairs.distinct,
    "join": lambda n: pairs.join(pairs, n),
    "sortByKey": lambda n: pairs.sortByKey(True, n),
    "cartesian": lambda n: sc.range(0, 1, 1, 1001).cartesian(sc.range(0, 1, 1, min(n, 10**6))),
}
for name, way in ways.items():
    for n in (10**6 + 1, 2**32 - 1):
        try:
            print(name, n, "ran", way(n).count(), flush=True)
        except Exception as error:
            print(name, n, "refused" if "1000000" in str(error) else repr(error), flush=True)
print(pairs.count())
`;
    const caps = { megabytes: 1024, seconds: 40 };
    const { ending, stdout } = await dagling({ "job.py": script }, ["run", "job.py"], caps);
    const lines = stdout.trimEnd().split("\n");
    expect(lines.filter((line) => !line.endsWith(" refused"))).toEqual(["2"]);
    expect([ending, lines.length]).toEqual([0, 25]);
  });
});
