// Scenarios 10 to 12: faults of scale and data that public bug reports describe in other runtimes.
import { loadHistory } from "dagling";
import { describe, expect, test } from "vitest";
import { openSession, outputOf, pipe, range, refusal, run, single } from "./support/dag.js";

const MB = 2 ** 20;

describe("11. huge fan-out", () => {
  // These come first, as wasm memory never shrinks.
  async function growthOf(dag) {
    const session = await openSession();
    const before = session.getMetrics().wasmMemoryBytes;
    const { client } = await run(session, dag);
    return { session, client, growth: session.getMetrics().wasmMemoryBytes - before };
  }

  test("a 2000 by 2000 shuffle of 10 records takes memory for its tasks only", async () => {
    const pairs = range(10).map((key) => [key, key]);
    const wide = { parallelism: 2000 };
    const { session, client, growth } = await growthOf(pipe(pairs, { ordered: true }, wide, wide));
    expect(client.getOutput("B").flat()).toHaveLength(10);
    // Four million empty pieces would take more, at even 4 bytes each.
    expect(growth).toBeLessThan(12 * MB);
    expect(JSON.stringify(session.exportHistory()).length).toBeLessThan(4000 * 500);
  });

  test("a 5 MB broadcast to 1000 tasks is stored once", async () => {
    const processor = (ctx) => ctx.emit(ctx.input("A")[Symbol.iterator]().next().value[0]);
    const pairs = range(50_000).map((key) => [key, "x".repeat(100)]);
    const dag = pipe(pairs, { movement: "broadcast" }, {}, { parallelism: 1000, processor });
    const { client, growth } = await growthOf(dag);
    expect(client.getOutput("B")).toEqual(Array(1000).fill([0]));
    expect(growth).toBeLessThan(64 * MB);
  });

  test("a parallelism of one billion is refused", async () => {
    const session = await openSession();
    expect(() => session.submitDAG(single(undefined, { parallelism: 1e9 }))).toThrow(
      refusal("INVALID_DAG", "the limit is 1000000 tasks"),
    );
  });

  test("an attempt's log is bounded", async () => {
    const { client } = await growthOf(single((ctx) => range(5000).map((line) => ctx.log(line))));
    const { logs } = client.getTask("A", 0).attempts[0];
    expect([logs.length, logs.at(-1)]).toEqual([1001, "(4000 more lines were dropped)"]);
  });
});

describe("10. deep graphs", () => {
  const dagOf = (links, combine) => {
    const names = [...new Set(links.flat())];
    const vertex = (name) => ({ name, parallelism: 1, processor: { builtin: "identity" } });
    return {
      vertices: [
        { ...vertex(names[0]), source: [["k", 1]] },
        ...names.slice(1).map(vertex),
      ].reverse(),
      edges: links.map(([from, to]) => ({ from, to, movement: "one-to-one", combine })),
    };
  };
  const line = range(9999).map((n) => [`v${n}`, `v${n + 1}`]);
  const diamonds = range(50).flatMap((n) =>
    [`l${n}`, `r${n}`].flatMap((side) => [
      [`v${n}`, side],
      [side, `v${n + 1}`],
    ]),
  );

  test.each([
    ["a chain of 10,000 vertices", dagOf(line), "v9999", [[["k", 1]]], 10_000],
    ["50 stacked diamonds", dagOf(diamonds, "sum"), "v50", [Array(2).fill(["k", 2 ** 49])], 101],
  ])("%s", async (_, dag, last, output, depth) => {
    const session = await openSession();
    expect(session.validate(dag)).toEqual([]);
    expect(session.dryRun(dag).criticalPath).toHaveLength(depth);
    const client = session.submitDAG(dag);
    await client.awaitDAGStatus([], 2000);
    client.tryKillDAG();
    expect((await client.waitForCompletion()).state).toBe("KILLED");
    client.rerun({ failedOnly: true });
    const { id } = await client.waitForCompletion();
    expect(client.getOutput(last)).toEqual(output);
    const saved = (await loadHistory(session.exportHistory())).at().getDAGClient(id);
    expect(saved.getGraph().vertices).toHaveLength(dag.vertices.length);
  });

  test("a cycle through 10,000 vertices is reported", async () => {
    const problems = (await openSession()).validate(dagOf([...line, ["v9999", "v0"]]));
    expect(problems).toEqual([expect.stringContaining("cycle: v9999 -> v0 -> v1 -> ")]);
  });

  test("deep JSON and deep records get a named limit", async () => {
    const session = await openSession();
    const deep = range(100_000).reduce((inner) => [inner], []);
    for (const dag of [{ vertices: deep }, single(undefined, { source: deep })])
      expect(session.validate(dag)).toEqual([expect.stringContaining("more than 128 deep")]);
    await expect(loadHistory({ dags: deep })).rejects.toThrow(
      refusal("BAD_INPUT", /128|not a saved/),
    );
  });
});

describe("12. equal keys part ways", () => {
  const otherNaN = new Float64Array(Uint32Array.of(1, 0xfff8_0000).buffer)[0];
  /** The keys in a row are equal, and no two rows are. */
  const CLASSES = [
    [1, Number("1.0")],
    ["1"],
    [1n],
    [true],
    [0, -0],
    [Number.NaN, otherNaN],
    [null],
    ["null"],
    [2 ** 53],
    [2n ** 53n + 1n],
    [2n ** 53n],
    ["😀"],
    ["\ud83d"],
    ["\ufffd"],
    [
      { a: 1, b: [-0] },
      { b: [0], a: 1 },
    ],
    [["a", 1, "b", [0]]],
    [[]],
    [{}],
  ];
  const pairs = CLASSES.flatMap((keys, row) => keys.map((key) => [key, row]));

  test.each([1, 2, 129, 257])("grouping over %d partitions", async (parallelism) => {
    const dag = pipe([...pairs, ...pairs], { ordered: true }, { parallelism: 3 }, { parallelism });
    const groups = (await outputOf(await openSession(), dag, "B")).flat();
    expect(groups.map(([, rows]) => rows).sort(([a], [b]) => a - b)).toEqual(
      CLASSES.map((keys, row) => Array(2 * keys.length).fill(row)),
    );
    for (const [key, [row]] of groups)
      expect(CLASSES[row]).toContainEqual(key?.b ? CLASSES[row][1] : key);
  });

  test.each([1, 2, 129, 257])("a join over %d partitions", async (parallelism) => {
    const side = (name, pick) => ({
      ...pipe(CLASSES.map((keys, row) => [keys.at(pick), row])).vertices[0],
      name,
    });
    const processor = (ctx) => {
      const right = [...ctx.input("R")];
      for (const [index, [, [row]]] of [...ctx.input("L")].entries())
        ctx.emit([row, ...right[index][1]]);
    };
    const dag = {
      vertices: [side("L", 0), side("R", -1), { name: "B", parallelism, processor }],
      edges: [..."LR"].map((from) => ({
        from,
        to: "B",
        movement: "scatter-gather",
        ordered: true,
      })),
    };
    const joined = (await outputOf(await openSession(), dag, "B")).flat();
    expect(joined.sort(([a], [b]) => a - b)).toEqual(CLASSES.map((_, row) => [row, row]));
  });
});
