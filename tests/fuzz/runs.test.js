import { loadHistory, toChromeTrace } from "dagling";
import { expect, test } from "vitest";
import { copy, damageText } from "./damage.js";
import { damagedRun, RUNS } from "./runs.js";
import { fuzz, unlessItHangs, unlessRefused } from "./support.js";

const EMPTY = { ...RUNS[0], endMs: 0, dags: [], containers: [] };

function askEverything(history, ms) {
  const moment = history.at(ms);
  history.nextEventMs(ms);
  history.previousEventMs(ms);
  for (const { id } of moment.listDAGs({ filter: "sortby=lastmodifiedtime" }).dags) {
    const client = moment.getDAGClient(id);
    const { progress } = client.getDAGStatus(["GET_COUNTERS", "GET_MEMORY_USAGE"]);
    // A count that had wrapped around would be near 2^32.
    expect(Math.max(...Object.values(progress))).toBeLessThanOrEqual(1e6);
    client.getStages();
    for (const { name, taskStates } of client.getGraph().vertices) {
      client.getVertexStatus(name, ["GET_COUNTERS"]);
      client.getTasks(name);
      if (taskStates) client.getTask(name, taskStates.length - 1);
    }
  }
}

test("the runs that are damaged have every kind of event", () => {
  const events = RUNS.flatMap(({ dags }) => dags.flatMap((dag) => dag.events));
  expect([...new Set(events.flatMap(([, event]) => Object.keys(event)))].sort().join(" ")).toBe(
    "breakpoint committed created dag ended masterDown note planned rerun resized skipReason " +
      "skipped sla started taskFailed vertex",
  );
});

fuzz(
  "a damaged run is refused whole, or answers every call and gives a trace",
  { seeds: 400, outcomes: ["refused", "loaded"] },
  async (random) => {
    const run = damagedRun(random);
    const history = await loadHistory(EMPTY);
    const append = () => unlessItHangs(() => history.append(run) ?? true);
    const loaded = await unlessRefused(["BAD_INPUT"], append);
    if (!loaded) expect(history.toJSON()).toEqual(EMPTY);
    unlessItHangs(() => {
      for (const ms of [Infinity, random.below(3000), 0]) askEverything(history, ms);
      const { traceEvents } = toChromeTrace(history);
      expect(traceEvents.filter(({ dur = 0 }) => !Number.isFinite(dur))).toEqual([]);
    });
    const saved = JSON.stringify(history);
    const again = await loadHistory(saved);
    expect(JSON.stringify(again)).toBe(saved);
    for (const each of [history, again]) each.close();
    return loaded ? "loaded" : "refused";
  },
);

const KEYS = "status Name id user text startcreatedtime ENDCREATEDTIME sortby group".split(" ");
const VALUES = "SUCCEEDED dag local 0 700 -2d -30s createdtime 18446744073709551616".split(" ");
const PAGES = [undefined, 0, 1, 2, -1, 2 ** 31 - 1, -(2 ** 31)];
const listed = await loadHistory(copy(RUNS[1]));

fuzz(
  "a job filter is refused by its item, or gives a page of what a wider one gives",
  { seeds: 3000, outcomes: ["refused", "listed"] },
  async (random) => {
    let filter = random.some(3, () => `${random.pick(KEYS)}=${random.pick(VALUES)}`).join(";");
    if (random.oneIn(2)) filter = damageText(random, filter, [..."=; -9dİ🦀\0"]).toWellFormed();
    const options = { filter, offset: random.pick(PAGES), len: random.pick(PAGES) };
    let page;
    try {
      page = listed.at().listDAGs(options);
    } catch ({ code, message }) {
      expect(`${code} ${message}`).toMatch(/^BAD_INPUT invalid filter item "/);
      return "refused";
    }
    const all = listed.at().listDAGs({ filter }).dags;
    expect(page.dags).toEqual(all.slice(page.offset - 1).slice(0, page.len));
    expect(listed.at().listDAGs().dags).toEqual(expect.arrayContaining(all));
    return "listed";
  },
);
