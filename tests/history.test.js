import { readFileSync } from "node:fs";
import { createSession, DaglingError, loadHistory } from "dagling";
import { describe, expect, test } from "vitest";
import {
  attemptsOf,
  COUNTERS,
  chain,
  fail,
  openSession,
  PLAIN_COSTS,
  range,
  refusal,
  run,
  runAlone,
} from "./support/dag.js";

const everything = (client) => ({
  status: client.getDAGStatus(COUNTERS),
  stages: client.getStages(),
  graph: client.getGraph(),
  vertices: [..."ABC"].map((name) => [client.getVertexStatus(name), client.getTasks(name)]),
});
const flaky = () => chain((ctx) => ctx.taskIndex + ctx.attempt === 0 && fail());
const versionOne = readFileSync(new URL("fixtures/run-v1.json", import.meta.url), "utf8");

test("a saved run answers at every moment as the live client did", async () => {
  const faults = [{ kind: "kill-container", container: 0, at: { ms: 330 } }];
  const session = await openSession({ costs: PLAIN_COSTS, faults });
  const client = session.submitDAG(flaky());
  const live = [];
  do {
    await client.awaitDAGStatus([], 47);
    live.push([session.now(), everything(client)]);
  } while (!client.getDAGStatus().isCompleted);

  const history = await loadHistory(JSON.parse(JSON.stringify(session.exportHistory())));
  const id = client.getDagIdentifierString();
  expect(live.length).toBeGreaterThan(10);
  for (const [ms, answers] of live.toReversed())
    expect(everything(history.at(ms).getDAGClient(id))).toEqual(answers);
  expect(history.at(history.endMs).listDAGs()).toEqual(session.listDAGs());
  expect(history.at(0).getDAGClient(id).tryKillDAG).toBeUndefined();
  expect(history.toJSON()).toEqual(session.exportHistory());
});

test("a DAG is not in the history before it was submitted", async () => {
  const { session } = await runAlone(chain(), { costs: PLAIN_COSTS });
  const { status } = await run(session, chain());
  const history = await loadHistory(session.exportHistory());
  expect([299, 300].map((ms) => history.at(ms).listDAGs().total)).toEqual([1, 2]);
  expect(() => history.at(0).getDAGClient(status.id)).toThrow(refusal("BAD_INPUT", "until 300"));
  expect([history.nextEventMs(100), history.previousEventMs(100)]).toEqual([200, 0]);
  expect(() => history.at(-1)).toThrow(refusal("BAD_INPUT", "0 or more"));
  history.close();
  expect(() => history.endMs).toThrow(refusal("CLOSED", "closed"));
});

test("the parts of a feed add up to the whole, even past a close", async () => {
  const session = await createSession();
  const feed = session.followHistory();
  const history = await loadHistory(feed.next());
  const client = session.submitDAG(flaky());
  await client.awaitDAGStatus([], 600);
  history.append(feed.next());
  session.close();
  history.append(feed.next());
  const saved = history.at().getDAGClient(client.getDagIdentifierString());
  expect(everything(saved)).toEqual(everything(client));
});

test("a client answers from its packed history as it did from its session", async () => {
  const faults = [
    { kind: "kill-container", container: 0, at: { ms: 330 } },
    { kind: "restart-master", downMs: 70.5, at: { ms: 450 } },
  ];
  const session = await createSession({ costs: PLAIN_COSTS, faults, sampleRecords: 2 });
  const dag = chain((ctx) => {
    ctx.counter("é", "halves").increment(0.5);
    ctx.log("😀".repeat(100));
    ctx.emit(ctx.taskIndex);
    if (ctx.taskIndex + ctx.attempt === 0) fail();
  });
  const client = session.submitDAG({ ...dag, sla: { shouldEndMs: 1 } });
  await client.waitForCompletion();
  client.rerun();
  await client.waitForCompletion();
  await session.sparkContext.parallelize(range(300), 200).cache().distinct().count();
  const job = session.getDAGClient(session.listDAGs().dags[0].id);
  const answers = () => [everything(client), job.getStages(), job.getGraph()];
  const live = answers();
  session.close();
  expect(answers()).toEqual(live);
});

test("the same job and seed give the same history, and another seed does not", async () => {
  const story = async (seed) => {
    const faults = [{ kind: "random", rate: 0.5 }];
    const dag = chain((ctx) => ctx.sleep(ctx.random() * 100));
    return JSON.stringify((await runAlone(dag, { seed, faults })).session.exportHistory());
  };
  const [first, again, other] = await Promise.all([7, 7, 8].map(story));
  expect(again).toBe(first);
  expect(other).not.toBe(first);
});

