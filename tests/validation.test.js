import { createSession } from "dagling";
import { expect, test } from "vitest";
import { fail, openSession, pipe, range, refusal, single, wordCount } from "./support/dag.js";

const vertex = (fields) => single(undefined, fields);
const edge = (fields) => pipe([], fields);

test.each([
  [null, /expected an object, found null/],
  ["dag.json", /expected an object/],
  [{ vertices: {} }, /vertices: expected an array/],
  [{ vertices: [null] }, /vertices\[0\]: expected an object/],
  [{ vertices: [{ parallelism: 1 }] }, /vertices\[0\]: "name" is missing/],
  [single(undefined, {}, { egdes: [] }), /unknown key "egdes"; did you mean "edges"\?/],
  [vertex({ paralellism: 2 }), /vertex "A": unknown key "paralellism"; did you mean "parallelism"/],
  [vertex({ name: " " }), /blank name/],
  [vertex({ parallelism: 1.5 }), /"A" has parallelism 1.5/],
  [vertex({ parallelism: Number.NaN }), /"A" has parallelism NaN/],
  [vertex({ parallelism: "2" }), /vertex "A": parallelism: expected a number, found "2"/],
  [vertex({ parallelism: 1e9 }), /limit is 1000000 tasks/],
  [vertex({ processor: "tokenize" }), /processor: expected a function or \{ builtin \}/],
  [vertex({ processor: { builtin: "tokenise" } }), /did you mean "tokenize"/],
  [vertex({ processor: { builtin: "sleep" } }), /"ms" is missing/],
  [vertex({ processor: { builtin: "sleep", ms: -1 } }), /ms: .*-1/],
  [vertex({ source: "a b" }), /source: expected an array or \{ text \}/],
  [vertex({ source: new Set() }), /source: expected an array or \{ text \}, found .*Set/],
  [vertex({ source: { file: "a.txt" } }), /source: unknown key "file"/],
  [vertex({ source: { text: 1 } }), /source.text: expected a string/],
  [vertex({ source: [{ f() {} }] }), /vertex "A": source: .* at .f, a function/],
  [vertex({ parallelism: 0, source: [undefined] }), /"A" has parallelism 0, so no task would read/],
  [vertex({ parallelism: 0, source: { text: "\ufeff東" } }), /no task would read its source/],
  [
    pipe(
      [],
      { movement: "one-to-one" },
      { parallelism: 0 },
      { parallelism: undefined, source: [1] },
    ),
    /"B" has parallelism 0, so no task would read/,
  ],
  [vertex({ commit: true }), /commit: expected a function/],
  [vertex({ maxFailedPercent: 101 }), /maxFailedPercent 101/],
  [vertex({ autoParallelism: true }), /needs a scatter-gather input/],
  [edge({ to: "b" }), /edge "A" -> "b": unknown vertex "b"; did you mean "B"/],
  [edge({ from: "Z" }), /edge "Z" -> "B": unknown vertex "Z"/],
  [edge({ movement: "scatter_gather" }), /edge "A" -> "B": .*did you mean "scatter-gather"/],
  [edge({ movement: undefined }), /edge "A" -> "B": "movement" is missing/],
  [edge({ sorted: true }), /edge "A" -> "B": unknown key "sorted"/],
  [edge({ combine: "mean" }), /combine: unknown value "mean"/],
  [edge({ movement: "custom", partitions: 2 }), /needs a "route"/],
  [edge({ movement: "custom", route: () => [] }), /needs "partitions"/],
  [edge({ movement: "broadcast", partitioner: () => 0 }), /cannot take a partitioner/],
  [{ ...edge(), groups: [{ name: "U", members: ["A", "Z"] }] }, /group "U": unknown vertex "Z"/],
  [{ ...edge(), groups: [{ name: "A", members: ["A", "B"] }] }, /group "A" is a duplicate/],
  [{ ...edge(), groups: [{ name: "U", members: ["A", "A"] }] }, /group "U" lists "A" twice/],
  [{ ...edge(), breakpoints: ["Z"] }, /breakpoints: unknown vertex "Z"/],
  [{ ...edge(), sla: {} }, /sla: "shouldEndMs" is missing/],
  [pipe([], {}, { parallelism: 600_000 }, { parallelism: 400_001 }), /1000001 tasks; the limit/],
  [
    { vertices: range(20_001).map((index) => ({ name: `v${index}`, parallelism: 1 })) },
    /more than the limit of 20000 vertices/,
  ],
])("refuses a DAG with one problem: $1", async (dag, message) => {
  const session = await openSession();
  expect(session.validate(dag)).toEqual([expect.stringMatching(message)]);
  expect(() => session.submitDAG(dag)).toThrow(refusal("INVALID_DAG", message));
  expect(() => session.dryRun(dag)).toThrow(refusal("INVALID_DAG", message));
  expect(session.listDAGs().total).toBe(0);
});

test.each([[[]], [{ text: "" }], [{ text: "\ufeff" }]])(
  "an empty source needs no task",
  async (source) => {
    expect((await openSession()).validate(vertex({ parallelism: 0, source }))).toEqual([]);
  },
);

