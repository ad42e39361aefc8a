// The limits are checked against Tez in tez-recordings.test.js.
import { expect, test } from "vitest";
import { COUNTERS, fail, pipe, range, runAlone, single, wordCount } from "./support/dag.js";

test("counters add up from attempt to task to vertex to DAG", async () => {
  const processor = (ctx) => {
    ctx.counter("User", "N").increment(ctx.taskIndex + 1);
    ctx.counter("User", "N").increment();
    if (ctx.attempt === 0) fail();
  };
  const vertex = { parallelism: 2, processor };
  const { client, status } = await runAlone(pipe([], {}, vertex, vertex));
  const task = client.getTask("A", 1);
  const levels = [...task.attempts, task, client.getVertexStatus("A", COUNTERS), status];
  expect(levels.map(({ counters }) => counters.User.N)).toEqual([3, 3, 3, 5, 10]);
  expect(status.counters.DAGCounter).toMatchObject({
    TOTAL_LAUNCHED_TASKS: 8,
    NUM_SUCCEEDED_TASKS: 4,
    NUM_FAILED_TASKS: 4,
    NUM_WASTED_TASKS: 4,
    WALL_CLOCK_MILLIS: 400,
    DURATION_WASTED_TASKS_MILLIS: 200,
  });
});

test("a word count has Tez's record counters", async () => {
  expect((await runAlone(wordCount())).status.counters.TaskCounter).toMatchObject({
    INPUT_RECORDS_PROCESSED: 2,
    OUTPUT_RECORDS: 10,
    REDUCE_INPUT_GROUPS: 4,
    REDUCE_INPUT_RECORDS: 6,
  });
});

test.each([
  [false, { INPUT_RECORDS_PROCESSED: 3 }],
  [true, { REDUCE_INPUT_GROUPS: 3, REDUCE_INPUT_RECORDS: 6 }],
])("only what a processor reached counts (ordered: %s)", async (ordered, expected) => {
  const processor = (ctx) => {
    for (const [key] of ctx.input("A")) if (key === 2) break;
  };
  const pairs = range(10).map((index) => [index % 5, index]);
  const { client } = await runAlone(pipe(pairs, { ordered }, {}, { processor }));
  expect(client.getTask("B", 0).counters.TaskCounter).toMatchObject(expected);
});

test("amounts can be negative, fractional or past 32 bits", async () => {
  const amounts = { negative: -3, fraction: 0.25, large: 2 ** 52, zero: 0 };
  const processor = (ctx) => {
    for (const [name, amount] of Object.entries(amounts)) ctx.counter("G", name).increment(amount);
  };
  expect((await runAlone(single(processor))).status.counters.G).toEqual(amounts);
});

test.each([
  [(ctx) => ctx.counter("G", "n").increment("1"), /"n" cannot be incremented by "1"/],
  [(ctx) => ctx.counter("G", "n").increment(Number.NaN), /"n" cannot be incremented by NaN/],
  [(ctx) => ctx.counter("TaskCounter", "n"), /"TaskCounter" is dagling's own/],
  [(ctx) => ctx.counter("n"), /takes a group and a name/],
  [(ctx) => range(1201).map((n) => ctx.counter("G", `${n}`)), /Too many counters: 1201 max=1200/],
])("a misused counter fails the attempt: $1", async (processor, message) => {
  expect((await runAlone(single(processor))).status.diagnostics[0]).toMatch(message);
});

test("waiting with counters resolves even when their sum is past the limit", async () => {
  const processor = (ctx) => range(700).map((n) => ctx.counter("G", `${ctx.taskIndex}/${n}`));
  const { status } = await runAlone(single(processor, { parallelism: 2 }));
  expect(status.state).toBe("FAILED");
  expect(status.diagnostics[0]).toContain("Counters limit exceeded");
});
