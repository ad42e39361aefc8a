// What Python jobs look like to the engine: stages, counters, faults, errors and limits.
import { createSession, loadHistory } from "dagling";
import { loadPython } from "dagling/python";
import { describe, expect, test } from "vitest";
import { runScript, withContext } from "./support.js";

const run = (body, options) => runScript(withContext(body), options);

async function printed(body, options) {
  const { error, stdout } = await run(body, options);
  expect(error).toBeUndefined();
  return stdout.trim();
}

const stagesOf = (job) =>
  job.getStages().map((stage) => ({
    operators: stage.operators.map(({ name, line }) => `${name}:${line}`).join(" "),
    tasks: stage.tasks,
    skipped: stage.skipped,
    written: stage.shuffleWriteRecords,
    read: stage.shuffleReadRecords,
  }));

describe("stages", () => {
  test("list the script's operators and lines, and count records", async () => {
    const { jobs, history } = await run(`
pairs = (sc.parallelize(range(1000), 4)
    .filter(lambda n: n % 2 == 0)
    .map(lambda n: (n % 5, n)))
sums = pairs.reduceByKey(lambda a, b: a + b, 3)
sums.collect()
sums.mapValues(str).count()
pairs.groupByKey().first()`);
    const map = { operators: "parallelize:3 filter:4 map:5", tasks: 4, skipped: false, read: 0 };
    const reduce = { tasks: 3, skipped: false, written: 0, read: 20 };
    expect(jobs.slice(0, 2).map(stagesOf)).toEqual([
      [
        { ...map, written: 20 },
        { ...reduce, operators: "reduceByKey:6 collect:7" },
      ],
      [
        { ...map, skipped: true, written: 0 },
        { ...reduce, operators: "reduceByKey:6 mapValues:8 count:8" },
      ],
    ]);
    expect(stagesOf(jobs[2])[0]).toEqual({ ...map, written: 500 });
    const { id, name, counters } = jobs[0].getDAGStatus(["GET_COUNTERS"]);
    expect(name).toBe("collect at job.py:7");
    expect(counters.TaskCounter).toMatchObject({
      INPUT_RECORDS_PROCESSED: 1020,
      OUTPUT_RECORDS: 25,
    });
    const saved = await loadHistory(history);
    expect(saved.at(Number.MAX_SAFE_INTEGER).getDAGClient(id).getStages()).toEqual(
      jobs[0].getStages(),
    );
  });

  test("count a range that is handed over whole", async () => {
    const { jobs } = await run("sc.range(1, 100, 3).mapPartitions(lambda p: [len(p)]).collect()");
    const { TaskCounter } = jobs[0].getDAGStatus(["GET_COUNTERS"]).counters;
    expect(TaskCounter).toMatchObject({ INPUT_RECORDS_PROCESSED: 33, OUTPUT_RECORDS: 2 });
  });

  test("count only what was read of a vast range", async () => {
    const { jobs } = await run("sc.range(10**11).mapPartitions(lambda p: (n for n in p)).take(3)");
    const { TaskCounter } = jobs[0].getDAGStatus(["GET_COUNTERS"]).counters;
    expect(TaskCounter.INPUT_RECORDS_PROCESSED).toBeGreaterThanOrEqual(3);
    expect(TaskCounter.INPUT_RECORDS_PROCESSED).toBeLessThan(10_000);
  });

  test("a join is one shuffle, or none if both sides are in place", async () => {
    const { jobs } = await run(`
left = sc.parallelize([(1, "a"), (2, "b"), (1, "c")]).mapValues(str.upper)
right = sc.parallelize([(1, "x")], 1)
left.join(right).collect()
placed = left.partitionBy(2).cache()
placed.count()
placed.join(placed).collect()`);
    expect(stagesOf(jobs[0])).toMatchObject([
      { operators: "parallelize:3 parallelize:4 mapValues:3 join:5", tasks: 3, written: 4 },
      { operators: "join:5 collect:5", tasks: 3, read: 4 },
    ]);
    expect(stagesOf(jobs[2])).toMatchObject([
      { skipped: true },
      { operators: "partitionBy:6 join:8 collect:8", read: 0 },
    ]);
  });

  test("attempts keep samples of their records, and what they print", async () => {
    const { jobs, stdout, stderr } = await run(
      `
pairs = sc.parallelize("abc", 1).map(lambda c: print("saw", c) or (c, 1))
pairs.groupByKey().mapValues(len).collect()`,
      { options: { sampleRecords: 2 } },
    );
    const [map, reduce] = jobs[0]
      .getStages()
      .map(({ name }) => jobs[0].getTasks(name)[0].attempts[0]);
    expect([stdout, stderr]).toEqual(["", "saw a\nsaw b\nsaw c\n"]);
    expect(map.logs).toEqual(["saw a", "saw b", "saw c"]);
    const pairs = ["('a', 1)", "('b', 1)"];
    expect(map.samples).toMatchObject({ input: ["'a'", "'b'"], output: pairs });
    expect(reduce.samples).toMatchObject({
      input: pairs,
      output: pairs,
      fetched: [{ records: [3] }],
    });
  });
});

