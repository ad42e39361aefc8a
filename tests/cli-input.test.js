import { expect, test } from "vitest";
import { project, wordCount } from "./support/cli.js";

const FILES = {
  "dag.json": wordCount(),
  "comma.json": '{\r\n  "name": "a"\r\n  "vertices": []\r\n}',
  "trailing.json": '\ufeff{\n  "vertices": [1,]\n}',
  "comment.json": "// mine\n{}",
  "newline.json": '{"name": "a\nb"}',
  "cut.json": '{\n"vertices": [',
  "empty.json": "",
  "nan.json": '{"name": NaN}',
  "deep.json": "[".repeat(100_000),
  "utf16.json": Buffer.from("\ufeff{}", "utf16le"),
  "no-source.json": wordCount({ file: "gone.txt" }),
  "latin1.json": wordCount({ file: "latin1.txt" }),
  "latin1.txt": Buffer.from("café cafè", "latin1"),
  "old-run.json": { format: "dagling-run", version: 999, endMs: 0, dags: [], containers: [] },
  "no-default.mjs": "export const job = () => {};",
  "no-import.mjs": 'import "./gone.mjs";',
  "throws.mjs": "\nnull.x;",
  "folder.json/file": "",
};

test.each([
  ["run gone.json", "cannot read gone.json: no such file or directory"],
  ["run gone.mjs", "cannot read gone.mjs: no such file or directory"],
  ["run folder.json", "cannot read folder.json: it is a folder"],
  ["run latin1.txt", "latin1.txt is not a job file"],
  ["run comma.json", "comma.json: bad JSON at line 3, column 3: comma expected"],
  ["validate trailing.json", "bad JSON at line 2, column 18: remove the comma before ]"],
  ["dryrun comment.json", "bad JSON at line 1, column 1: JSON has no comments"],
  ["run newline.json", "bad JSON at line 1, column 10"],
  ["info cut.json", "bad JSON at line 2, column 14: the file ends too soon"],
  ["run empty.json", "bad JSON at line 1, column 1: the file is empty"],
  ["run nan.json", "bad JSON at line 1, column 10: unexpected NaN"],
  ["run deep.json", "deep.json: bad JSON"],
  ["run utf16.json", "utf16.json is not UTF-8 text"],
  ["run no-source.json", 'vertex "Tokenizer": source: cannot read gone.txt: no such file'],
  ["run latin1.json", "latin1.txt is not UTF-8 text"],
  ["run old-run.json", "is a saved run and not a DAG"],
  ["info old-run.json", "999"],
  ["info dag.json", "dag.json is not a saved run"],
  ["dryrun throws.mjs", "this command takes a .json DAG"],
  ["run no-default.mjs", "no-default.mjs has no default export"],
  ["run no-import.mjs", "gone.mjs"],
  ["run throws.mjs", "throws.mjs:2"],
  ["sweep dag.json --runs 0", "a whole number, 1 or more"],
  ["sweep dag.json --vary ordr", 'did you mean "order"'],
  ["sweep dag.json --containers 999999", "containers must be from 1 to"],
  ["sweep comma.json", "bad JSON at line 3"],
  ["run", "missing required argument"],
  ["frobnicate", "unknown command"],
  ["run dag.json extra", "takes no arguments"],
  ["run dag.json --nothing-like-it", "unknown option"],
  ["sweep job.py --top 3", "if it is the job's, put -- before it"],
  ["run dag.json --history", "argument missing"],
  ["run dag.json --containers 0", "a whole number, 1 or more"],
  ["run dag.json --containers 4x", "a whole number, 1 or more"],
  ["run dag.json --containers 999999", "containers must be from 1 to"],
  ["run dag.json --seed 99999999999999999999", "a whole number"],
  ["run dag.json --port 70000", "from 0 to 65535"],
  ['run dag.json --options {"speculaton":true}', 'did you mean "speculation"'],
  ["run dag.json --options {", "not JSON"],
  ["run dag.json --fault kill-dog:at=1ms", 'did you mean "kill-dag"'],
  ["run dag.json --fault kill-dag", 'needs "at"'],
  ["run dag.json --fault kill-dag:at=0.5", "Give at a unit"],
  ["run dag.json --fault kill-dag:now", "Write it as in"],
  ["run dag.json --fault random:rate=1,rate=0", "gives rate twice"],
])("dagling %s gets one line and exit code 2", async (command, message) => {
  const run = await project(FILES).dagling(...command.split(" "));
  expect(run).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/^error: .*\n$/),
  });
  expect(run.stderr).toContain(message);
});

const COMMONJS = { "package.json": { type: "commonjs" } };

test.each(["run", "render", "sweep"])(
  "%s loads a .js job in a CommonJS package",
  async (command) => {
    const { dagling } = project({
      ...COMMONJS,
      "my jobs/size.js": "module.exports = 3;",
      "my jobs/job.js": `import "dagling";
import size from "./size.js";
export default ({ sparkContext: sc }) => sc.parallelize([size]).sum();`,
    });
    const { code, stdout, stderr } = await dagling(command, "my jobs/job.js");
    expect(stderr).not.toMatch(/warning|error/i);
    expect(code).toBe(0);
    expect(stdout).toMatch({ run: /^3\n$/, render: /<svg/, sweep: /100/ }[command]);
  },
);

test.each(["job.mjs", "job.js"])("a syntax error in %s is shown with its line", async (file) => {
  const run = await project({ ...COMMONJS, [file]: "\n\nexport default (;" }).dagling("run", file);
  expect(run.code).toBe(2);
  expect(run.stderr).toMatch(/job.m?js: SyntaxError: .* at line 3\nexport default \(;\n +\^\n$/);
});

test.each([[[]], [["run"]], [["validate"]], [["dryrun"]], [["sweep"], ["info"]]])(
  "%j has help",
  async (command) => {
    const run = await project().dagling(...command, "--help");
    expect(run).toMatchObject({ code: 0, stderr: "" });
    expect(run.stdout).toContain(["Usage: dagling", ...command].join(" "));
  },
);
