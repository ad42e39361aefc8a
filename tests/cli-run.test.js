import { existsSync, linkSync, readFileSync, symlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { loadHistory } from "dagling";
import { describe, expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";
import { jobWith, project, WORD_COUNTS, wordCount } from "./support/cli.js";

const statesIn = async (text) =>
  (await loadHistory(text))
    .at()
    .listDAGs({ len: 5000 })
    .dags.map(({ state }) => state);

describe("a DAG file", () => {
  test("gives its records on stdout, and plain progress and counters on stderr", async () => {
    const run = await project({ "dag.json": wordCount() }).dagling("run", "dag.json", "--counters");
    expect(run).toMatchObject({ code: 0, stdout: WORD_COUNTS });
    expect(run.stderr).toContain("DAG 1 wordcount: Tokenizer SUCCEEDED, 2/2 tasks\n");
    expect(run.stderr).toMatch(/wordcount: SUCCEEDED in [\d.]+ ms \(modelled\), 3\/3 tasks/);
    expect(run.stderr).toContain("REDUCE_INPUT_GROUPS=4\n");
    expect(run.stderr).not.toContain("\x1b");
  });

  test("reads { file } from its own folder, as Windows saves both", async () => {
    const dag = JSON.stringify({ $schema: "s", ...wordCount({ file: "in/a.txt" }) }, null, 2);
    const { dagling } = project({
      "jobs/DAG.JSON": `\ufeff${dag.replaceAll("\n", "\r\n")}`,
      "jobs/in/a.txt": "\ufeffto be or\r\nnot to be",
      "in/a.txt": "the wrong file",
    });
    const run = await dagling("run", "jobs/DAG.JSON", "-q");
    expect(run).toMatchObject({ code: 0, stdout: WORD_COUNTS, stderr: "" });
  });

  test("labels records when several vertices emit", async () => {
    const processor = { builtin: "identity" };
    const vertices = ["A", "B"].map((name) => ({ name, parallelism: 1, source: [1], processor }));
    const run = await project({ "dag.json": { vertices } }).dagling("run", "dag.json");
    expect(run.stdout).toBe("A\t1\nB\t1\n");
  });

  test("is reported by --json, with the session's flags in force", async () => {
    const { dagling } = project({ "dag.json": wordCount() });
    const options = '{"containers":9,"slotsPerContainer":3}';
    const run = await dagling("run", "dag.json", "--json", "--containers=1", "--options", options);
    expect(JSON.parse(run.stdout)).toMatchObject({
      state: "SUCCEEDED",
      result: { Summation: WORD_COUNTS.trim().split("\n").map(JSON.parse) },
      dags: [{ name: "wordcount", counters: { TaskCounter: { REDUCE_INPUT_GROUPS: 4 } } }],
      metrics: { containersLaunched: 1, totalSlots: 3 },
    });
  });
});

test.each([
  ["wordcount.json", '["to",4]\n'],
  ["ordered-wordcount.json", '["the",3]\n["to",4]\n'],
  ["longest-words.mjs", '"o":"outrageous"'],
])("examples/%s runs", async (name, output) => {
  const run = await project().dagling("run", fromRoot("examples", name));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining(output) });
});