describe("tasks", () => {
  test("log a line that is printed in parts as one", async () => {
    const { jobs } = await run(`
sc.parallelize(["a", "b\\nc", "\\n", "d"], 1).foreach(lambda part: print(part, end=""))`);
    const [stage] = jobs[0].getStages();
    expect(jobs[0].getTask(stage.name, 0).attempts[0].logs).toEqual(["ab", "c", "d"]);
  });

  test.each([
    ["{'a': 1, 'b': (2, 'c')}", "value.pop('a')"],
    ["{'a': [1]}", "value['a'].pop()"],
    ["[('a', ([1],))]", "value[0][1][0].pop()"],
    ["{1}", "value.pop()"],
  ])("each change a broadcast of %s for themselves alone", async (value, change) => {
    const body = `
shared = sc.broadcast(${value})
print(sc.parallelize(range(3), 3).map(lambda _: shared.${change}).collect(), shared.value)`;
    expect(await printed(body)).toBe(`[1, 1, 1] ${value}`);
  });

  test("send each key to its own partition, whichever pickler its batch needs", async () => {
    const body = `
from decimal import Decimal
pairs = [(key, Decimal(key) if key % 7 == 3 else key) for key in range(300)]
parts = sc.parallelize(pairs, 2).partitionBy(500).glom().collect()
print(parts == [[pair] for pair in pairs] + [[]] * 200)`;
    expect(await printed(body)).toBe("True");
  });
});

