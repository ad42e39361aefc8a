// Replays what Apache Tez did in local mode. docs/tez.md explains what is not compared.
import { readFileSync } from "node:fs";
import { FatalError } from "dagling";
import { describe, expect, test } from "vitest";
import {
  attemptsOf,
  COUNTERS,
  fail,
  label,
  openSession,
  outputOf,
  PLAIN_COSTS,
  pipe,
  range,
  refusal,
} from "./support/dag.js";

const tez = JSON.parse(readFileSync(new URL("recordings/tez.json", import.meta.url), "utf8"));

describe("verify", () => {
  const dag = (tasks, ...edges) => ({
    vertices: tasks.map((parallelism, index) => ({ name: "AB"[index], parallelism })),
    edges: edges.map(([[from, to], movement]) => ({ from, to, movement })),
  });
  const cases = {
    empty: [dag([]), /no vertices/],
    duplicate_vertex: [
      { vertices: range(2).map(() => ({ name: "A", parallelism: 1 })) },
      /"A" is a duplicate/,
    ],
    "parallelism_-2": [dag([-2]), /"A" has parallelism -2/],
    "parallelism_-1_root": [dag([-1]), /"A" has no parallelism/],
    parallelism_0: [dag([0])],
    disconnected: [dag([1, 1])],
    one_to_one_2_3: [dag([2, 3], ["AB", "one-to-one"]), /"A" -> "B" .* 2 tasks to 3/],
    "one_to_one_2_-1": [dag([2, -1], ["AB", "one-to-one"])],
    "scatter_gather_2_-1": [dag([2, -1], ["AB", "scatter-gather"]), /"B" has no parallelism/],
    cycle: [dag([1, 1], ["AB", "broadcast"], ["BA", "broadcast"]), /cycle: A -> B -> A/],
    self_cycle: [dag([1], ["AA", "broadcast"]), /cycle: A -> A/],
    second_edge_same_pair: [
      dag([1, 1], ["AB", "broadcast"], ["AB", "scatter-gather"]),
      /"A" -> "B" is a duplicate/,
    ],
    group_of_one: [{ ...dag([1]), groups: [{ name: "U", members: ["A"] }] }, /at least 2 members/],
  };
  test.each(Object.entries(tez.verify))("%s", async (name, verdict) => {
    const [spec, problem] = cases[name];
    expect((await openSession()).validate(spec)).toEqual(
      verdict === "accepted" ? [] : [expect.stringMatching(problem)],
    );
  });
});

test.each(tez.hash)("hash of $type $key", async (recorded) => {
  const session = await openSession();
  const forms = { Text: [String], IntWritable: [Number], LongWritable: [BigInt, Number] };
  for (const key of forms[recorded.type].map((form) => form(recorded.key))) {
    for (const parallelism of [3, 7]) {
      const output = await outputOf(session, pipe([[key, 1]], {}, {}, { parallelism }), "B");
      expect(output.findIndex((records) => records.length > 0)).toBe(
        recorded[`partition_of_${parallelism}`],
      );
    }
  }
});

const count = (ctx, length, name) => {
  for (const index of range(length)) ctx.counter(...name(index)).increment();
};
/** What a task does after it has read and written, as the recording's legend has it. */
const BEHAVIOURS = {
  failonce: (ctx) => ctx.taskIndex === 1 && ctx.attempt === 0 && fail(),
  failalways: (ctx) => ctx.taskIndex === 1 && fail(),
  fatal: (ctx) => ctx.taskIndex === 1 && fail(new FatalError("boom")),
  block: (ctx) => ctx.taskIndex === 1 && ctx.sleep(30_000),
  sleep: (ctx) => ctx.sleep(1500),
  c1199: (ctx) => count(ctx, 1199, (index) => ["G", `c${index}`]),
  c1300: (ctx) => count(ctx, 1300, (index) => ["G", `c${index}`]),
  c700: (ctx) => count(ctx, 700, (index) => ["G", `${label(ctx)}/${index}`]),
  g501: (ctx) => count(ctx, 501, (index) => [`G${index}`, "c"]),
  names(ctx) {
    for (const name of ["a".repeat(64), "b".repeat(65), "b".repeat(100)])
      ctx.counter("G", name).increment();
    for (const group of ["g".repeat(256), "h".repeat(257)]) ctx.counter(group, "c").increment();
  },
};
const EDGES = {
  11: { movement: "one-to-one" },
  sg: { movement: "scatter-gather", ordered: true },
  usg: { movement: "scatter-gather" },
  bc: { movement: "broadcast" },
  custom: { movement: "custom", partitions: 1, route: () => [0] },
};

