import { createSession, loadHistory } from "dagling";
import { checkRun, parseLesson, parseLessonIndex } from "dagling/lessons";
import { describe, expect, test } from "vitest";
import { NAMES, openLesson } from "./support/lessons.js";

const failures = (results) => results.filter(({ passed }) => !passed);
const messages = (results) => failures(results).map(({ message }) => message);

/** What each starter gets wrong, which is what its lesson is about. */
const STARTER_FAILS = {
  "narrow-and-wide": [/^Shuffles: 3\. Wanted: 1\./, /^Records written to shuffles: 1,230\./],
  "reduce-and-group": [/^The job ran groupByKey, on line 14\./, /^Records written.*: 1,200\./],
  "joins-and-partitioners": [/^Shuffles: 3\. Wanted: 2\./, /^Records written.*: 1,1\d\d\./],
  "caching-in-pagerank": [/^Records read from shuffles: 6,740\. Wanted: at most 2,000\./],
  skew: [/^Records read by the busiest task: 1,958\. Wanted: at most 900\./],
  "losing-a-machine": [
    /has "broken 85"\. Wanted: "broken 66"/,
    /once the answer/,
    /once the answer/,
  ],
  stragglers: [/^Speculative copies: 0\./, /^Modelled milliseconds.*: 23,\d+\./],
  "sharing-containers": [/^Containers launched: 12\./, /^Modelled milliseconds.*: 14,\d+\./],
};

describe("the lessons", { timeout: 60_000 }, () => {
  test("are all listed", () => expect(NAMES).toEqual(Object.keys(STARTER_FAILS)));

  test.each(NAMES)(
    "%s: the starter fails for its reason, and the solution passes",
    async (name) => {
      const { starter, solution, check, checkHidden } = openLesson(name);
      const reasons = STARTER_FAILS[name].map((pattern) => expect.stringMatching(pattern));
      expect(messages(await check(starter))).toEqual(reasons);
      expect(messages(await check(solution))).toEqual([]);
      expect(messages(await checkHidden(solution))).toEqual([]);
    },
  );

  test.each([
    [
      "reduce-and-group",
      /groupByKey\(\)\n.*/,
      "reduceByKey(lambda a, b: (a + b) / 2)\nmeans = grouped",
      "The answer",
    ],
    [
      "reduce-and-group",
      "readings.groupByKey",
      'getattr(readings, "group" + "ByKey")',
      "No grouping",
    ],
    ["joins-and-partitioners", ".partitionBy(4)", "", "A narrow join"],
    ["joins-and-partitioners", "add, 3", "add, 4", "Two shuffles"],
    ["caching-in-pagerank", "* total)", "* total).cache()", "Links grouped once"],
    ["skew", "songs, 8", "songs, 32", "Even tasks"],
    ["stragglers", 'txt", 1)', 'txt", 2)', "Done in 2.5 seconds"],
    ["stragglers", 'txt", 1)', 'txt", 400)', "Done in 2.5 seconds"],
    ["sharing-containers", /`group-.*`/, '"one"', "Done in 3.2 seconds"],
  ])("%s: a near miss fails (%s to %s)", async (name, from, to, failed) => {
    const { starter, check } = openLesson(name);
    const code = starter.replace(from, to);
    expect(code).not.toBe(starter);
    expect(failures(await check(code))[0].name).toBe(failed);
  });

  test.each([
    ['f"{song}_{salt}"', 8, []],
    ['f"{song}:{salt}"', 8, []],
    ["song * 10 + salt", 8, []],
    ["(song, salt)", 2, ["Even tasks"]],
  ])("skew: the key %s with %i salts fails %j", async (key, salts, failed) => {
    const { starter, check, checkHidden } = openLesson("skew");
    const code = starter.replace(
      "joined = plays",
      `key = lambda song, salt: ${key}
songs = songs.flatMap(lambda s: [(key(s[0], salt), s[1]) for salt in range(${salts})])
joined = plays.map(lambda p: (key(p[0], p[1] % ${salts}), p[1]))`,
    );
    for (const results of [await check(code), await checkHidden(code)])
      expect(failures(results).map(({ name }) => name)).toEqual(failed);
  });

  test("a banned name that is only mentioned does no harm", async () => {
    const { solution, check } = openLesson("reduce-and-group");
    expect(messages(await check(`${solution}\nunused = readings.groupByKey()`))).toEqual([]);
  });
});

const lessonWith = (...checks) => ({
  format: "dagling-lesson",
  version: 1,
  title: "Test",
  language: "javascript",
  checks: checks.map((check, index) => ({ name: `check ${index}`, ...check })),
});

const countEvens = ({ sparkContext: sc }) =>
  sc
    .range(0, 10, 1, 2)
    .map((n) => [n % 2, 1])
    .reduceByKey((a, b) => a + b, 3)
    .collect();

async function judge(checks, { job = countEvens, output = "", hidden } = {}) {
  const session = await createSession();
  await job(session);
  const history = await loadHistory(session.exportHistory());
  session.close();
  return checkRun(parseLesson(lessonWith(...checks)), { output, history, hidden });
}

