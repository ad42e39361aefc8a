// Faults, recovery, speculation, timeouts and master restarts, for plain DAGs.
import { createSession } from "dagling";
import { describe, expect, test } from "vitest";
import {
  attemptsOf,
  CHAIN_OUTPUT,
  COUNTERS,
  chain,
  label,
  openSession,
  PLAIN_COSTS,
  pipe,
  range,
  refusal,
  run,
  runAlone,
  single,
} from "./support/dag.js";

const PLAIN = { costs: PLAIN_COSTS };
const B1 = { vertex: "B", task: 1 };
const AT = { at: { ms: 150 } };

// At 150 ms, A is done and both tasks of B are running. Task i runs in container i.
describe.each(["declared", "injected"])("a fault that is %s", (how) => {
  test.each([
    [{ kind: "fail-attempt", ...B1 }, {}, ["B/1: retry B/1/0"]],
    [
      { kind: "fail-attempt", ...B1, attempts: [0, 1] },
      {},
      ["B/1: retry B/1/0", "B/1: retry B/1/1"],
    ],
    [{ kind: "reject-attempt", ...B1 }, { maxFailedAttempts: 1 }, ["B/1: rejected B/1/0"]],
    [{ kind: "slow-attempt", ...B1, ms: 9000 }, {}, []],
    [{ kind: "slow-attempt", ...B1, ms: 9000 }, { speculation: true }, ["B/1: speculation B/1/0"]],
    [{ kind: "slow-attempt", ...B1, ms: 9000 }, { attemptTimeoutMs: 500 }, ["B/1: timeout B/1/0"]],
    [
      { kind: "lose-output", vertex: "A", task: 1, ...AT },
      {},
      ["A/1: output-lost A/1/0", "B/0: input-lost A/1/0", "B/1: input-lost A/1/0"],
    ],
    [{ kind: "lose-output", vertex: "A", task: 1, at: { ms: 250 } }, {}, []],
    [
      { kind: "kill-container", container: 1, ...AT },
      {},
      ["A/1: output-lost A/1/0", "B/0: input-lost A/1/0", "B/1: container-lost B/1/0"],
    ],
    [
      { kind: "restart-master", downMs: 1000, ...AT },
      {},
      ["B/0: master-restart B/0/0", "B/1: master-restart B/1/0"],
    ],
  ])("%j with %j gives the clean result and these reasons: %j", async (fault, options, reasons) => {
    const faults = how === "declared" ? [fault] : [];
    const session = await openSession({ ...PLAIN, ...options, faults });
    const client = session.submitDAG(chain());
    await client.awaitDAGStatus([], 50);
    if (how === "injected") session.inject(fault);
    const { counters } = await client.waitForCompletion(COUNTERS);
    expect(client.getOutput("C")).toEqual(CHAIN_OUTPUT);
    expect(counters).toMatchObject({ User: { RUNS: 6 }, TaskCounter: { OUTPUT_RECORDS: 24 } });
    expect(session.getFaults()).toEqual([{ fault, state: "struck" }]);
    const given = [..."ABC"].flatMap((name) =>
      client
        .getTasks(name)
        .flatMap(({ index, attempts }) =>
          attempts
            .slice(1)
            .map(
              ({ reason }) =>
                `${name}/${index}: ${reason.kind} ${reason.vertex}/${reason.task}/${reason.attempt}`,
            ),
        ),
    );
    expect(given).toEqual(reasons);
  });
});

test("progress and counters tell failed, rejected, killed and wasted attempts apart", async () => {
  const faults = [
    { kind: "fail-attempt", vertex: "A", task: 0 },
    { kind: "reject-attempt", vertex: "B", task: 0, attempts: [0, 1] },
    { kind: "slow-attempt", vertex: "C", task: 0, ms: 9000 },
  ];
  const { status } = await runAlone(chain(), { ...PLAIN, faults, speculation: true });
  expect(status.progress).toMatchObject({
    failedTaskAttemptCount: 1,
    rejectedTaskAttemptCount: 2,
    killedTaskAttemptCount: 1,
  });
  expect(status.counters.TaskCounter.NUM_SPECULATIONS).toBe(1);
  expect(status.counters.DAGCounter).toMatchObject({
    DURATION_SUCCEEDED_TASKS_MILLIS: 600,
    DURATION_WASTED_TASKS_MILLIS: 100 + 300,
  });
  expect(status.endMs).toBe(600);
});

test("kill-dag, suspend-dag and resume-dag act at their moment, on the DAG they name", async () => {
  const faults = [
    { kind: "kill-dag", dag: 1, at: { progress: 0.5 } },
    { kind: "suspend-dag", dag: 2, ...AT },
    { kind: "resume-dag", dag: 2, at: { ms: 5000 } },
  ];
  const session = await openSession({ ...PLAIN, containers: 6, faults });
  const ends = await Promise.all(range(3).map(() => run(session, chain())));
  expect(ends.map(({ status }) => [status.state, status.endMs])).toEqual([
    ["KILLED", 200],
    ["SUCCEEDED", 5100],
    ["SUCCEEDED", 300],
  ]);
});

