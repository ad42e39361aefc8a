import { createSession, loadHistory } from "dagling";
import { expect, test } from "vitest";

const dag = {
  vertices: [
    { name: "A", parallelism: 2, source: ["x y x", "y z"], processor: { builtin: "tokenize" } },
    { name: "B", parallelism: 3, processor: { builtin: "sum" } },
  ],
  edges: [{ from: "A", to: "B", movement: "scatter-gather", ordered: true }],
};

/** For each stage of the session's last DAG, its tasks' samples, by way of a saved run. */
async function samplesOf(options, job) {
  const session = await createSession(options);
  await job(session);
  const now = (await loadHistory(JSON.stringify(session.exportHistory()))).at();
  session.close();
  const client = now.getDAGClient(now.listDAGs().dags[0].id);
  return client
    .getStages()
    .map(({ name }) => client.getTasks(name).map(({ attempts }) => attempts.at(-1).samples));
}

const runDag = (session) => session.submitDAG(dag).waitForCompletion();

test("a session keeps no samples unless it is asked to", async () => {
  expect((await samplesOf({}, runDag)).flat()).toEqual(new Array(5).fill(null));
});

test("a DAG's tasks keep their first records, and who sent them how many", async () => {
  const [writers, readers] = await samplesOf({ sampleRecords: 2 }, runDag);
  expect(writers[1].input).toEqual(['"y z"']);
  expect(writers[1].output.toSorted()).toEqual(['["y", 1]', '["z", 1]']);
  expect(writers[0].output).toHaveLength(2);
  const sent = (writer) =>
    readers.reduce((sum, { fetched }) => sum + fetched[0].records[writer], 0);
  expect([sent(0), sent(1)]).toEqual([3, 2]);
  expect(readers.flatMap(({ output }) => output).toSorted()).toEqual([
    '["x", 2]',
    '["y", 2]',
    '["z", 1]',
  ]);
});

test("an RDD's tasks keep them from sources, shuffles and caches, after combining", async () => {
  const sums = (session) =>
    session.sparkContext
      .parallelize([0, 2, 4, 1, 6, 3], 2)
      .map((n) => [n % 2, n])
      .reduceByKey((a, b) => a + b, 2);
  expect(await samplesOf({ sampleRecords: 2 }, (session) => sums(session).collect())).toEqual([
    [
      { input: ["0", "2"], output: ["[0, 6]"], fetched: [] },
      { input: ["1", "6"], output: ["[0, 6]", "[1, 4]"], fetched: [] },
    ],
    [
      { input: ["[0, 6]", "[0, 6]"], output: ["[0, 12]"], fetched: [{ edge: 0, records: [1, 1] }] },
      { input: ["[1, 4]"], output: ["[1, 4]"], fetched: [{ edge: 0, records: [0, 1] }] },
    ],
  ]);
  const again = await samplesOf({ sampleRecords: 2 }, async (session) => {
    const cached = sums(session).cache();
    await cached.count();
    await cached.values().collect();
  });
  expect(again.at(-1)[0]).toEqual({ input: ["[0, 12]"], output: ["12"], fetched: [] });
});

test("samples are bounded however large the records and the shuffle", async () => {
  const [writers, [reader]] = await samplesOf({ sampleRecords: 5 }, ({ sparkContext }) =>
    sparkContext
      .parallelize(new Array(400).fill("é".repeat(10_000)), 40)
      .map((text) => [text, text])
      .groupByKey(1)
      .count(),
  );
  expect(reader.fetched).toEqual([{ edge: 0, records: new Array(32).fill(10) }]);
  expect([writers[0].input.length, writers[0].output.length, reader.input.length]).toEqual([
    5, 5, 5,
  ]);
  for (const text of [...writers[0].input, ...reader.input]) expect(text.length).toBeLessThan(170);
  await expect(createSession({ sampleRecords: 101 })).rejects.toThrow(/from 0 to 100, not 101/);
});

test("an attempt says when its output was lost", async () => {
  const session = await createSession({
    costs: { containerLaunchMs: 0, taskMs: 10, recordMs: 0 },
    faults: [{ kind: "lose-output", vertex: "A", task: 0, at: { ms: 15 } }],
  });
  const client = session.submitDAG(dag);
  await client.waitForCompletion();
  expect(client.getTask("A", 0).attempts).toMatchObject([
    { endMs: 10, lostMs: 15 },
    { lostMs: null },
  ]);
});
