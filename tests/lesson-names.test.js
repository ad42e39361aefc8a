// The operators and counters that a lesson may name are those that a run can show.
import { createSession, loadHistory } from "dagling";
import { checkRun, parseLesson } from "dagling/lessons";
import { loadPython } from "dagling/python";
import { expect, test } from "vitest";
import { CACHING, ENGINE_COUNTERS, OPERATORS } from "../js/lessons/names.ts";

const NAMES = [...OPERATORS, ...CACHING];

/** These ask about an RDD, set something up or have no tasks, so no stage shows them. */
const UNSEEN =
  /^(get|set|is[CL_]|add|default|unpersist|localC|emptyRDD|toDebug|toJSON|broadcast|context|name|id$|stop|listFiles|statusTracker|version|uiWeb|pythonVer|constructor|act$|seed|composer|partitioner|lineage)|ccumulator$/;

async function unnoticed(session, names) {
  const history = await loadHistory(session.exportHistory());
  session.close();
  const checks = names.map((name) => ({ name, banned: [name] }));
  const lesson = { format: "dagling-lesson", version: 1, title: "T", language: "python", checks };
  const results = checkRun(parseLesson(lesson), { output: "", history });
  return results
    .filter(({ message }) => !message.startsWith("The job ran"))
    .map(({ name }) => name);
}

/** Calls each operator on an RDD of pairs, or of numbers, and runs what it gives. */
const PYTHON = `
from operator import add
from pyspark import RDD, SparkContext

sc = SparkContext.getOrCreate()
sc.setCheckpointDir("checkpoints")
open("in.txt", "w").write("a")
sc.parallelize([1]).saveAsPickleFile("pickles")
same, other = (lambda x: x), sc.parallelize([(1, 1), (2, 2)], 1)
ARGUMENTS = {
    "filter flatMap foreach foreachPartition groupBy keyBy map mapPartitions mapValues sortBy": [same],
    "reduce reduceByKey reduceByKeyLocally treeReduce": [add],
    "cartesian cogroup fullOuterJoin groupWith intersection join leftOuterJoin rightOuterJoin": [other],
    "subtract subtractByKey union zip": [other],
    "coalesce countApprox histogram lookup meanApprox partitionBy range repartition sumApprox": [1],
    "take takeOrdered top": [1],
    "fold foldByKey": [0, add],
    "aggregate aggregateByKey treeAggregate": [0, add, add],
    "combineByKey": [same, add, add],
    "flatMapValues": [range],
    "mapPartitionsWithIndex mapPartitionsWithSplit": [lambda _, x: x],
    "sample takeSample": [False, 1],
    "sampleByKey": [False, {1: 1, 2: 1}],
    "parallelize randomSplit": [[1]],
    "runJob": [other, same],
    "binaryFiles textFile wholeTextFiles": ["in.txt"],
    "pickleFile": ["pickles"],
    "saveAsPickleFile": ["more pickles"],
    "saveAsTextFile": ["texts"],
}
NUMERIC = """aggregate fold histogram mean meanApprox sampleStdev sampleVariance stats stdev sum sumApprox
    treeAggregate variance""".split()

for name in NAMES:
    rdd = sc.parallelize([1, 2] if name in NUMERIC else [(1, 1), (2, 2)], 1)
    args = next((args for names, args in ARGUMENTS.items() if name in names.split()), [])
    made = getattr(rdd if name in dir(RDD) else sc, name)(*args)
    if name in ("randomSplit", "toLocalIterator"):
        made = next(iter(made))
    (made + other if isinstance(made, RDD) else rdd).count()
print(*[name for name in dir(RDD) + dir(SparkContext) if name[0] != "_"])
`;

test("a ban notices each of Python's operators, and it has no others", async () => {
  const session = await createSession();
  const python = await loadPython();
  const { stdout, error } = python.run(session, `NAMES = ${JSON.stringify(NAMES)}${PYTHON}`);
  expect(error).toBeUndefined();
  const methods = stdout.split(/\s/).filter((name) => name && !UNSEEN.test(name));
  expect(new Set(methods)).toEqual(new Set(NAMES));
  expect(await unnoticed(session, NAMES)).toEqual([]);
}, 120_000);

test("JavaScript has no others", async () => {
  const { sparkContext: sc } = await createSession();
  const methodsOf = (object) =>
    object === Object.prototype
      ? []
      : [...Object.getOwnPropertyNames(object), ...methodsOf(Object.getPrototypeOf(object))];
  const methods = [sc, sc.range(0, 1)].flatMap((each) => methodsOf(Object.getPrototypeOf(each)));
  expect(methods).toContain("groupByKey");
  expect(methods.filter((name) => !NAMES.includes(name) && !UNSEEN.test(name))).toEqual([]);
});

test.each([
  ["cache", []],
  ["persist", []],
  ["glom", CACHING],
])("bans on caching, for a job that calls %s", async (method, passed) => {
  const session = await createSession();
  await session.sparkContext.range(0, 4)[method]().count();
  expect(await unnoticed(session, CACHING)).toEqual(passed);
});

test("the engine has the counters that a lesson may name", async () => {
  const session = await createSession({
    speculation: true,
    faults: [
      { kind: "fail-attempt", vertex: "Stage 0", task: 0 },
      { kind: "slow-attempt", vertex: "Stage 0", task: 1, ms: 100_000 },
    ],
  });
  await session.sparkContext
    .range(0, 80, 1, 8)
    .map((n) => [n % 2, n])
    .reduceByKey((a, b) => a + b)
    .count();
  const client = session.getDAGClient(session.listDAGs().dags[0].id);
  const groups = Object.entries(client.getDAGStatus(["GET_COUNTERS"]).counters);
  const paths = groups.flatMap(([group, all]) =>
    Object.keys(all).map((name) => `${group}.${name}`),
  );
  expect(new Set(paths)).toEqual(new Set(ENGINE_COUNTERS));
});
