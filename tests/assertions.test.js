import { createSession, loadHistory } from "dagling";
import { checkRun, parseLesson } from "dagling/lessons";
import { assertCounters, assertReran, assertShuffles, reruns, shuffleCount } from "dagling/testing";
import { expect, test } from "vitest";

async function wordCount(faults) {
  const session = await createSession({ faults });
  const client = session.submitDAG({
    vertices: [
      {
        name: "Map",
        parallelism: 3,
        source: ["a b", "b", "a b"],
        processor: { builtin: "tokenize" },
      },
      { name: "Sum", parallelism: 1, processor: { builtin: "sum" } },
      { name: "Copy", parallelism: 2, processor: { builtin: "identity" } },
    ],
    edges: [
      { from: "Map", to: "Sum", movement: "scatter-gather", ordered: true },
      { from: "Sum", to: "Copy", movement: "broadcast" },
    ],
  });
  await client.waitForCompletion();
  return { session, client };
}

test("which tasks ran again, and why", async () => {
  const { session, client } = await wordCount([
    { kind: "fail-attempt", vertex: "Map", task: 2, attempts: [0, 1] },
    { kind: "reject-attempt", vertex: "Sum", task: 0 },
  ]);
  const dag = client.getDagIdentifierString();
  expect(reruns(session)).toEqual([
    { dag, vertex: "Map", task: 2, reasons: ["retry", "retry"] },
    { dag, vertex: "Sum", task: 0, reasons: ["rejected"] },
  ]);
  assertReran(client, { Sum: [0], Map: [2] });
  expect(() => assertReran(client, {})).toThrow("are Map[2], Sum[0], but should be none");
  expect(() => assertReran(client, { Map: [1, 2], Sum: [0] })).toThrow("should be Map[1], Map[2]");
});

test("a broadcast is no shuffle, and a skipped stage writes none", async () => {
  const { session, client } = await wordCount([]);
  assertShuffles(client, 1);
  const sums = session.sparkContext
    .range(0, 9)
    .keyBy((n) => n % 2)
    .reduceByKey(Math.max);
  for (let job = 0; job < 60; job++) await sums.count();
  expect(shuffleCount(session)).toBe(2);
  await sums
    .map((pair) => pair)
    .join(sums)
    .count();
  assertShuffles(session, { min: 3, max: 3 });
  expect(() => assertShuffles(session, { max: 2 })).toThrow("is 3, but should be at most 2");
});

test.each([
  [["broadcast"], 0],
  [["scatter-gather", "scatter-gather", "one-to-one"], 2],
])("shuffleCount and a lesson's shuffles agree on the edges %j", async (movements, expected) => {
  const session = await createSession();
  const edges = movements.map((movement, index) => ({ from: "A", to: `B${index}`, movement }));
  const vertices = ["A", ...edges.map(({ to }) => to)].map((name) => ({ name, parallelism: 1 }));
  await session.submitDAG({ vertices, edges }).waitForCompletion();
  const lesson = parseLesson({
    format: "dagling-lesson",
    version: 1,
    title: "Shuffles",
    language: "javascript",
    checks: [{ name: "Count", measure: "shuffles", atLeast: expected, atMost: expected }],
  });
  const history = await loadHistory(session.exportHistory());
  expect(shuffleCount(session)).toBe(expected);
  expect(checkRun(lesson, { output: "", history })).toMatchObject([{ passed: true }]);
});

test("counter bounds", async () => {
  const { client } = await wordCount([]);
  const check = (TaskCounter) => assertCounters(client, { TaskCounter });
  check({ REDUCE_INPUT_GROUPS: 2, REDUCE_INPUT_RECORDS: { min: 5, max: 6 }, ABSENT: 0 });
  expect(() => check({ REDUCE_INPUT_GROUPS: { min: 3 } })).toThrow(
    "is 2, but should be at least 3",
  );
  expect(() => check({ REDUCE_GROUPS: { max: 9 } })).toThrow("there is no counter");
  expect(() => check({ REDUCE_INPUT_GROUPS: { most: 1 } })).toThrow(
    "needs a number or { min, max }",
  );
  expect(() => assertCounters(client, { OUTPUT_RECORDS: 1 })).toThrow("given by group");
  expect(() => assertShuffles([], 0)).toThrow("a session or a DAG client");
});

test("rejects a session that no longer retains all of its DAGs", async () => {
  const session = await createSession({ retainDAGs: 1 });
  await session.sparkContext.range(0, 4).repartition(2).count();
  await session.sparkContext.range(0, 4).count();
  expect(() => assertShuffles(session, 0)).toThrow("has run 2 DAGs and retains only 1");
  session.purge();
  assertShuffles(session, 0);
});
