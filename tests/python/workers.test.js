// Worker and script isolation that real PySpark cannot record, as it depends on the session.
import { describe, expect, test } from "vitest";
import { runScript, withContext } from "./support.js";

const run = (body, options) => runScript(withContext(body), options);

describe("a worker", () => {
  const files = { "counter.py": "import itertools\nnext_value = itertools.count(1).__next__" };
  const countTwice = `
import counter
for _ in range(2):
    print(sc.parallelize(range(2), 2).map(lambda _: counter.next_value()).collect())`;

  test("keeps its modules from task to task, apart from other containers", async () => {
    const runOn = async (containers) =>
      (await run(countTwice, { files, options: { containers } })).stdout;
    expect(await runOn(1)).toBe("[1, 2]\n[3, 4]\n");
    expect(await runOn(2)).toBe("[1, 1]\n[2, 2]\n");
  });

  test("is lost with its container", async () => {
    const faults = [{ kind: "kill-container", dag: 2, container: 0, at: { progress: 0 } }];
    const { stdout } = await run(countTwice, { files, options: { containers: 1, faults } });
    expect(stdout).toBe("[1, 2]\n[1, 2]\n");
  });

  test("is new for each task if spark.python.worker.reuse is false", async () => {
    const conf = `sc.stop()\nsc = SparkContext(conf=sc.getConf().set("spark.python.worker.reuse", False))`;
    const { stdout } = await run(conf + countTwice, { files, options: { containers: 1 } });
    expect(stdout).toBe("[1, 1]\n[1, 1]\n");
  });

  test("has the variables that were set before the first SparkContext, as under `python`", async () => {
    const { stdout } = await runScript(`
import os
from pyspark import SparkContext
os.environ["EARLY"] = "1"
sc = SparkContext()
os.environ["LATE"] = "2"
print(sc.parallelize(["EARLY", "LATE"]).map(lambda name: os.environ.get(name)).collect())`);
    expect(stdout).toBe("['1', None]\n");
  });

  test("logs to its attempt and to stderr", async () => {
    const { jobs, stdout, stderr } = await run(`
import logging, sys
def log(value):
    logging.basicConfig(stream=sys.stdout, format="%(message)s")
    logging.warning("logged %s", value)
    sys.stdout.buffer.write(b"bytes\\n")
    print("error", file=sys.stderr)
sc.parallelize([1], 1).foreach(log)`);
    expect([stdout, stderr]).toEqual(["", "logged 1\nbytes\nerror\n"]);
    expect(jobs[0].getTask("Stage 0", 0).attempts[0].logs).toEqual(["logged 1", "bytes", "error"]);
  });

  test.each([
    ["import sys; sys.path.append('lib'); import hidden; f = hidden.f", "sc.addPyFile"],
    ["import functools\n@functools.cache\ndef f(n): pass", "define it in a module"],
  ])("explains why it cannot unpickle %j", async (definition, advice) => {
    const files = { "lib/hidden.py": "def f(n): pass" };
    expect((await run(`${definition}\nsc.range(1).foreach(f)`, { files })).error).toContain(advice);
  });
});

test("a script does not see an earlier script's changes to the standard library", async () => {
  const script = `
import builtins, csv, math, os
print(csv.field_size_limit(3), math.tau > 6, hasattr(builtins, "added"), os.environ.get("ADDED"))
math.tau = builtins.added = 0
os.environ["ADDED"] = "1"`;
  for (const _ of [1, 2]) expect((await runScript(script)).stdout).toBe("131072 True False None\n");
});

test("the settings of calendar and mimetypes belong to one process", async () => {
  const { stdout } = await run(`
import calendar, mimetypes
calendar.setfirstweekday(6)
print(sc.range(1).map(lambda _: mimetypes.add_type("a/b", ".ab") or calendar.firstweekday()).first())
print(calendar.firstweekday(), mimetypes.guess_type("x.ab")[0])`);
  expect(stdout).toBe("0\n6 None\n");
});

test.each([
  ["'a,b'.split(',', sys.maxsize)", "Use 2**31 - 1 in place of sys.maxsize"],
  ["sc.range(1).map(lambda _: len(range(sys.maxsize))).first()", "Use 2**31 - 1"],
  ["time.tzset()", "use zoneinfo.ZoneInfo"],
])("%s names the limit of WebAssembly", async (statement, advice) => {
  expect((await run(`import sys, time\n${statement}`)).error).toContain(advice);
});

test("under a SparkSession, only a function's exception is a PythonException", async () => {
  const { stdout } = await run(`
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
SparkSession.builder.getOrCreate()
for rdd in (sc.parallelize([0]).map(lambda n: 1 / n), sc.textFile("missing")):
    try:
        rdd.collect()
    except Exception as error:
        print(type(error).__name__, isinstance(error, PythonException))`);
  expect(stdout).toBe("PythonException True\nPy4JJavaError False\n");
});

test("log4j writes the messages at or above a logger's level to stderr", async () => {
  const { stderr } = await run(`
log4j = sc._jvm.org.apache.log4j
logger = log4j.LogManager.getLogger("app.job")
logger.info("hidden")
logger.warn("shown")
log4j.LogManager.getLogger("app").setLevel(log4j.Level.INFO)
logger.info("shown too")`);
  expect(stderr).toBe("WARN app.job: shown\nINFO app.job: shown too\n");
});

test("recursion through a built-in raises RecursionError, on the driver and in a task", async () => {
  const { stdout, error } = await run(`
import functools
def try_depth(depth):
    @functools.cache
    def cached(n):
        return n and 1 + cached(n - 1)
    def summed(n):
        return n and 1 + sum(summed(n - 1) for _ in [0])
    results = []
    for function in (cached, summed):
        try:
            results.append(function(depth))
        except RecursionError:
            results.append("RecursionError")
    return results
print(try_depth(200), sc.parallelize([200], 1).map(try_depth).first())
print(try_depth(5000), sc.parallelize([5000], 1).map(try_depth).first())`);
  expect(error).toBeUndefined();
  const failures = "['RecursionError', 'RecursionError']";
  expect(stdout).toBe(`[200, 200] [200, 200]\n${failures} ${failures}\n`);
});

describe("a broadcast", () => {
  const options = { maxMemoryBytes: 2 ** 20 };

  test("counts against maxMemoryBytes until it is dropped or destroyed", async () => {
    const script = `
for _ in range(5):
    sc.broadcast(bytes(600_000))
kept = sc.broadcast(bytes(600_000))
kept.destroy()
kept = sc.broadcast(bytes(600_000))
print("fits")
sc.broadcast(bytes(600_000))`;
    const { stdout, error, storedBytes } = await run(script, { options });
    expect([stdout, storedBytes]).toEqual(["fits\n", 0]);
    expect(error).toContain("maxMemoryBytes");
  });

  test("lives as long as an RDD whose closure was pickled with it", async () => {
    const { stdout } = await run(`
factor = sc.broadcast(10)
scaled = sc.range(3).map(lambda n: n * factor.value).cache()
factor = None
print(scaled.collect())`);
    expect(stdout).toBe("[0, 10, 20]\n");
  });
});