describe("a job", () => {
  const runJob = (code, ...args) => project({ "job.mjs": code }).dagling("run", "job.mjs", ...args);

  test("gets its arguments, and has its logs and result on stdout", async () => {
    const job = `export default async (session, args) => {
      console.log(args.join(" "), session.getConfig().seed);
      setInterval(() => {}, 1000);
      return [new Map([["a", 1n]]), new Set([NaN]), Uint8Array.of(7)];
    };`;
    const run = await runJob(job, "a", "--seed", "5", "--", "-b");
    expect(run).toMatchObject({ code: 0, stdout: 'a -b 5\n[[["a","1"]],["NaN"],[7]]\n' });
  });

  test.each(["text", 'text = "default"'])(
    "gets a file's text for (session, %s), as in the lab",
    async (parameter) => {
      const { dagling } = project({
        "job.js": `export default (session, ${parameter}) => [text];`,
        "input.txt": "main",
        "other.txt": "\uFEFFa\r\nb",
        "logs.gz": "not gzip",
      });
      expect(await dagling("run", "job.js")).toMatchObject({ code: 0, stdout: '["main"]\n' });
      expect((await dagling("run", "job.js", "other.txt")).stdout).toBe('["a\\nb"]\n');
      for (const [args, message] of [
        [["absent.txt"], "cannot read absent.txt"],
        [["logs.gz"], "logs.gz is damaged"],
        [["input.txt", "other.txt"], "takes the text of one file, got 2 arguments"],
      ])
        expect(await dagling("run", "job.js", ...args)).toMatchObject({
          code: 2,
          stderr: expect.stringContaining(message),
        });
    },
  );

  test("with no file for its text, gets its default or is rejected", async () => {
    expect((await runJob('export default (_, text = "default") => text;')).stdout).toBe(
      "default\n",
    );
    expect(await runJob("export default (_, text) => text.length;")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("input.txt does not exist"),
    });
  });

  test("says what a second parameter gets if its declaration does not", async () => {
    const notice = "gets the command's arguments, as an array";
    const ambiguous = await runJob("export default (_, input) => input;", "a");
    expect(ambiguous).toMatchObject({ stdout: '["a"]\n', stderr: expect.stringContaining(notice) });
    for (const parameter of ["args", "[file]", "files = []"])
      expect((await runJob(`export default (_, ${parameter}) => 1;`)).stderr).not.toContain(notice);
  });

  test("can be a .js file, and can import dagling from anywhere", async () => {
    const job = `import { FatalError } from "dagling";
      ${jobWith("() => { throw new FatalError('no use') }")}`;
    const { dagling } = project({ "job.js": job, "package.json": { type: "module" } });
    const run = await dagling("run", "job.js");
    expect(run.code).toBe(1);
    expect(run.stderr).toMatch(
      /Only task 0 failed after 1 attempt: FatalError: no use\n.*job.js:3/,
    );
  });

  test("keeps its logs out of --json", async () => {
    const run = await runJob('export default () => { console.log("hi"); return 3; }', "--json");
    expect(JSON.parse(run.stdout)).toMatchObject({ state: "SUCCEEDED", result: 3, dags: [] });
    expect(run.stderr).toBe("hi\n");
  });

  test("has the DAGs that it leaves running finished", async () => {
    const submit = `session.submitDAG(${JSON.stringify(wordCount())})`;
    const run = await runJob(`export default (session) => { ${submit}; return ${submit}; }`);
    expect(run).toMatchObject({ code: 0, stdout: WORD_COUNTS });
    expect(run.stderr.match(/SUCCEEDED in/g)).toHaveLength(2);
  });

  test("succeeds if a rerun mends its DAG", async () => {
    const job = `export default async (session) => {
      const client = session.submitDAG(${JSON.stringify(wordCount())});
      await client.waitForCompletion();
      client.rerun({ failedOnly: true });
      return client;
    };`;
    const run = await runJob(
      job,
      "--fault",
      "fail-attempt:vertex=Summation,task=0,attempts=0,1,2,3",
    );
    expect(run).toMatchObject({ code: 0, stdout: WORD_COUNTS });
    expect(run.stderr).toMatch(/wordcount: FAILED in[^$]*wordcount \(rerun 1\): SUCCEEDED in/);
  });

  test.each([
    ["throws", "() => { throw new Error('boom') }", /^error: Error: boom\n.*job.mjs:1:\d+\)?\n$/],
    ["throws later", "() => new Promise(() => setTimeout(() => null.x))", /^error: TypeError/],
    ["drops a rejection", "() => { Promise.reject(new Error('lost')); }", /^error: Error: lost/],
    ["waits for nothing", "() => new Promise(() => {})", /promise that nothing would have settled/],
    ["sets the exit code", "() => { process.exitCode = 3; }", /set the exit code to 3/],
    ["returns a cycle", "() => { const a = []; a.push(a); return a; }", /cannot print the job's/],
  ])("fails if it %s", async (_, main, message) => {
    const run = await runJob(`export default ${main}`);
    expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
  });

  test("fails if a DAG does, although the job returns", async () => {
    const run = await runJob(jobWith("() => { throw new Error('boom') }"), "--json");
    expect(run.code).toBe(1);
    expect(run.stderr.match(/boom/g)).toHaveLength(1);
    expect(JSON.parse(run.stdout)).toMatchObject({ state: "FAILED", dags: [{ state: "FAILED" }] });
  });

  test("may catch an RDD action's failure, and otherwise is shown its own line once", async () => {
    const action = "session.sparkContext.parallelize([1]).map((x) => x.a.b).count()";
    const caught = await runJob(`export default (session) => ${action}.catch(() => "caught")`);
    expect(caught).toMatchObject({ code: 0, stdout: "caught\n" });
    const thrown = await runJob(`export default (session) => ${action}`);
    expect(thrown).toMatchObject({ code: 1, stderr: expect.stringContaining("map at job.mjs:1") });
    expect(thrown.stderr.match(/TypeError/g)).toHaveLength(1);
  });

  test("hears of every attempt if it subscribes, though the command does not", async () => {
    const { stdout } = await runJob(`export default async (session) => {
      const states = [];
      session.subscribe(({ type, state }) => type === "attempt" && states.push(state));
      await session.sparkContext.parallelize([1], 1).count();
      return states;
    }`);
    expect(stdout).toBe('["RUNNING","SUCCEEDED"]\n');
  });

  test("draws bars on a terminal, and erases them to let its logs through", async () => {
    const job = jobWith("(ctx) => console.error('task ' + ctx.taskIndex)");
    const terminal = `
      Object.assign(process.stderr, { isTTY: true, rows: 24, hasColors: () => false });
      process.env.TERM = "xterm";`;
    const { stderr } = await runJob(`${terminal}\n${job}`);
    expect(stderr).toContain(`  Only ${"·".repeat(20)} RUNNING   0/2 tasks\n`);
    expect(stderr).toContain("\r\x1b[2A\x1b[Jtask 0\n");
    expect(stderr.endsWith(`  Only ${"█".repeat(20)} SUCCEEDED 2/2 tasks\n`)).toBe(true);
  });

  test("fails if it closes the session on a DAG that it has just submitted", async () => {
    const run = await runJob(`export default (session) => {
      session.submitDAG(${JSON.stringify(wordCount())});
      session.close();
    };`);
    expect(run).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .* dropped .*\n$/),
    });
  });
});

