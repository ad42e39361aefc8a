import { createSession, loadHistory, toChromeTrace } from "dagling";
import { expect, test } from "vitest";
import { wordCount } from "./support/cli.js";

async function traceOf(session) {
  const { traceEvents } = toChromeTrace(await loadHistory(session.exportHistory()));
  const laneName = ({ pid, tid }) =>
    traceEvents.find((it) => it.name === "thread_name" && it.pid === pid && it.tid === tid).args
      .name;
  const spans = traceEvents.filter(({ ph }) => ph === "X");
  const ends = new Map();
  for (const span of spans) {
    // Perfetto cannot draw spans that overlap on one lane.
    expect(span.ts).toBeGreaterThanOrEqual(ends.get(laneName(span)) ?? 0);
    expect(Number.isInteger(span.ts) && Number.isInteger(span.dur) && span.dur >= 0).toBe(true);
    ends.set(laneName(span), span.ts + span.dur);
  }
  return (category) =>
    spans.filter(({ cat }) => cat === category).map((span) => ({ ...span, lane: laneName(span) }));
}

test("launches and attempts lie on their slots' lanes, in microseconds", async () => {
  const costs = { containerLaunchMs: 500, taskMs: 50, recordMs: 0 };
  const session = await createSession({ containers: 1, slotsPerContainer: 2, costs });
  await session.submitDAG(wordCount()).waitForCompletion();
  const spans = await traceOf(session);
  const brief = (category) =>
    spans(category).map(({ name, lane, ts, dur }) => [name, lane, ts, dur]);
  expect(brief("container")).toEqual([["launch container 0", "Lane 0, slot 0", 0, 500_000]]);
  expect(brief("attempt")).toEqual([
    ["Tokenizer", "Lane 0, slot 0", 500_000, 50_000],
    ["Tokenizer", "Lane 0, slot 1", 500_000, 50_000],
    ["Summation", "Lane 0, slot 0", 550_000, 50_000],
  ]);
  expect(spans("dag")).toMatchObject([{ name: "wordcount", ts: 0, dur: 600_000 }]);
});

test.each([1, 2, 3, 4])(
  "seed %i: every launch and attempt is there, under faults",
  async (seed) => {
    const faults = [
      { kind: "random", rate: 0.4 },
      { kind: "kill-container", container: 1, at: { ms: 130 * seed } },
      { kind: "restart-master", downMs: 70, at: { ms: 700 * seed } },
    ];
    const session = await createSession({ seed, faults, slotsPerContainer: 2, speculation: true });
    const submit = (_, index) =>
      session.submitDAG({ ...wordCount(), containerGroup: `${index % 5}` });
    const clients = Array.from({ length: 60 }, submit);
    const statuses = await Promise.all(clients.map((it) => it.waitForCompletion(["GET_COUNTERS"])));
    const launched = statuses.map(({ counters }) => counters.DAGCounter.TOTAL_LAUNCHED_TASKS);
    const spans = await traceOf(session);
    expect(spans("dag")).toHaveLength(60);
    expect(spans("attempt")).toHaveLength(launched.reduce((a, b) => a + b));
    expect(spans("container")).toHaveLength(session.getMetrics().containersLaunched);
  },
);

test("every run of a DAG is there, and work that a rerun keeps is there once", async () => {
  const session = await createSession();
  const client = session.submitDAG(wordCount());
  for (const options of [{}, { skip: ["Tokenizer"] }]) {
    await client.waitForCompletion();
    client.rerun(options);
  }
  await client.waitForCompletion();
  const spans = await traceOf(session);
  expect(spans("dag").map(({ args }) => args.run)).toEqual([0, 1, 2]);
  expect(
    spans("attempt")
      .map(({ name }) => name[0])
      .join(""),
  ).toBe("TTSTTSS");
});

test("what is still going ends with the history", async () => {
  const session = await createSession();
  await session.submitDAG(wordCount()).awaitDAGStatus([], 520);
  const spans = await traceOf(session);
  expect(spans("attempt").map(({ ts, dur }) => ts + dur)).toEqual([520_000, 520_000]);
});