/** `read` gets what each attempt read, by "vertex/task/attempt". */
function recordedVertex(name, { tasks, behaviour }, { from, to, silent }, read) {
  const processor = (ctx) => {
    ctx.counter("User", "RUNS").increment();
    if (from && silent) read[label(ctx)] = [];
    else if (from)
      read[label(ctx)] = Array.from(ctx.input(from), ([key, value]) =>
        Array.isArray(value) ? `${key}=[${value.join(", ")}]` : `${key}=${value}`,
      );
    if (to && !silent)
      for (const key of range(behaviour === "emit12" ? 12 : 4))
        ctx.output(to).write(`k${key}`, ctx.taskIndex);
    return BEHAVIOURS[behaviour]?.(ctx);
  };
  return { name, parallelism: tasks, processor };
}

function recordedDag({ dag_def: { A, B, edge }, conf }, read) {
  const silent = edge === "custom";
  const vertices = [recordedVertex("A", A, { to: edge && "B", silent }, read)];
  if (B) vertices.push(recordedVertex("B", B, { from: edge && "A", silent }, read));
  vertices[0].maxFailedPercent = Number(conf["tez.vertex.failures.maxpercent"] ?? 0);
  const minTaskParallelism = Number(conf["tez.shuffle-vertex-manager.min-task-parallelism"]);
  if (minTaskParallelism) vertices[1].autoParallelism = { minTaskParallelism };
  return { vertices, edges: edge ? [{ from: "A", to: "B", ...EDGES[edge] }] : [] };
}

/** One task for each file of a folder, as Tez splits them; `to` gets each word or line. */
function reader(name, folder, to, split = (line) => [line]) {
  const files = Object.keys(tez.inputs).filter((path) => path.startsWith(`${folder}/`));
  const processor = (ctx) => {
    for (const key of ctx.source.flatMap(split)) ctx.output(to).write(key, 1);
  };
  const text = files.map((path) => tez.inputs[path]).join("");
  return { name, parallelism: files.length, source: { text }, processor };
}
const words = (line) => line.split(" ");
const keysOf = (ctx, from) => Array.from(ctx.input(from), ([key]) => key);
const edge = (from, to, kind) => ({ from, to, ...EDGES[kind] });

function join(sides, kinds, joiner) {
  const processor = (ctx) => {
    const right = new Set(keysOf(ctx, sides[1]));
    for (const key of keysOf(ctx, sides[0])) if (right.has(key)) ctx.emit(key);
  };
  return {
    vertices: [
      reader(sides[0], "left", "joiner"),
      reader(sides[1], "right", "joiner"),
      { name: "joiner", parallelism: 2, processor, ...joiner },
    ],
    edges: sides.map((side, index) => edge(side, "joiner", kinds[index])),
  };
}

function summation(deliver) {
  const processor = (ctx) => {
    for (const [word, ones] of ctx.input("Tokenizer")) deliver(ctx, word, ones.length);
  };
  return { name: "Summation", parallelism: 2, processor };
}