describe("--fault", () => {
  const runWith = (...faults) =>
    project({ "dag.json": wordCount() }).dagling(
      ...["run", "dag.json", "--json", ...faults.flatMap((fault) => ["--fault", fault])],
    );

  test("can be repeated, in either spelling", async () => {
    const run = await runWith(
      "fail-attempt:vertex=Tokenizer,task=1,attempts=0,1",
      '{"kind":"slow-attempt","vertex":"Summation","task":0,"ms":900}',
      "kill-container:container=0,at=57%",
      "restart-master:downMs=10,at=510.5ms,dag=1",
    );
    expect(run.code).toBe(0);
    expect(JSON.parse(run.stdout).faults).toEqual(
      [
        { kind: "fail-attempt", vertex: "Tokenizer", task: 1, attempts: [0, 1] },
        { kind: "slow-attempt", vertex: "Summation", task: 0, ms: 900 },
        { kind: "kill-container", container: 0, at: { progress: 0.57 } },
        { kind: "restart-master", downMs: 10, dag: 1, at: { ms: 510.5 } },
      ].map((fault) => ({ fault, state: "struck" })),
    );
    expect(run.stderr).not.toContain("warning");
  });

  test.each([
    ["fail-attempt:vertex=Tokeniser,task=0", 'did you mean "Tokenizer"'],
    ["fail-attempt:vertex=Tokenizer,task=7", "there is no task 7"],
    ["lose-output:vertex=Nowhere,task=0,at=50%", 'unknown vertex "Nowhere"'],
    ["lose-output:vertex=Summation,task=0,at=50%", "writes to no edge"],
    ["kill-container:container=9,at=99999ms", "there is no container 9"],
    ["kill-container:container=9,at=50%", "there is no container 9"],
    ["kill-dag:dag=2,at=50%", "the job ran 1 DAG"],
  ])("%s has no target, and exits with 2", async (fault, reason) => {
    const run = await runWith(fault);
    expect(run.code).toBe(2);
    expect(run.stderr.split(`error: fault ${fault} never struck: `)[1]).toContain(reason);
    expect(JSON.parse(run.stdout)).toMatchObject({
      state: "FAILED",
      error: expect.stringContaining(reason),
    });
  });

  test("may name a vertex of a later DAG", async () => {
    const job =
      "export default async ({ sparkContext: sc }) => [await sc.range(0, 4).count(), await sc.range(0, 4).count()]";
    const run = await project({ "job.mjs": job }).dagling(
      "run",
      "job.mjs",
      "--fault",
      "fail-attempt:vertex=Stage 1,task=0",
    );
    expect(run).toMatchObject({ code: 0, stdout: "[4,4]\n" });
    expect(run.stderr).not.toContain("never struck");
  });

  test.each([
    ["fail-attempt:vertex=Tokenizer,task=0,attempts=2", "no such attempt ran"],
    ["kill-container:container=0,at=99999ms", "the job ended before its moment"],
    ["kill-dag:at=99999ms", "the job ended before its moment"],
  ])("%s is reported as a miss", async (fault, why) => {
    const run = await runWith(fault);
    expect(run.code).toBe(0);
    expect(run.stderr.split(`warning: fault ${fault} never struck: `)[1]).toContain(why);
  });

  test("that suspends a DAG for good ends the run", async () => {
    const run = await runWith("suspend-dag:at=30%");
    expect(run.code).toBe(1);
    expect(run.stderr).toContain(
      "DAG 1 wordcount was suspended, and nothing would have resumed it",
    );
  });
});

