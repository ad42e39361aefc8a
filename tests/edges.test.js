import { describe, expect, test } from "vitest";
import { fail, openSession, outputOf, pipe, range, runAlone, single } from "./support/dag.js";

const read = async (dag) => outputOf(await openSession(), dag, "B");
const numbered = (length) => range(length).map((key) => [key, `v${key}`]);
const keysOf = (output) => output.map((pairs) => pairs.map(([key]) => key));
const TWO = { parallelism: 2 };

describe("movement", () => {
  test("one-to-one gives task i the records of task i, and its parallelism", async () => {
    const dag = pipe(numbered(6), { movement: "one-to-one" }, { parallelism: 3 });
    dag.vertices[1].parallelism = undefined;
    expect(keysOf(await read(dag)).map(String)).toEqual(["0,1", "2,3", "4,5"]);
  });

  test("scatter-gather places a key by its hash", async () => {
    const output = await read(pipe(numbered(6), {}, TWO, { parallelism: 3 }));
    expect(keysOf(output).map(String)).toEqual(["0,3", "1,4", "2,5"]);
  });

  test("broadcast gives every consumer every record", async () => {
    const output = await read(pipe(numbered(4), { movement: "broadcast" }, TWO, TWO));
    expect(output).toEqual([numbered(4), numbered(4)]);
  });

  test("a custom edge gives a consumer the partitions of its route", async () => {
    const route = (task) => [[0, 2], [], new Set([2])][task];
    const edge = { movement: "custom", partitions: 3, route };
    const output = await read(pipe(numbered(6), edge, TWO, { parallelism: 3 }));
    expect(keysOf(output).map(String)).toEqual(["0,3,2,5", "", "2,5"]);
  });

  test.each([
    { movement: "one-to-one" },
    { movement: "scatter-gather" },
    { movement: "broadcast" },
    { movement: "custom", partitions: 2, route: () => [0, 1] },
  ])("an ordered $movement edge groups and sorts", async (edge) => {
    const pairs = [..."babc"].map((key, index) => [key, index]);
    const [groups] = await read(pipe(pairs, { ...edge, ordered: true }));
    expect(groups.map(([key, values]) => `${key}:${values}`)).toEqual(["a:1", "b:0,2", "c:3"]);
  });

  test("text sorts by its UTF-8 bytes, and numbers by value", async () => {
    const sorted = async (keys) => {
      const pairs = keys.map((key) => [key, 0]);
      return keysOf(await read(pipe(pairs, { ordered: true })))[0];
    };
    expect(await sorted(["😀", "\uffff", "a", "Z", ""])).toEqual(["", "Z", "a", "\uffff", "😀"]);
    expect(await sorted([10, -1.5, 9, -Infinity])).toEqual([-Infinity, -1.5, 9, 10]);
  });

  test("records past one batch all arrive, in order", async () => {
    expect(await read(pipe(numbered(10_000), {}, { parallelism: 3 }))).toEqual([numbered(10_000)]);
  });

  test("an input can be read twice, and counts once", async () => {
    const processor = (ctx) => ctx.emit(range(2).map(() => [...ctx.input("A")].length));
    const { client } = await runAlone(pipe(numbered(5000), {}, {}, { processor }));
    expect(client.getOutput("B")).toEqual([[[5000, 5000]]]);
    expect(client.getTask("B", 0).counters.TaskCounter.INPUT_RECORDS_PROCESSED).toBe(5000);
  });
});

describe("combiners", () => {
  const pairs = [3, 1, 2, 9, 5, 7].map((value) => ["k", value]);
  test.each([
    ["sum", [6, 21]],
    ["min", [1, 5]],
    ["max", [3, 9]],
    [(a, b) => `${a}${b}`, ["312", "957"]],
  ])("%s leaves one value for each key and producer", async (combine, values) => {
    const { client, status } = await runAlone(pipe(pairs, { ordered: true, combine }, TWO));
    expect(client.getOutput("B")).toEqual([[["k", values]]]);
    expect(status.counters.TaskCounter).toMatchObject({
      COMBINE_INPUT_RECORDS: 6,
      COMBINE_OUTPUT_RECORDS: 2,
      REDUCE_INPUT_RECORDS: 2,
    });
    expect(client.getGraph().edges).toMatchObject([{ recordsWritten: 2, recordsRead: 2 }]);
  });

  test.each(["sum", (a, b) => a + b])("%s folds across batches", async (combine) => {
    const ones = range(15_000).map((index) => [index % 5000, 1]);
    expect(await read(pipe(ones, { combine }))).toEqual([range(5000).map((key) => [key, 3])]);
  });
});