/** The scenarios whose DAG the recording gives in words, or as one of Tez's examples. */
const DAGS = {
  counters_over_in_dag: (read) => {
    const vertex = { tasks: 1, behaviour: "c700" };
    return recordedDag({ dag_def: { A: vertex, B: vertex }, conf: {} }, read);
  },
  union: (read) => ({
    vertices: [
      recordedVertex("A", { tasks: 2 }, { to: "C" }, read),
      recordedVertex("B", { tasks: 1 }, { to: "C" }, read),
      recordedVertex("C", { tasks: 2 }, { from: "U" }, read),
    ],
    groups: [{ name: "U", members: ["A", "B"] }],
    edges: [edge("U", "C", "sg")],
  }),
  wordcount: () => ({
    vertices: [
      reader("Tokenizer", "text", "Summation", words),
      summation((ctx, word, total) => ctx.emit(`${word}\t${total}`)),
    ],
    edges: [edge("Tokenizer", "Summation", "sg")],
  }),
  ordered_wordcount: () => ({
    vertices: [
      reader("Tokenizer", "text", "Summation", words),
      summation((ctx, word, total) => ctx.output("Sorter").write(total, word)),
      {
        name: "Sorter",
        parallelism: 1,
        processor(ctx) {
          for (const [total, tied] of ctx.input("Summation"))
            for (const word of tied) ctx.emit(`${word}\t${total}`);
        },
      },
    ],
    edges: [edge("Tokenizer", "Summation", "sg"), edge("Summation", "Sorter", "sg")],
  }),
  hash_join: () => join(["streamingSide", "hashSide"], ["usg", "usg"]),
  hash_join_broadcast: () => join(["streamingSide", "hashSide"], ["usg", "bc"]),
  sort_merge_join: () => join(["input1", "input2"], ["sg", "sg"], { autoParallelism: true }),
  cartesian_partitioned: () => {
    const partitioned = (from, route) => ({
      ...edge(from, "Vertex4", "custom"),
      partitions: 2,
      partitioner: (key) => key.charCodeAt(0) % 2,
      route,
    });
    const processor = (ctx) => {
      const [left, right, wanted] = [1, 2, 3].map((side) => keysOf(ctx, `Vertex${side}`));
      for (const a of left.filter((key) => wanted.includes(key)))
        for (const b of right) ctx.emit(`${a}\t${b}`);
    };
    return {
      vertices: [
        ...[1, 2, 3].map((side) => reader(`Vertex${side}`, `c${side}`, "Vertex4", words)),
        { name: "Vertex4", parallelism: 4, processor },
      ],
      edges: [
        partitioned("Vertex1", (task) => [task % 2]),
        partitioned("Vertex2", (task) => [task >> 1]),
        edge("Vertex3", "Vertex4", "bc"),
      ],
    };
  },
};

const OPTIONS = {
  read_error: { faults: [{ kind: "lose-output", vertex: "A", task: 0, at: { ms: 250 } }] },
  speculation: {
    containers: 2,
    speculation: true,
    faults: [{ kind: "slow-attempt", vertex: "A", task: 3, ms: 20_000 }],
  },
};

/** What the client did while the DAG ran. */
const DURING = {
  async kill(client, { before_kill }) {
    await client.awaitDAGStatus([], 1000);
    expectStatus(client, before_kill);
    client.tryKillDAG();
  },
  async poll(client, { polls }) {
    // The second poll is the one that Tez wakes early.
    for (const { timeout, result } of polls.toSpliced(1, 1)) {
      const answer = client.awaitDAGStatus([], timeout);
      if (timeout < -1) await expect(answer).rejects.toThrow(result.split(": ")[1]);
      else expect((await answer).state).toBe(result);
    }
    expect(() => client.getVertexStatus("nope")).toThrow(refusal("BAD_INPUT", '"nope"'));
  },
};

const NOT_COMPARED = /BYTES|MILLIS|SPILLED|LARGE|APPROXIMATE|_INPUTS$|NUM_KILLED|LAUNCHED|WASTED/;

/** Flat, with a large group given by its size, as it was recorded. */
function comparable(counters, ignored = []) {
  const flat = Object.entries(counters).flatMap(([group, values]) => {
    const size = values._number_of_counters ?? Object.keys(values).length;
    if (size > 100) return [[group, size]];
    return Object.entries(values)
      .filter(([name]) => !NOT_COMPARED.test(name) && !ignored.includes(name))
      .map(([name, value]) => [`${group}.${name}`, value]);
  });
  return Object.fromEntries(flat);
}

const ourId = (id) => id.replace("TS", "1700000000000");
const fromTez = ({ total, succeeded, running, failed, killed, ...attempts }) => ({
  totalTaskCount: total,
  succeededTaskCount: succeeded,
  runningTaskCount: running,
  failedTaskCount: failed,
  killedTaskCount: killed,
  failedTaskAttemptCount: attempts.failedAttempts,
  rejectedTaskAttemptCount: attempts.rejectedAttempts,
});