describe("Ctrl-C", () => {
  test.each([1, 2])("kills the DAG and saves the run, sent %i time(s)", async (times) => {
    const job = jobWith("() => new Promise((resolve) => setTimeout(resolve, 600000))");
    const { start, read } = project({ "job.mjs": job });
    const { child, says, done } = start("run", "job.mjs", "--history", "run.json");
    await says(/Only RUNNING/);
    await sleep(300);
    for (let sent = 0; sent < times; sent++) {
      child.kill("SIGINT");
      await sleep(1);
    }
    expect(await done).toMatchObject({
      stderr: expect.stringContaining("the job was interrupted"),
    });
    if (times === 1) expect((await done).code).toBe(1);
    expect(await statesIn(read("run.json"))).toEqual(["KILLED"]);
  });

  test("gets out of an endless loop", async () => {
    const { start } = project({ "job.mjs": jobWith("() => { console.error('in'); for (;;); }") });
    const { child, says, done } = start("run", "job.mjs");
    await says(/^in$/m);
    await sleep(500);
    child.kill("SIGINT");
    // On a busy machine, the first may come before the thread that hears it has started.
    const pressing = setInterval(() => child.kill("SIGINT"), 8000);
    await says(/Ctrl-C again/).finally(() => clearInterval(pressing));
    child.kill("SIGINT");
    expect(await done).toMatchObject({ signal: "SIGINT" });
  });
});

