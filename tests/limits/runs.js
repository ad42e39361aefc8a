// Run files that ask for far more than their size. Each case runs in a capped process of its own.
import assert from "node:assert/strict";
import { loadHistory, toChromeTrace } from "dagling";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

const vertex = (index, tasks = 1) => ({
  name: `V${index}`,
  tasks,
  containerGroup: "default",
  maxFailedPercent: 0,
  commits: false,
  breakpoint: false,
});
const planned = (vertices) => ({ planned: { vertices, edges: [] } });
const WIDE = () => planned(times(20_000, (index) => vertex(index)));

/** Each list of events is a DAG, and each event comes a millisecond after the last. */
const runOf = (...lists) => ({
  format: "dagling-run",
  version: 1,
  endMs: 1e7,
  dags: lists.map((events, index) => {
    return { number: index + 1, name: "dag", offset: 0, events: events.map((e, ms) => [ms, e]) };
  }),
  containers: [],
});

/** DAGs of a million tasks, of which one ran before the DAG was killed. */
export const killedAtOnce = (count) =>
  runOf(
    ...times(count, () => [
      planned([vertex(0, 1e6)]),
      { dag: ["RUNNING", null] },
      { created: [[0, 999_999, 0], null] },
      { started: [[0, 999_999, 0], 2 ** 32 - 1, 2 ** 32 - 1] },
      { vertex: [0, "KILLED", null] },
      { dag: ["KILLED", null] },
    ]),
  );

const refuses = (run, message = /damaged/) =>
  assert.rejects(loadHistory(run), { code: "BAD_INPUT", message });

export default {
  "20,001 vertices": () => refuses(runOf([WIDE(), planned([vertex(20_000)])])),
  "1,000,001 tasks, or a sum that wraps around": async () => {
    await refuses(runOf([planned([vertex(0, 1e6), vertex(1)])]));
    await refuses(runOf([planned([vertex(0, 2 ** 32 - 1), vertex(1, 2)])]));
  },
  "10,001 attempts of a task": () =>
    refuses(
      runOf([planned([vertex(0)]), ...times(10_001, (n) => ({ created: [[0, 0, n], null] }))]),
    ),
  "100,000 counters": () => {
    const counters = { G: Object.fromEntries(times(1e5, (n) => [`c${1e6 - n}`, 1])) };
    const ended = [[0, 0, 0], null, { counters, written: [], read: [], logs: [] }];
    const events = [planned([vertex(0)]), { created: [[0, 0, 0], null] }, { ended }];
    return refuses(runOf(events), /too many counters/);
  },
  "lists a million deep": () =>
    refuses(JSON.stringify(runOf()).replace("[]", "[".repeat(1e6) + "]".repeat(1e6)), /128 deep/),
  "100,000 additions to a wide plan": async () => {
    const history = await loadHistory(runOf([WIDE(), ...times(1e5, () => planned([]))]));
    assert.equal(history.at().listDAGs().total, 1);
  },
  "100,000 reruns of a wide plan": () =>
    refuses(runOf([WIDE(), ...times(1e5, () => ({ rerun: [] }))])),
  "the trace of a rerun that waits for 100,000 events": async () => {
    const first = [planned([vertex(0)]), { dag: ["RUNNING", null] }, { rerun: [] }];
    const history = await loadHistory(runOf([...first, ...times(1e5, () => ({ committed: 0 }))]));
    assert.equal(toChromeTrace(history).traceEvents.filter(({ cat }) => cat === "dag").length, 1);
  },
  "a DAG in 30,000 parts, of which the last is damaged": () => {
    const run = runOf([planned([vertex(0)])]);
    const part = (n) => ({
      ...run.dags[0],
      offset: n + 1,
      events: [[0, { committed: n >= 3e4 - 1 ? 9 : 0 }]],
    });
    return refuses({ ...run, dags: [run.dags[0], ...times(3e4, part)] });
  },
  "the trace of 20 million tasks that never ran": async () => {
    const { traceEvents } = toChromeTrace(await loadHistory(killedAtOnce(20)));
    assert.equal(traceEvents.filter(({ cat }) => cat === "attempt").length, 20);
  },
  "a filter of a million items": async () => {
    const history = await loadHistory(killedAtOnce(1000));
    const filter = `${times(1e6, (n) => `id=dag_${n}`).join(";")};bogus=1`;
    assert.throws(() => history.at().listDAGs({ filter }), /unknown key/);
    assert.throws(() => history.at().listDAGs({ filter: `status=${"x".repeat(1e7)}` }), /status/);
  },
};