function expectCounters(ask, recorded, ignored) {
  if (recorded.counters_error) {
    expect(ask).toThrow(refusal("COUNTER_LIMIT", "Too many counters: 1201 max=1200"));
  } else {
    expect(comparable(ask().counters, ignored)).toEqual(comparable(recorded.counters, ignored));
  }
}

/** Tez makes attempts early and preempts them; dagling makes one only when its input is there. */
const launched = (attempts) =>
  attempts.filter((attempt) => !/STARTING|PREEMPTION|SHUTDOWN|BY_CLIENT/.test(attempt));

function expectStatus(client, recorded, ignored) {
  const { id, state, progress } = client.getDAGStatus();
  expect({ id, state, progress }).toMatchObject({
    id: ourId(recorded.id),
    state: recorded.state,
    progress: fromTez(recorded.progress),
  });
  expectCounters(() => client.getDAGStatus(COUNTERS), recorded, ignored);
  for (const [name, vertex] of Object.entries(recorded.vertices)) {
    expect(client.getVertexStatus(name)).toMatchObject({
      state: vertex.state,
      progress: fromTez(vertex.progress),
    });
    expectCounters(() => client.getVertexStatus(name, COUNTERS), vertex, ignored);
    expect(attemptsOf(client, name).map(launched)).toEqual(
      vertex.tasks.map((task) => launched(task.attempts)),
    );
    const waiting = (task) => task.state.replace("SCHEDULED", "NEW");
    expect(client.getTasks(name).map(waiting)).toEqual(vertex.tasks.map(waiting));
  }
}

/** Each line up to the part that it quotes from the level below. */
function expectDiagnostics(client, recorded) {
  const head = (line) =>
    line.replace(/(diagnostics=| from <user>| to dag| is (less|within)).*/s, "");
  const heads = (lines) => [...new Set(lines.map((line) => head(ourId(line))))];
  const recordedHeads = (lines) =>
    // Tez repeats a vertex's counter overflow as the DAG's last line.
    heads(lines).filter((line, index) => index === 0 || !line.startsWith("Counters limit"));
  expect(heads(client.getDAGStatus().diagnostics)).toEqual(recordedHeads(recorded.diagnostics));
  for (const [name, vertex] of Object.entries(recorded.vertices))
    expect(heads(client.getVertexStatus(name).diagnostics)).toEqual(heads(vertex.diagnostics));
}

/** By task. Groups keep their order; the values of a key, and unordered records, have none. */
function partitions(read) {
  const tidy = (records) =>
    records[0]?.includes("[")
      ? records.map((group) => group.replace(/(?<=\[).*(?=\])/, (list) => list.split(", ").sort()))
      : records.toSorted();
  return Object.fromEntries(
    Object.entries(read).map(([attempt, records]) => [
      attempt.replace(/\/\d+$/, ""),
      tidy(records),
    ]),
  );
}

const EXEMPT = ["keys_only", "attempt_killed_5_times"];

describe("scenarios", () => {
  const scenarios = Object.entries(tez.scenarios).filter(([name]) => !EXEMPT.includes(name));
  test.each(scenarios)("%s", async (name, recorded) => {
    const session = await openSession({ containers: 1, costs: PLAIN_COSTS, ...OPTIONS[name] });
    const read = {};
    const dag = DAGS[name]?.(read) ?? recordedDag(recorded, read);
    const client = session.submitDAG(dag);
    await DURING[name]?.(client, recorded);
    await client.waitForCompletion();

    // That example reads keys only, as keys_only does.
    expectStatus(
      client,
      recorded.final,
      name === "sort_merge_join" ? ["REDUCE_INPUT_RECORDS"] : [],
    );
    expectDiagnostics(client, recorded.final);
    expect(partitions(read)).toEqual(partitions(recorded.records_read ?? {}));
    if (recorded.output_files) {
      const output = client.getOutput(dag.vertices.at(-1).name);
      const tidy = (lines) =>
        name === "ordered_wordcount" ? [lines.map((line) => line.at(-1)), lines.toSorted()] : lines;
      expect(output.map(tidy)).toEqual(Object.values(recorded.output_files).map(tidy));
    }
  });
});