describe("output", () => {
  const LARGE = 'export default () => { console.log("a".repeat(3e6)); return "b".repeat(3e6); }';

  test("all reaches a slow reader", async () => {
    const { child, done } = project({ "job.mjs": LARGE }).start("run", "job.mjs");
    child.stdout.pause();
    await sleep(700);
    child.stdout.resume();
    expect((await done).stdout.length).toBe(6_000_002);
  });

  test("may be cut short by its reader", async () => {
    const { start, path } = project({ "job.mjs": LARGE });
    const { child, done } = start("run", "job.mjs", "--history", "run.json");
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await done).toMatchObject({ code: 0, stderr: "" });
    expect(existsSync(path("run.json"))).toBe(true);
  });

  test("has no control characters from names, records or errors", async () => {
    const name = "a\x1b[2J\x9b\r\u202e\nb";
    const vertices = [{ name, parallelism: 1, source: [name], processor: { builtin: "identity" } }];
    const { dagling } = project({
      "dag.json": { name, vertices },
      "bad.json": { vertices, [name]: 1 },
      "job.mjs": jobWith(`() => { throw new Error(${JSON.stringify(name)}) }`),
    });
    const runs = [
      await dagling("run", "dag.json", "--history", "run.json"),
      await dagling("run", "job.mjs"),
      await dagling("info", "run.json"),
      await dagling("dryrun", "dag.json"),
      await dagling("validate", "bad.json"),
      await dagling("run", "dag.json", "--seed", name),
    ];
    for (const { stdout, stderr } of runs) {
      expect(stdout + stderr).toContain("a\\u001b[2J\\u009b");
      expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
    }
    expect(JSON.parse(runs[0].stdout)).toBe(name);
  });
});

describe("--history and --trace", () => {
  test("replace their own earlier files, with the same bytes for the same seed", async () => {
    const { dagling, read } = project({ "dag.json": wordCount(), "run.json": "" });
    const files = async (seed) => {
      const flags = ["--history", "run.json", "--trace", "trace.json", "--fault=random:rate=0.9"];
      expect((await dagling("run", "dag.json", ...flags, "--seed", seed)).code).toBe(0);
      return [read("run.json"), read("trace.json")];
    };
    const first = await files("1");
    expect(await files("2")).not.toEqual(first);
    expect(await files("1")).toEqual(first);
  });

  test.each([
    [["--history", "dag.json"], "would overwrite the input dag.json"],
    [["--trace", "./in/../a.txt"], "would overwrite the input a.txt"],
    [["--history", "symbolic"], "would overwrite the input a.txt"],
    [["--history", "hard"], "would overwrite the input a.txt"],
    [["--history", "in/notes.txt"], "would overwrite a file that is not a saved run"],
    [["--history", "new", "--trace", "./new"], "would overwrite the file of --history"],
    [["--history", "in"], "cannot write in: it is a folder"],
    [["--history", "no/run.json"], "cannot write no/run.json: no such file or directory"],
  ])("%j is refused before the run", async (flags, message) => {
    const dag = JSON.stringify(wordCount({ file: "a.txt" }));
    const files = { "dag.json": dag, "a.txt": "", "in/notes.txt": "mine" };
    const { dagling, path, read } = project(files);
    symlinkSync("a.txt", path("symbolic"));
    linkSync(path("a.txt"), path("hard"));
    const run = await dagling("run", "dag.json", ...flags);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(run.stderr).toContain(message);
    for (const [name, text] of Object.entries(files)) expect(read(name)).toBe(text);
  });

  test.each([
    ["closes the session", "session.close()", 1],
    ["exits", "process.exit(0)", 1],
    ["throws", "throw new Error()", 1],
    ["runs more DAGs than a session retains", "for (let n = 0; n < 1001; n++) await run()", 1002],
  ])("are written for a job that %s", async (_, ending, dags) => {
    const { dagling, read } = project({
      "job.mjs": `export default async (session) => {
        const run = () => session.submitDAG(${JSON.stringify(wordCount())}).waitForCompletion();
        await run();
        ${ending};
      };`,
    });
    await dagling("run", "job.mjs", "-q", "--history", "run.json");
    expect(await statesIn(read("run.json"))).toEqual(Array(dags).fill("SUCCEEDED"));
  });
});

test("every fault in the manual strikes the example", async () => {
  const manual = readFileSync(fromRoot("docs/cli.md"), "utf8");
  const faults = Array.from(manual.matchAll(/^\| `([a-z-]+:\S+)`/gm), ([, fault]) => fault);
  expect(faults).toHaveLength(8);
  for (const fault of faults) {
    const flags = ["--json", "--fault", fault];
    const run = await project().dagling("run", fromRoot("examples/wordcount.json"), ...flags);
    expect(JSON.parse(run.stdout).faults, fault).toMatchObject([{ state: "struck" }]);
  }
});