describe("errors", () => {
  test("name the line, the partition and the record, with none of our frames", async () => {
    const { exitCode, error } = await run(`
def invert(n):
    return 1 / n
sc.parallelize([4, 2, 1, 0]).map(lambda n: invert(n)).filter(bool).collect()`);
    expect(exitCode).toBe(1);
    expect(error).toContain("Py4JJavaError: map at job.py:5 failed in partition 1 on record 0:\n");
    expect(error.match(/File .*/g)).toEqual([
      'File "job.py", line 5, in <module>',
      'File "job.py", line 5, in <lambda>',
      'File "job.py", line 4, in invert',
    ]);
    expect(error).toMatch(/return 1 \/ n\n.*\nZeroDivisionError.*\n.*FAILED after 4 attempt/);
  });

  test.each([
    ["reduceByKey(max).collect()", "reduceByKey at job.py:3 failed in partition 0 on record 'abc'"],
    [
      "keyBy(list).groupByKey().count()",
      "groupByKey at job.py:3 failed in partition 0 on key ['a', 'b', 'c']",
    ],
    [
      "mapPartitions(lambda p: map(int, p)).map(str).count()",
      "mapPartitions at job.py:3 failed in partition 0 after reading record 'abc'",
    ],
    ["flatMap(len).count()", "flatMap at job.py:3 failed in partition 0 on record 'abc'"],
    [
      "mapPartitions(list).mapPartitions(lambda p: map(int, p)).count()",
      "mapPartitions at job.py:3 failed in partition 0:\nValueError",
    ],
    ["mapPartitions(lambda p: [next(p), next(p)]).mapPartitions(list).count()", "StopIteration"],
    ["sum()", "sum at job.py:3 failed in partition 0 after reading record 'abc'"],
    [
      "foreach(lambda _: next(iter(())))",
      "foreach at job.py:3 failed in partition 0 on record 'abc'",
    ],
    ["foreach(lambda _: __import__('sys').exit(3))", "SystemExit: 3"],
    ["repartition(0)", "repartition needs a whole number of partitions from 1"],
    ["colect()", "Did you mean: 'collect'?"],
  ])("%s", async (calls, message) => {
    expect((await run(`sc.parallelize(["abc"], 1).${calls}`)).error).toContain(message);
  });

  test.each([
    ["from pyspark.sql import functions", "pyspark.sql.functions"],
    ["from pyspark.sql.types import *", "pyspark.sql.types"],
    ["from pyspark.sql import Row", "pyspark.sql.Row"],
    ["import pyspark.mllib.recommendation", "pyspark.mllib"],
    ["from pyspark.sql import SparkSession; SparkSession(sc).read", "SparkSession.read"],
    ["sc.range(1).toDF()", "RDD.toDF"],
    ["sc._jsc.sc()", "SparkContext._jsc.sc"],
    ["sc._jvm.org.apache.hadoop", "SparkContext._jvm.org.apache.hadoop"],
    [
      "sc._jsc.hadoopConfiguration().set('mapred.min.split.size', 9)",
      "the Hadoop setting mapred.min.split.size",
    ],
    [
      "sc.stop(); SparkContext(conf=sc.getConf().set('spark.files.ignoreMissingFiles', True))",
      "the setting spark.files.ignoreMissingFiles=True",
    ],
  ])("%s fails by name", async (line, name) => {
    const { error, jobs } = await run(line);
    expect(error).toContain(`${name} is not supported`);
    expect(error.match(/File .*/g)).toEqual(['File "job.py", line 3, in <module>']);
    expect(jobs).toEqual([]);
  });

  test("a syntax error and sys.exit end the script as in Python", async () => {
    expect((await runScript("x = (")).error).toMatch(/job\.py", line 1[\s\S]*SyntaxError/);
    expect(await runScript("import sys; sys.exit(3)")).toMatchObject({ exitCode: 3 });
    expect(await runScript("import sys; sys.exit('no')")).toMatchObject({
      exitCode: 1,
      error: "no",
    });
    expect(await runScript("print('a', end=''); exit()")).toMatchObject({
      exitCode: 0,
      stdout: "a",
    });
  });

  test("a missing file is found when it is first needed", async () => {
    const { stdout, error } = await run(`
both = sc.textFile("nope").cache().union(sc.range(1)).distinct(2)
print("planned")
both.count()`);
    expect(stdout).toBe("planned\n");
    expect(error).toMatch(/Py4JJavaError: Input path does not exist: .*nope/);
  });

  test("run refuses what is not a script, and an unknown option", async () => {
    await expect(runScript(undefined)).rejects.toThrow("a script's text or bytes");
    await expect(runScript("", { arg: [] })).rejects.toThrow('no option "arg"');
    await expect(loadPython({ assets: "/nowhere" })).rejects.toThrow("cannot load Python from");
  });
});

describe("faults", () => {
  test("a failed attempt's updates are dropped, and its task runs again", async () => {
    const script = `
from pyspark import TaskContext
seen = sc.accumulator(0)
def flaky(n):
    seen.add(1)
    return n // TaskContext.get().attemptNumber()
print(sc.range(4).map(flaky).collect(), seen)`;
    expect(await printed(script)).toBe("[0, 1, 2, 3] 4");
  });

  test("lost output is computed again, and counted again", async () => {
    const script = `
calls = sc.accumulator(0)
print(sorted(sc.range(6).map(lambda n: calls.add(1) or (n % 2, n)).reduceByKey(max).collect()), calls)`;
    const faults = [{ kind: "lose-output", vertex: "Stage 0", task: 0, at: { progress: 0.5 } }];
    expect(await printed(script, { options: { faults } })).toBe("[(0, 4), (1, 5)] 9");
  });

  test.each(["kill-dag", "suspend-dag"])("%s fails the action, and saves nothing", async (kind) => {
    const options = { faults: [{ kind, at: { progress: 0.5 } }] };
    const script = `sc.range(8, numSlices=8).saveAsTextFile("out")`;
    const { error, files } = await run(script, { options });
    expect(error).toMatch(/saveAsTextFile at job.py:3\) (KILLED|SUSPENDED)/);
    expect(files.stat("out")).toBeUndefined();
  });

  test("tasks draw random numbers from the session's seed, and not from the driver's", async () => {
    const script = `
import random
random.seed(1)
print(sc.range(2).map(lambda _: random.random()).collect(), random.random())`;
    const [first, again, other] = [
      await printed(script),
      await printed(script),
      await printed(script, { options: { seed: 5 } }),
    ];
    expect(first).toBe(again);
    expect(first).not.toBe(other);
    for (const line of [first, other]) expect(line).toMatch(/\] 0.13436424411240122$/);
  });
});