test.each([
  ["as saved", versionOne],
  ["as bytes", Buffer.from(versionOne)],
  ["with a BOM and CRLF", `\ufeff${versionOne.replaceAll("\n", "\r\n")}`],
])("a version 1 file opens %s", async (_, text) => {
  const history = await loadHistory(text);
  const { dags } = history.at().listDAGs();
  expect(dags).toMatchObject([{ name: "chain", state: "SUCCEEDED", run: 1 }]);
  const at = (ms) => history.at(ms).getDAGClient(dags[0].id);
  expect([50, 260, 399].map((ms) => at(ms).getDAGStatus().source)).toEqual(["AM", "CACHE", "AM"]);
  expect(attemptsOf(at(399), "A")[0]).toEqual(["FAILED:APPLICATION_ERROR", "SUCCEEDED"]);
  expect(at().getDAGStatus(COUNTERS).counters.User).toEqual({ RUNS: 6 });
});

describe("damaged data", () => {
  const edited = (edit) => {
    const data = JSON.parse(versionOne);
    edit(data);
    return data;
  };

  test.each([
    [versionOne.slice(0, 500), /not JSON/],
    [null, /not a saved dagling run/],
    [{ vertices: [] }, /not a saved dagling run/],
    [edited((data) => Object.assign(data, { version: 2, extra: 1 })), /format version 2/],
    [edited((data) => data.dags[0].events.shift()), /plan is missing/],
    [edited((data) => data.dags[0].events.push(data.dags[0].events[1])), /out of order/],
    [edited((data) => data.dags.push(data.dags[0])), /missing or repeated/],
  ])("is refused: $1", async (data, message) => {
    await expect(loadHistory(data)).rejects.toThrow(refusal("BAD_INPUT", message));
  });

  test("whichever number is changed or event is dropped, nothing traps", async () => {
    const text = JSON.stringify(JSON.parse(versionOne));
    const replaced = [...text.matchAll(/(?<=[[:,])\d+/g)].flatMap(({ 0: digits, index }) =>
      [2, 4294967295].map((n) => text.slice(0, index) + n + text.slice(index + digits.length)),
    );
    const dropped = range(JSON.parse(text).dags[0].events.length).map((index) =>
      edited((data) => data.dags[0].events.splice(index, 1)),
    );
    const outcomes = new Set();
    for (const data of [...replaced, ...dropped]) {
      try {
        const history = await loadHistory(data);
        for (const moment of [history.at(260), history.at()])
          for (const { id } of moment.listDAGs().dags) everything(moment.getDAGClient(id));
        history.close();
        outcomes.add("opened");
      } catch (error) {
        outcomes.add(error instanceof DaglingError && error.code !== "ENGINE" ? error.code : error);
      }
    }
    expect(outcomes).toEqual(new Set(["opened", "BAD_INPUT"]));
  });
});

test("an outage is the stretch in which the status came from the cache", async () => {
  const faults = [{ kind: "restart-master", downMs: 70, at: { ms: 150 } }];
  const session = await openSession({ costs: PLAIN_COSTS, faults });
  const client = session.submitDAG(chain());
  await client.waitForCompletion();
  const history = await loadHistory(session.exportHistory());
  expect(history.getOutages()).toEqual([[150, 220]]);
  const sourceAt = (ms) =>
    history.at(ms).getDAGClient(client.getDagIdentifierString()).getDAGStatus().source;
  expect([149, 150, 219, 220].map(sourceAt)).toEqual(["AM", "CACHE", "CACHE", "AM"]);
});

test("a saved run has the files and lines of its failures, and not their folders", async () => {
  const session = await openSession();
  const crash = () => {
    throw new Error("outer", { cause: new Error("inner") });
  };
  const one = (name, more) => ({ name, parallelism: 1, ...more });
  const writer = one("A", { processor: (ctx) => ctx.output("B").write(1, 1) });
  const placed = { from: "A", to: "B", movement: "scatter-gather", partitioner: crash };
  for (const dag of [
    { vertices: [one("A", { processor: crash })] },
    { vertices: [one("A", { processor() {}, commit: crash })] },
    { vertices: [writer, one("B", { parallelism: 2 })], edges: [placed] },
  ])
    await session.submitDAG(dag).waitForCompletion();
  await expect(session.sparkContext.range(0, 1).map(crash).count()).rejects.toThrow("outer");
  const { dags } = session.exportHistory();
  expect(dags).toHaveLength(4);
  for (const dag of dags.map((dag) => JSON.stringify(dag))) {
    expect(dag).toMatch(/inner\\n +at [^\\]*\(history\.test\.js:\d+:\d+/);
    expect(dag).not.toContain(new URL(".", import.meta.url).pathname);
  }
});