describe("checkRun", () => {
  test.each([
    ["\uFEFFa 1 \r\n\r\nb 2", false, undefined],
    ["b 2\na 1\n", true, undefined],
    ["b 2\na 1\n", false, 'Line 1 of the output is "b 2". Wanted: "a 1".'],
    ["a 1\n", false, 'Line 2 of the output is missing. Wanted: "b 2".'],
    ["a 1\nb 2\nc", false, 'The output goes on with "c". Wanted: no more lines.'],
    ["a 1\nb 2\na 1", true, 'The output has an extra "a 1". Wanted: no more lines.'],
    ["b 2", true, 'The output lacks a line. Wanted: "a 1".'],
  ])("compares the output %j (any order: %s)", async (output, anyOrder, message) => {
    const results = await judge([{ output: ["a 1", "b 2"], anyOrder }], { output });
    expect(messages(results)).toEqual(message ? [message] : []);
  });

  test.each([
    ["a 1\nb 3", true],
    ["debug\na 1\nb 2", false],
  ])("gives the hint for %j: %s", async (output, isGiven) => {
    const [result] = await judge([{ output: ["a 1", "b 2"], hint: "Count again." }], { output });
    expect([result.passed, result.message.includes("Count again.")]).toEqual([false, isGiven]);
  });

  test.each([
    ["debug\na 1\ndebug\nb 2", false, true],
    ["b 2\ndebug\na 1", true, true],
    ["b 2\ndebug\na 1", false, false],
    ["debug\na 1", true, false],
  ])(
    "with the output %j (any order: %s), other checks count: %s",
    async (output, anyOrder, counts) => {
      const checks = [
        { output: ["a 1", "b 2"], anyOrder },
        { measure: "jobs", atMost: 1 },
      ];
      expect((await judge(checks, { output })).map(({ passed }) => passed)).toEqual([
        false,
        counts,
      ]);
    },
  );

  test("quotes neither answer when the inputs are hidden", async () => {
    const results = await judge([{ output: ["secret"] }], { output: "leak", hidden: true });
    expect(messages(results)).toEqual(["The job printed a wrong answer."]);
  });

  test.each([
    [{ measure: "jobs" }, 1],
    [{ measure: "stages" }, 2],
    [{ measure: "tasks" }, 5],
    [{ measure: "shuffleWriteRecords" }, 4],
    [{ measure: "busiestTaskRecords" }, 5],
    [{ counter: "DAGCounter.NUM_SUCCEEDED_TASKS" }, 5],
  ])("measures %j, and includes both bounds", async (what, value) => {
    const bounds = [
      { atLeast: value, atMost: value },
      { atLeast: value + 1 },
      { atMost: value - 1 },
    ];
    const results = await judge(bounds.map((bound) => ({ ...what, ...bound })));
    expect(results.map(({ passed }) => passed)).toEqual([true, false, false]);
  });

  test.each([
    ["no job", () => {}, /^No job ran/],
    [
      "a failed job",
      (session) =>
        session.sparkContext
          .range(0, 1)
          .map(() => JSON.parse("{"))
          .count()
          .catch(() => {}),
      /^Job 1 is FAILED/,
    ],
    [
      "a purged job",
      async (session) => {
        await countEvens(session);
        session.purge();
        await countEvens(session);
      },
      /purged/,
    ],
    [
      "an operator buried under hundreds",
      ({ sparkContext: sc }) => {
        let rdd = sc.parallelize([[1, 1]]).groupByKey();
        for (let step = 0; step < 250; step++) rdd = rdd.map((pair) => pair);
        return rdd.count();
      },
      /too many operators/,
    ],
  ])("does not pass %s for using nothing banned", async (_, job, message) => {
    const results = await judge([{ banned: ["groupByKey"] }], { job });
    expect(messages(results)).toEqual([expect.stringMatching(message)]);
  });
});

describe("parseLesson", () => {
  const sound = lessonWith({ measure: "jobs", atMost: 1 });

  test("reads text with a byte order mark, and fills in defaults", () => {
    expect(parseLesson(`\uFEFF${JSON.stringify(sound)}`)).toEqual({
      title: "Test",
      language: "javascript",
      starter: "starter.js",
      options: {},
      inputs: [],
      checks: [{ name: "check 0", points: 1, measure: "jobs", atMost: 1 }],
    });
  });

  test.each([
    ["<html>", /not JSON/],
    [null, /"format": "dagling-lesson"/],
    [{ ...sound, version: 2 }, /"version" is 2, and this dagling reads 1/],
    [{ ...sound, title: undefined }, /"title" is missing/],
    [{ ...sound, language: "scala" }, /one of python, javascript/],
    [{ ...sound, faults: [] }, /unknown key "faults"/],
    [{ ...sound, inputs: ["../answers.txt"] }, /"inputs" must be a list of file names/],
    [lessonWith(), /"checks" must be a list of one or more/],
    [lessonWith({ measure: "shufles", atMost: 1 }), /check 1: "measure" must be one of jobs/],
    [lessonWith({ measure: "jobs" }), /needs "atLeast", "atMost" or both/],
    [lessonWith({ measure: "jobs", atLeast: 2, atMost: 1 }), /is more than/],
    [lessonWith({ banned: ["a"], required: ["b"] }), /exactly one of/],
    [lessonWith({ banned: ["map"] }, { name: "check 0", banned: ["zip"] }), /two checks are named/],
    [lessonWith({ banned: ["map", "group_by_key"] }), /"group_by_key"; did you mean "groupByKey"/],
    [lessonWith({ required: ["broadcast"] }), /no stage can show "broadcast"/],
    [lessonWith({ counter: "TaskCounter.OUTPUT_BYTE", atMost: 1 }), /no counter.*OUTPUT_BYTES/],
    [lessonWith({ counter: "DagCounter.NUM_FAILED_TASKS", atMost: 1 }), /no counter/],
  ])("refuses a mistake: %#", (json, message) => {
    expect(() => parseLesson(json)).toThrow(message);
  });

  test("an index cannot lead out of its folder", () => {
    const index = { format: "dagling-lessons", version: 1, lessons: ["//elsewhere/x"] };
    expect(() => parseLessonIndex(index)).toThrow(/"\/\/elsewhere\/x"; use folder names/);
  });
});