test("a timed fault fires once", async () => {
  const { session, status } = await runAlone(chain(), {
    faults: [{ kind: "kill-dag", at: { progress: 0.5 } }],
  });
  expect([status.state, (await run(session, chain())).status.state]).toEqual([
    "KILLED",
    "SUCCEEDED",
  ]);
});

test.each([0.3, 1])("random faults at rate %d never change the result", async (rate) => {
  let extra = 0;
  for (const seed of range(25)) {
    const options = { seed, speculation: seed % 2 === 0, faults: [{ kind: "random", rate }] };
    const { client, status } = await runAlone(chain(), options);
    expect([client.getOutput("C"), status.counters.User.RUNS], `seed ${seed}`).toEqual([
      CHAIN_OUTPUT,
      6,
    ]);
    extra += status.counters.DAGCounter.TOTAL_LAUNCHED_TASKS - 6;
  }
  expect(extra).toBeGreaterThan(10);
});

describe("a fault that names nothing real", () => {
  const MISSES = [
    [{ kind: "fail-attempt", vertex: "b", task: 0 }, /unknown vertex "b"; did you mean "B"/],
    [{ kind: "slow-attempt", vertex: "B", task: 2, ms: 1 }, /there is no task 2/],
    [{ kind: "lose-output", vertex: "Z", task: 0, at: { progress: 0.5 } }, /unknown vertex "Z"/],
    [{ kind: "kill-container", container: 9, ...AT }, /there is no container 9/],
  ];

  test.each(MISSES)("%j is in the DAG's diagnostics", async (fault, message) => {
    const { status } = await runAlone(chain(), { ...PLAIN, faults: [fault] });
    expect(status).toMatchObject({
      state: "SUCCEEDED",
      diagnostics: [expect.stringMatching(message)],
    });
  });

  test.each(MISSES)("%j is refused by inject", async (fault, message) => {
    const session = await openSession();
    const client = session.submitDAG(chain());
    expect(() => session.inject({ ...fault, at: undefined })).toThrow(
      refusal("BAD_INPUT", message),
    );
    await client.waitForCompletion();
  });

  test.each([
    [{ kind: "fail-atempt" }, /did you mean "fail-attempt"/],
    [{ kind: "fail-attempt", vertex: "A" }, /needs "task"/],
    [{ kind: "fail-attempt", ...B1, ms: 1 }, /does not take "ms"/],
    [{ kind: "kill-dag" }, /needs "at"/],
    [{ kind: "kill-dag", at: { progress: 50 } }, /progress must be from 0 to 1/],
    [{ kind: "kill-dag", at: { time: 1 } }, /"time"/],
    [{ kind: "kill-dag", at: { ms: 1, progress: 1 } }, /at: .*one of ms, progress/],
    [{ kind: "random", rate: 2 }, /rate must be from 0 to 1/],
  ])("%j is refused as malformed", async (fault, message) => {
    await expect(createSession({ faults: [fault] })).rejects.toThrow(refusal("BAD_INPUT", message));
  });
});

test("an attempt that always times out fails its task", async () => {
  const { client, status } = await runAlone(
    single((ctx) => ctx.sleep(1e9)),
    { attemptTimeoutMs: 1000 },
  );
  expect(attemptsOf(client, "A")).toEqual([Array(4).fill("FAILED:NO_PROGRESS")]);
  expect(status.diagnostics[0]).toContain("attemptTimeoutMs");
});

test("while the master is down, the client answers from its cache", async () => {
  const runs = [];
  const faults = [{ kind: "restart-master", downMs: 1000, ...AT }];
  const client = (await openSession({ ...PLAIN, faults })).submitDAG(
    chain((ctx) => runs.push(label(ctx))),
  );
  const seen = [];
  for (const ms of [120, 500, 550, -1]) {
    const { source, state, progress } = await client.awaitDAGStatus([], ms);
    seen.push(`${source} ${state} ${progress.succeededTaskCount}`);
  }
  expect(seen).toEqual(["AM RUNNING 2", "CACHE RUNNING 2", "AM RUNNING 2", "HISTORY SUCCEEDED 6"]);
  expect(runs.filter((name) => name.startsWith("A"))).toHaveLength(2);
});

test("a kill and a submission while the master is down take effect when it is back", async () => {
  const session = await openSession(PLAIN);
  const first = session.submitDAG(chain());
  session.inject({ kind: "restart-master", downMs: 1000 });
  first.tryKillDAG();
  const { status } = await run(session, chain());
  expect([first.getDAGStatus().state, status.state, status.endMs]).toEqual([
    "KILLED",
    "SUCCEEDED",
    1300,
  ]);
});

test.each([
  [true, 1],
  [{ minTaskParallelism: 3 }, 4],
  [{ desiredTaskInputBytes: 1 }, 10],
])(
  "autoParallelism %j runs %d tasks of 10, and loses no record",
  async (autoParallelism, tasks) => {
    const pairs = range(50).map((key) => [key, key]);
    const { client } = await runAlone(pipe(pairs, {}, {}, { parallelism: 10, autoParallelism }));
    const output = client.getOutput("B");
    expect(output).toHaveLength(tasks);
    expect(output.flat().sort(([a], [b]) => a - b)).toEqual(pairs);
  },
);