test("reports every problem at once, and a cycle's path", async () => {
  const link = (from, to) => ({ from, to, movement: "broadcast" });
  const problems = (await openSession()).validate({
    vertices: [..."ABCDD"].map((name) => ({ name, parallelism: name === "C" ? -3 : 1 })),
    edges: [link("A", "B"), link("B", "C"), link("C", "A"), { ...link("D", "E"), ordred: true }],
  });
  expect(problems).toEqual([
    expect.stringContaining('unknown key "ordred"'),
    expect.stringContaining('"C" has parallelism -3'),
    expect.stringContaining('"D" is a duplicate'),
    expect.stringContaining('unknown vertex "E"'),
    expect.stringContaining("cycle: A -> B -> C -> A"),
  ]);
});

test("a misspelt movement does not hide a cycle, or make its consumer look wrong", async () => {
  const dag = pipe([], { movement: "one_to_one" }, {}, { parallelism: undefined });
  dag.edges.push({ from: "B", to: "A", movement: "broadcast" });
  expect((await openSession()).validate(dag)).toEqual([
    expect.stringContaining('did you mean "one-to-one"'),
    expect.stringContaining("cycle: A -> B -> A"),
  ]);
});

test("a required field that is bad or missing does not hide the fields after it", async () => {
  const session = await openSession();
  const dag = pipe([], { movement: 3, ordered: "yes", combine: [] });
  dag.vertices.push({ parallelism: "2", maxFailedPercent: {} });
  expect(session.validate(dag)).toEqual([
    'vertices[2]: "name" is missing',
    'vertices[2]: parallelism: expected a number, found "2"',
    "vertices[2]: maxFailedPercent: expected a number, found {}",
    expect.stringMatching(/^edge "A" -> "B": movement: expected one of one-to-one, .*, found 3$/),
    'edge "A" -> "B": ordered: expected a boolean, found "yes"',
    'edge "A" -> "B": combine: expected "sum", "min", "max" or a function, found []',
  ]);
  expect(() => session.inject({ kind: "fail-attempt", attempts: [0, -1], at: { ms: "" } })).toThrow(
    'fault: attempts[1]: expected a whole number, 0 or more, found -1\nfault: at.ms: expected a number, found ""',
  );
});

test("no user code runs in validate, dryRun or submitDAG", async () => {
  const session = await openSession();
  let calls = 0;
  const dag = pipe([], { movement: "custom", partitions: 1, route: () => fail(calls++) });
  dag.vertices[0].processor = () => calls++;
  expect(session.validate(dag)).toEqual([]);
  session.dryRun(dag);
  session.submitDAG(dag).tryKillDAG();
  expect(calls).toBe(0);
});

test.each([
  [{ container: 2 }, /unknown key "container"; did you mean "containers"/],
  [{ costs: { taskMS: 1 } }, /costs: unknown key "taskMS"; did you mean "taskMs"/],
  [{ containers: 0 }, /containers must be from 1/],
  [{ containers: -1 }, /containers: expected a whole number/],
  [{ slotsPerContainer: 0 }, /slotsPerContainer must be from 1/],
  [{ dagPriority: "fair" }, /dagPriority: unknown value "fair"/],
  [{ attemptTimeoutMs: Number.NaN }, /attemptTimeoutMs/],
  [{ seed: 2 ** 53 }, /seed: expected a smaller whole number/],
  [{ costs: { recordMs: -1 } }, /recordMs/],
  [null, /expected an object/],
])("refuses the session options %j", async (options, message) => {
  await expect(createSession(options)).rejects.toThrow(refusal("BAD_INPUT", message));
});

test.each([
  [(client) => client.getDAGStatus(["GET_COUNTER"]), /did you mean "GET_COUNTERS"/],
  [(client) => client.getDAGStatus("GET_COUNTERS"), /expected an array/],
  [(client) => client.getVertexStatus("summation"), /did you mean "Summation"/],
  [(client) => client.getTasks("nope"), /unknown vertex "nope"/],
  [(client) => client.getTask("Summation", 1), /task 1/],
  [(client) => client.getOutput("nope"), /unknown vertex "nope"/],
  [(client) => client.rerun({ failedonly: true }), /did you mean "failedOnly"/],
  [(client) => client.waitForCompletion(["COUNTERS"]), /did you mean "GET_COUNTERS"/],
  [(client) => client.awaitDAGStatus([], "5"), /Timeout must be >= -1/],
  [(client) => client.waitForCompletionWithStatusUpdates([], "stdout"), /print .* function/],
  [(_, session) => session.getDAGClient("dag_1"), /no DAG "dag_1"/],
  [(_, session) => session.listDAGs({ length: 1 }), /unknown key "length"/],
  [(_, session) => session.purge({ olderThan: 1 }), /did you mean "olderThanMs"/],
  [(_, session) => session.subscribe(), /takes a function/],
])("refuses a bad argument: $1", async (call, message) => {
  const session = await openSession();
  const client = session.submitDAG(wordCount());
  await client.waitForCompletion();
  await expect(async () => call(client, session)).rejects.toThrow(refusal("BAD_INPUT", message));
});