describe("limits", () => {
  test.each([
    "collect()",
    "cache().count()",
    "keyBy(abs).partitionBy(2).count()",
    "saveAsTextFile('o')",
  ])("an endless partition is stopped at once by the budget in %s", async (calls) => {
    const script = `import itertools\nsc.range(1, numSlices=1).flatMap(itertools.count).${calls}`;
    const { error } = await run(script, { options: { maxMemoryBytes: 2 ** 19 } });
    expect(error).toMatch(/maxMemoryBytes[\s\S]*after 1 attempt/);
  });

  test("records that share one large object do not each get a copy", async () => {
    const script = `
table = list(range(20000))
print(sc.range(5000).map(lambda n: (n, table)).partitionBy(2).count())`;
    expect(await printed(script, { options: { maxMemoryBytes: 2 ** 22 } })).toBe("5000");
  });

  test("long chains of steps and unions fit the stack", async () => {
    const script = `
rdd = sc.range(2)
for _ in range(2000):
    rdd = rdd.map(lambda n: n + 1)
for _ in range(1200):
    rdd = rdd.union(sc.emptyRDD())
print(rdd.collect())`;
    expect(await printed(script)).toBe("[2000, 2001]");
  });

  test("endless recursion in a function is an ordinary error", async () => {
    const { error } = await run("def down(n): return down(n) + 1\nsc.range(1).map(down).collect()");
    expect(error).toContain("RecursionError");
  });
});

describe("one interpreter", () => {
  test("frees a script's data, and forgets its names and modules", async () => {
    const first = await run("import helper\nkept = sc.range(99).distinct().cache()\nkept.count()", {
      files: { "helper.py": "N = 1" },
    });
    expect(first).toMatchObject({ error: undefined, storedBytes: 0 });
    const files = { "helper.py": "N = 2" };
    expect(await printed("import helper\nprint(helper.N, 'kept' in dir())", { files })).toBe(
      "2 False",
    );
  });

  test("runs a script saved with a BOM and CRLF, with arguments and files left open", async () => {
    const script =
      "\ufeffimport sys, findspark\r\nfindspark.init()\r\nf = open('o', 'w'); f.write(str(sys.argv))";
    const { error, files } = await runScript(script, { name: "é.py", args: ["-x", "a b"] });
    expect(error).toBeUndefined();
    expect(new TextDecoder().decode(files.read("o"))).toBe("['é.py', '-x', 'a b']");
  });

  test("keeps what was written to files that a cycle holds open", async () => {
    const script = `
import helper
class Report:
    file = open("by-class", "wb")
Report.file.write(b"kept")
helper.note("kept")`;
    const helper = `file = open("by-module", "w")\ndef note(text): file.write(text)`;
    const { files } = await runScript(script, { files: { "helper.py": helper } });
    for (const name of ["by-class", "by-module"])
      expect(new TextDecoder().decode(files.read(name))).toBe("kept");
  });

  test("starts each script with the standard library's own settings", async () => {
    const script = `
import decimal, logging, random, sys, warnings
print(decimal.Decimal(1) / 8, sys.getrecursionlimit(), random.random() == random.Random(1).random())
warnings.warn("seen")
logging.basicConfig(stream=sys.stdout, level=logging.INFO, format="root %(message)s")
log = logging.getLogger("lab")
log.addHandler(logging.StreamHandler(sys.stdout))
log.info("once")
log.setLevel(logging.ERROR)
decimal.getcontext().prec = 1
sys.setrecursionlimit(5000)
random.seed(1)
warnings.simplefilter("ignore")`;
    for (const _ of [1, 2])
      expect(await runScript(script)).toMatchObject({
        stdout: "0.125 1000 False\nonce\nroot once\n",
        stderr: expect.stringMatching(/^job.py:4: UserWarning: seen\n.*\n$/),
      });
  });

  test("shares a session with JavaScript's RDDs", async () => {
    const [session, python] = await Promise.all([createSession(), loadPython()]);
    expect(await session.sparkContext.parallelize([1, 2]).count()).toBe(2);
    expect(python.run(session, withContext("print(sc.range(3).count())")).stdout).toBe("3\n");
    const stages = session
      .listDAGs()
      .dags.map(({ id }) => session.getDAGClient(id).getStages()[0].name);
    expect(stages).toEqual(["Stage 1", "Stage 0"]);
    session.close();
  });
});