test("a partitioner decides where keys go", async () => {
  const partitioner = (key, partitions) => (key < 4 ? partitions - 1 : 0);
  const output = await read(pipe(numbered(6), { partitioner }, TWO, { parallelism: 3 }));
  expect(keysOf(output).map(String)).toEqual(["4,5", "", "0,1,2,3"]);
});

const custom = (route) => ({ movement: "custom", partitions: 2, route });
test.each([
  [{ combine: () => fail() }, /combiner of edge "A" -> "B" failed: Error: boom/],
  [{ combine: async (a) => a }, /combiner of edge "A" -> "B" failed: .*Promise/],
  [{ combine: "sum" }, /sum cannot add "x"/],
  [{ partitioner: () => fail() }, /partitioner of edge "A" -> "B" failed: Error: boom/],
  [{ partitioner: () => 2 }, /gave 2 for key "k"; it must give a whole number from 0 to 1/],
  [{ partitioner: () => 0.5 }, /gave 0.5/],
  [{ partitioner: () => {} }, /gave undefined/],
  [custom(() => [2]), /route\(\d\) gave \[2\]/],
  [custom(() => 0), /route\(\d\) gave 0/],
  [custom(() => fail()), /route of edge "A" -> "B" failed: Error: boom/],
])("a faulty edge function fails the task: $1", async (edge, message) => {
  const pairs = range(2).map(() => ["k", "x"]);
  const { status } = await runAlone(pipe(pairs, edge, {}, TWO));
  expect(status.state).toBe("FAILED");
  expect(status.diagnostics[0]).toMatch(message);
});

test("catching a combiner's error does not lose records in silence", async () => {
  const processor = (ctx) => {
    for (const value of range(10_000)) {
      try {
        ctx.output("B").write("k", value);
      } catch {}
    }
  };
  const combine = (a, b) => (b === 5 ? fail() : a + b);
  const { status } = await runAlone(pipe([], { combine }, { processor }));
  expect(status.state).toBe("FAILED");
  expect(status.diagnostics[0]).toContain("boom");
});

describe("groups", () => {
  const union = (edge, consumer) => {
    const [a, b] = pipe([["k", "a"]]).vertices;
    const processor = (ctx) => ctx.emit([...ctx.input("U")]);
    return {
      vertices: [a, { ...a, name: "A2", source: [["k", "b"]] }, { ...b, processor, ...consumer }],
      groups: [{ name: "U", members: ["A", "A2"] }],
      edges: [{ from: "U", to: "B", movement: "scatter-gather", ...edge }],
    };
  };

  test.each(["one-to-one", "scatter-gather", "broadcast"])("%s concatenates", async (movement) => {
    expect((await read(union({ movement })))[0][0].map(String)).toEqual(["k,a", "k,b"]);
  });

  test("an ordered edge merges by key", async () => {
    expect((await read(union({ ordered: true })))[0][0]).toEqual([["k", ["a", "b"]]]);
  });
});

test.each([
  [(ctx) => ctx.output("b"), /"A" has no output to "b"; did you mean "B"\?/],
  [(ctx) => ctx.input("B"), /"A" has no input from "B"/],
])("naming an edge that is not there fails the task: $1", async (processor, message) => {
  const { status } = await runAlone(pipe([], {}, { processor }));
  expect(status.diagnostics[0]).toMatch(message);
});

test("a source is sliced evenly, and a vertex without one has no records", async () => {
  const session = await openSession();
  const slices = (vertex) =>
    outputOf(
      session,
      single((ctx) => ctx.emit(`${ctx.source}`), vertex),
      "A",
    );
  expect((await slices({ parallelism: 3, source: range(7) })).flat()).toEqual([
    "0,1",
    "2,3",
    "4,5,6",
  ]);
  expect(await slices({})).toEqual([[""]]);
});
