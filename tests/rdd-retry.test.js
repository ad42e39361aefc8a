// An operator's own job, or its listing of files, fails once. The next use of the RDD retries it.
import { expect, test } from "vitest";
import { openSession } from "./support/dag.js";

const KILL_FIRST_JOB = { faults: [{ kind: "kill-dag", at: { ms: 100 } }] };
const createSorted = ({ sparkContext }) => sparkContext.range(0, 100, 1, 4).sortBy((n) => -n);

test.each([
  ["sortBy", createSorted, 99],
  ["zipWithIndex", ({ sparkContext }) => sparkContext.range(0, 100, 1, 4).zipWithIndex(), [0, 0]],
])("the action after a killed job of %s succeeds", async (_, createRdd, expected) => {
  const rdd = createRdd(await openSession(KILL_FIRST_JOB));
  await expect(rdd.count()).rejects.toThrow("KILLED");
  expect([await rdd.count(), await rdd.first()]).toEqual([100, expected]);
});

test("calls made before and after the failure are retried with it", async () => {
  const session = await openSession(KILL_FIRST_JOB);
  const sorted = createSorted(session).cache();
  let callCount = 0;
  const counted = sorted.filter(() => ++callCount).cache();
  await expect(counted.count()).rejects.toThrow("KILLED");
  const united = session.sparkContext.union(counted, counted.sortBy(Number));
  expect(united.getNumPartitions()).toBe(8);
  expect([await united.count(), callCount]).toEqual([200, 100]);
});

test("a job that always fails is retried only by the actions that depend on it", async () => {
  const session = await openSession();
  const numbers = session.sparkContext.range(0, 9);
  const broken = numbers.sortBy(() => JSON.parse("{"));
  for (const rdd of [broken, broken.map(String)])
    await expect(rdd.count()).rejects.toThrow("SyntaxError");
  expect(await numbers.count()).toBe(9);
  expect(session.getMetrics().dagsSubmitted).toBe(3);
});

test("a file that was missing is found once it exists", async () => {
  const { sparkContext } = await openSession({ files: {} });
  const lines = sparkContext.textFile("out");
  await expect(lines.count()).rejects.toThrow("out");
  await sparkContext.range(0, 3).saveAsTextFile("out");
  expect(await lines.collect()).toEqual(["0", "1", "2"]);
});
