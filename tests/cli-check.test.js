import { expect, test } from "vitest";
import { jobWith, project, wordCount } from "./support/cli.js";

const fence = (info, ...lines) => [`\`\`\`${info}`, ...lines, "```", ""].join("\n");
const js = (marker, code) => fence("js", `// dagling${marker && `: ${marker}`}`, code);
const indent = (text, by = "    ") => text.replace(/^(?=.)/gm, by);

/** It fails at once, with no Worker to start, and its message tells which block it was. */
const probe = (name) => `// dagling: ${name}`;

async function report(files, ...args) {
  const { code, stdout, stderr } = await project(files).dagling("check", ".", "--json", ...args);
  expect(stderr).toBe("");
  return { code, ...JSON.parse(stdout) };
}

/** Checks that a page's probes named "yes" are found, each on the line after its block's first. */
async function finds(file, text, slack = 1) {
  const { blocks } = await report({ [file]: text });
  const lines = text.split(/\r?\n/);
  const wanted = lines.flatMap((line, at) => (line.includes("dagling: yes") ? at + 1 : []));
  expect(blocks.map(({ message }) => /"(\w+)"/.exec(message)[1])).toEqual(wanted.map(() => "yes"));
  for (const [index, { line }] of blocks.entries()) {
    expect(wanted[index] - line).toBeGreaterThanOrEqual(0);
    expect(wanted[index] - line).toBeLessThanOrEqual(slack);
  }
}

const MARKDOWN = [
  "# A page\n\nIf a <b then `<dagling-run src=x>` is only mentioned.\n",
  fence("js", probe("yes")),
  fence("", probe("yes")),
  fence('js title="job.js"', probe("yes")),
  fence("sh", probe("no")),
  `~~~~md\n${fence("js", probe("no"))}~~~~\n`,
  `<!--\n\n${fence("js", probe("no"))}\n-->\n`,
  `1. A step\n\n${indent(fence("js", probe("yes")), "   ")}`,
  indent(fence("js", probe("yes")), "> "),
  `!!! note\n${indent(fence("js", probe("yes")))}`,
  `=== "A tab"\n\n${indent(fence("js", probe("yes")))}`,
  `Indented:\n\n    ${probe("yes")}\n    code\n`,
  `<details>\n${fence("js", probe("yes"))}</details>\n`,
  `<pre><code>${probe("yes")}</code></pre>\n`,
  `\`\`\`\`{note}\n${fence("{code-block} js", probe("yes"))}\`\`\`\`\n`,
  "A comment opens with <!-- and a script with <script>.\n",
  `Indented by a tab:\n\n\t${probe("yes")}\n\tcode\n`,
  "A comment ends with -->, and a marker is `# dagling`.\n\n# dagling: a heading\n",
  fence("", "~~~js", probe("no"), "~~~"),
  `<!-- is never closed\n\n${fence("js", probe("yes"))}`,
].join("\n");

test("blocks are found in Markdown, as CommonMark, MkDocs and MyST write them", () =>
  finds("page.md", MARKDOWN));

test("a byte order mark, CRLF and no final newline change nothing", () =>
  finds(
    "page.md",
    `\uFEFF${(fence("js", probe("yes")) + MARKDOWN).trimEnd().replaceAll("\n", "\r\n")}`,
  ));

test("blocks are found in MDX", () =>
  finds(
    "page.mdx",
    `---\ntitle: A page\n---\nimport Tabs from "@theme/Tabs";

<Tabs values={[{ a: 1 }]}>
  <TabItem value="js">
${indent(fence("js", probe("yes")))}  </TabItem>
</Tabs>

{/*
${fence("js", probe("no"))}*/}

:::tip
${fence("js {2} showLineNumbers", probe("yes"))}:::
`,
  ));

test("blocks are found in reStructuredText", () =>
  finds(
    "page.rst",
    `.. code-block:: javascript
   :caption: A job

   ${probe("yes")}

.. code-block:: js
   :caption: A caption that
      goes on

   ${probe("yes")}

A marker is \`\`# dagling: no\`\`, and an element \`\`<dagling-run>\`\`.

.. code-block:: rst

   .. code-block:: js

      ${probe("no")}

.. note::

   - A literal block::

       ${probe("yes")}

     Prose again.

.. A comment

   .. code:: js

      ${probe("no")}

.. raw:: html

   <pre>${probe("yes")}</pre>

.. highlight:: sh

::

\t${probe("no")}

.. sourcecode:: js

\t${probe("yes")}`,
    4,
  ));

test("blocks are found in HTML, highlighted or not", () =>
  finds(
    "page.html",
    `<!doctype html><html><head><script>"<pre>${probe("no")}</pre>"</script></head><body>
<div class="highlight-js"><div class="highlight"><PRE><span class="c">${probe("yes")}</span></PRE></div></div>
<!-- <pre>${probe("no")}</pre> -->
<pre><code class="language-sh">${probe("no")}</code></pre>
<dagling-run autoplay><pre>
${probe("yes")}
</pre></dagling-run></body></html>`,
  ));

const LONG_TAG = '<dagling-run\n  src="gone.js"\n  label="a > b"\n></dagling-run>\n';
const GONE = /^failed: cannot read gone.js/;

test.each([
  ["a tag as Prettier wraps it", "md", `<div>\n${LONG_TAG}</div>`, { 2: GONE }],
  ["the same in MDX", "mdx", LONG_TAG + LONG_TAG, { 1: GONE, 5: GONE }],
  ["a quoted tag", "md", '> <dagling-run\n>   src="gone.js"></dagling-run>', { 1: GONE }],
  ["a string in braces", "mdx", '<dagling-run src={"gone.js"} />', { 1: GONE }],
  [
    "expressions",
    "mdx",
    '<dagling-run src={job} />\n\n<dagling-run src="a.js" options={JSON.stringify({ a: 2 })} />',
    { 1: /^skipped: .*expression/, 3: /^skipped: .*expression/ },
  ],
  [
    "a component",
    "mdx",
    '<CodeBlock language="js">{`// dagling\nexport default () => 1`}</CodeBlock>',
    { 1: /^skipped: its marker/ },
  ],
  [
    "a Liquid tag",
    "md",
    "{% highlight python %}\n# dagling\nprint(1)\n{% endhighlight %}",
    { 2: /^skipped: its marker/ },
  ],
  [
    "a comment before the marker",
    "md",
    fence("js", "// highlight-next-line", "// dagling"),
    { 1: /^skipped: .*first line/ },
  ],
  [
    "a comment that starts like a marker",
    "md",
    fence("js", "// dagling autostart"),
    { 1: /^skipped: "\/\/ dagling autostart" is a comment, not a marker/ },
  ],
  [
    "a language that is not live",
    "md",
    fence("ts", "// dagling", "export default () => 1;") + fence("pyspark", "# dagling", "pass"),
    { 1: /^skipped: its language is ts/, 5: /^skipped: its language is pyspark/ },
  ],
  [
    "a tab inside a line",
    "md",
    js("", 'export default () => "a\tb";') + js("", "export default () =>\n\t1;\t// One"),
    { 1: /^skipped: a line contains a tab/, 5: /^ok/ },
  ],
  [
    "an element with no end tag",
    "html",
    '<dagling-run src="gone.js" />\n<dagling-run src="b.js" />',
    { 1: GONE, 2: /^skipped: .*no end tag/ },
  ],
  [
    "a script",
    "html",
    "<script>\nbox.innerHTML = '<dagling-run></dagling-run>';</script>",
    { 2: /^skipped: a script/ },
  ],
  [
    "other directives",
    "rst",
    ".. code-tab:: js\n\n   // dagling\n\n.. rst-class:: dagling\n.. code:: js\n\n   1",
    { 3: /^skipped: its marker/, 5: /^skipped: its class/ },
  ],
])("what may be live is run or listed: %s", async (_, ending, text, expected) => {
  const { blocks } = await report({ [`page.${ending}`]: text });
  expect(blocks.map(({ line, result, message }) => [line, `${result}: ${message}`])).toEqual(
    Object.entries(expected).map(([line, said]) => [Number(line), expect.stringMatching(said)]),
  );
});

test("a class marks a block too", async () => {
  const job = "export default () => 1 < 2 && 3;";
  const { blocks } = await report({
    "a.md": fence("js,dagling", job) + fence("{ .js .dagling }", job),
    "b.rst": `.. code-block:: js\n   :class: dagling\n\n   ${job}`,
    "c.mdx": `<div className="dagling">\n\n${fence("js", job)}\n</div>`,
  });
  expect(blocks.map(({ result }) => result)).toEqual(["ok", "ok", "ok", "ok"]);
});

test("each language runs, and an error names the page's line", async () => {
  const python = (last) =>
    fence(
      "python",
      "# dagling",
      "from pyspark import SparkContext",
      'lines = SparkContext().textFile("input.txt")',
      last,
    );
  const { dagling } = project({
    "docs/a.md": `${python("assert lines.count() == 2400")}\n${python("lines.map(lambda line: 1 / 0).count()")}`,
    "docs/deep/b.md": `${fence("json", "// dagling", JSON.stringify(wordCount()))}\n${js("", "export default () => {\n  null.x;\n};")}`,
    "docs/node_modules/c.md": fence("js", probe("no")),
  });
  const { code, stdout } = await dagling("check", "docs");
  expect(stdout.split("\n").filter((line) => /^\S/.test(line))).toEqual([
    "ok      docs/a.md:1",
    "FAILED  docs/a.md:8",
    "ok      docs/deep/b.md:1",
    "FAILED  docs/deep/b.md:6",
    "4 blocks: 2 passed, 2 failed",
  ]);
  expect(stdout).toContain('File "docs/a.md", line 12');
  expect(stdout).toContain("docs/deep/b.md:9:");
  expect(code).toBe(1);
});

const FAULT = '{"kind": "fail-attempt", "vertex": "Only", "task": 0, "attempts": [0, 1]}';
const THROWS = jobWith('() => { throw new Error("no luck"); }');
const IDLE = jobWith("() => {}");

test.each([
  ["faults that the job survives", `faults=[${FAULT}]`, IDLE, "ok"],
  [
    "the same faults, with fewer attempts",
    `faults=[${FAULT}] options={"maxFailedAttempts": 2}`,
    IDLE,
    /ended FAILED/,
  ],
  ["a fault with no target", `faults=[${FAULT.replace("Only", "Gone")}]`, IDLE, /has no effect/],
  [
    "a timed fault with no target",
    'faults=[{"kind": "lose-output", "vertex": "Gone", "task": 0, "at": {"progress": 0.5}}]',
    IDLE,
    /has no effect/,
  ],
  [
    "a fault that is due after the job has ended",
    'faults=[{"kind": "kill-container", "container": 0, "at": {"ms": 900000}}]',
    IDLE,
    /kill-container.* was never triggered/,
  ],
  ["a random fault that no attempt draws", 'faults=[{"kind": "random", "rate": 0}]', IDLE, "ok"],
  [
    "an error in a timer",
    "",
    "export default () => new Promise(() => setTimeout(() => null.x));",
    /^TypeError/,
  ],
  ["a DAG that fails", "", THROWS, /Only task 0 failed after 4 attempts.*no luck/],
  ["a DAG that is meant to", "fails", THROWS, "ok"],
  ["one that is meant to, and does not", "fails", IDLE, /and it succeeded/],
  ["one that is meant to, with a typo", "fails", "export default (", /SyntaxError/],
  ["one that is meant to, with a bad option", 'fails options={"continers": 1}', IDLE, /containers/],
  [
    "an import of the SDK",
    "",
    'import { FatalError } from "dagling";\nexport default () => void new FatalError("");',
    "ok",
  ],
  ["an import of Node's", "", 'export default () => import("node:os");', /can import only/],
  ["a global of Node's", "", "export default () => process.pid;", /process is not defined/],
  [
    "a stray rejection",
    "",
    'export default () => new Promise(() => void Promise.reject("stray"));',
    /stray/,
  ],
  ["a missing picture", "picture=gone.svg", IDLE, /cannot read gone.svg/],
])("%s", async (_, marker, code, expected) => {
  const { ok, blocks, code: exit } = await report({ "page.md": js(marker, code) });
  if (expected !== "ok") expect(blocks[0].message).toMatch(expected);
  expect([ok, exit]).toEqual(expected === "ok" ? [true, 0] : [false, 1]);
});

const spark = (code) => `from pyspark import SparkContext\nsc = SparkContext()\n${code}`;
const rdd = (code) => `export default ({ sparkContext: sc }) => sc.${code};`;
const submit = (dag) => `export default (session) => session.submitDAG(${JSON.stringify(dag)});`;
const CYCLE = {
  ...wordCount(),
  edges: [{ from: "Summation", to: "Summation", movement: "broadcast" }],
};

test.each([
  ["python", spark("sc.paralelize([1])"), "AttributeError"],
  ["python", spark("sc.parallelize([1]).map(lambda x: y).count()"), "NameError"],
  ["python", spark("sc.parallelize([None]).map(lambda x: x.upper()).count()")],
  ["python", spark("sc.parallelize([1]).map(lambda x: sc.range(x)).count()")],
  ["js", rdd("paralelize([1])"), "is not a function"],
  ["js", rdd("parallelize([1]).map(() => y).count()"), "ReferenceError"],
  ["js", rdd('parallelize(["{"]).map((line) => JSON.parse(line)).count()')],
  ["js", "const x = 1;", "export default"],
  ["js", `import fs from "node:fs";\n${THROWS}`, "can import only"],
  ["json", '{ "vertices": [{ "nam": "A" }] }', 'unknown key "nam"'],
  ["json", JSON.stringify(wordCount({ file: "gone.txt" })), "no input named"],
  ["json", JSON.stringify(CYCLE)],
  ["json", JSON.stringify({ ...CYCLE, breakpoints: ["Gone"] }), "Gone"],
  ["js", submit({ vertices: [{ name: "A", parallelism: "two" }] }), "parallelism"],
  ["js", submit({ ...wordCount(), edges: [{ ...CYCLE.edges[0], from: "Gone" }] }), "Gone"],
  ["js", submit(CYCLE)],
  ["js", jobWith("() => undeclared"), "ReferenceError"],
  ["js", rdd("parallelize([1])"), "returned an RDD"],
  ["python", spark("import numpie"), "ModuleNotFoundError"],
  ["python", spark("if True:\npass"), "IndentationError"],
  ["python", spark("sc.parallelize()"), "TypeError"],
  [
    "python",
    spark("import threading\nlock = threading.Lock()\nsc.range(1).map(lambda x: lock).count()"),
  ],
  // A message that quotes another error does not change an error's class.
  ["js", 'export default () => { throw new Error("ReferenceError: can import only"); };'],
  ["js", `export default () => { throw new RangeError('a: unknown key "b"'); };`],
  ["python", 'raise ValueError("bad record\\nTypeError: quoted")'],
])("fails hides no slip of the pen: %s %j", async (language, code, slip) => {
  const { blocks } = await report({ "page.md": fence(language, "# dagling: fails", code) });
  expect(blocks[0]).toMatchObject({
    result: slip ? "failed" : "ok",
    message: expect.stringContaining(slip ?? "as it is meant to"),
  });
});

test.each([
  ["python", "# dagling autplay", 'there is no option "autplay"'],
  ["python", "# Dagling", '"# Dagling" is not a valid marker. Write "# dagling"'],
  ["python", "# dangling: autoplay", "is not a valid marker"],
  ["js", "/* daglin */", 'Write "// dagling"'],
])("a misspelled marker fails: %s %s", async (language, marker, expectedMessage) => {
  const { code, blocks } = await report({
    "a.md": fence(language, marker, "1"),
    "b.html": `<pre>${marker}\n1</pre>`,
    "c.rst": `.. code-block:: ${language}\n\n   ${marker}\n   1`,
  });
  const expected = { result: "failed", message: expect.stringContaining(expectedMessage) };
  expect(blocks).toMatchObject([expected, expected, expected]);
  expect(code).toBe(1);
});

test.each([
  '--8<-- "job.py"',
  "  --8<-- 'job.py:main'",
  "--8<--\njob.py\n--8<--",
  "{{#include job.py:2:}}",
  '{% include "job.py" %}',
])("a block with the include %j is skipped", async (directive) => {
  const page = fence("python", "# dagling: fails", directive) + js("", IDLE);
  const { code, blocks } = await report({ "page.md": page });
  expect(blocks).toMatchObject([
    { result: "skipped", message: expect.stringContaining("it includes job.py") },
    { result: "ok" },
  ]);
  expect(code).toBe(0);
});

test("an include is listed if the marker is in the included file", async () => {
  const { blocks } = await report({
    "live.py": "# dagling\nprint(1)",
    "plain.py": "print(1)",
    "guide/a.md": fence("py", '--8<-- "live.py"') + fence("py", '--8<-- "plain.py"'),
    "guide/b.rst": "Text\n\n.. literalinclude:: ../live.py",
  });
  expect(blocks).toMatchObject([
    { file: "guide/a.md", line: 2, result: "skipped" },
    { file: "guide/b.rst", line: 3, result: "skipped" },
  ]);
});

test.each([
  ["ok", "export default () => [1, 2][0] * 3;"],
  ["failed", "export default () => 2*3*4;"],
  ["failed", "export default () => `a`;"],
  ["failed", 'export default () => "a.b".split(/\\./);'],
  ["failed", "const a = 1;\n\nexport default () => a;"],
  ["failed", "export default () =>\n  1;"],
])("a <pre> inside a Markdown paragraph is %s: %j", async (result, code) => {
  const { blocks } = await report({
    "inline.md": `<dagling-run><pre>${code}</pre></dagling-run>`,
    "raw.md": `<dagling-run>\n<pre>${code}</pre>\n</dagling-run>`,
  });
  const message = expect.stringContaining("Markdown alters its code");
  expect(blocks).toMatchObject([
    result === "ok" ? { result } : { result, message },
    { result: "ok" },
  ]);
});

test("a file outside the tree is not one that readers can fetch", async () => {
  const { dagling } = project({
    "secret.txt": "a",
    "docs/words.txt": "b",
    "docs/guide/page.md": js("inputs=../words.txt", IDLE) + js("inputs=../../secret.txt", IDLE),
  });
  const { blocks } = JSON.parse((await dagling("check", "docs", "--json")).stdout);
  expect(blocks).toMatchObject([
    { result: "ok" },
    { result: "failed", message: expect.stringContaining("secret.txt is outside") },
  ]);
});

test("an endless loop fails, even in a block that is meant to, and the rest still run", async () => {
  const page =
    js("fails", jobWith("() => { for (;;); }")) +
    js("", "export default () => new Promise(() => {});") +
    js("", "export default () => 1;");
  const { blocks } = await report({ "page.md": page }, "--timeout", "2", "--jobs", "3");
  const late = "it was still running after 2 s; --timeout allows more";
  expect(blocks.map(({ result, message }) => message ?? result)).toEqual([late, late, "ok"]);
});

test("options are read as the embed reads them", async () => {
  const lost = FAULT.replace("Only", "Gone");
  const { blocks } = await report({
    "job.js": `// dagling: fails\n${THROWS}`,
    "a.md": `<dagling-run src="job.js" input="a.txt"></dagling-run>

<dagling-run src="job.js" class="wide" readOnly></dagling-run>

${js(`faults=[${lost}]\n// dagling: faults=[${FAULT}]`, IDLE)}
${js("label=a label=b", IDLE)}
    //  dagling autoplay
    export default () => 1;`,
  });
  expect(blocks.map(({ result, message }) => message ?? result)).toEqual([
    expect.stringContaining('there is no option "input"'),
    "it fails, as it is meant to",
    expect.stringContaining("a fault has no effect"),
    "label is given twice",
    "ok",
  ]);
});

test("files are found from the page, or from --files", async () => {
  const { dagling } = project({
    "dag.json": wordCount(),
    "docs/my words.txt": "to be",
    "docs/job.js": 'export default (_, text) => { if (text !== "to be") throw new Error(text); };',
    "docs/guide/page.html": `<dagling-run src="job.js" inputs="my%20words.txt"></dagling-run>
<dagling-run history="/run.json"></dagling-run>
<dagling-run history="/job.js"></dagling-run>
<dagling-run src="https://example.invalid/job.js"></dagling-run>`,
  });
  await dagling("run", "dag.json", "--history", "docs/run.json");
  const results = async (...flags) => {
    const { stdout } = await dagling("check", "docs", "--json", ...flags);
    return JSON.parse(stdout).blocks.map(({ result }) => result);
  };
  expect(await results()).toEqual(["failed", "ok", "failed", "skipped"]);
  expect(await results("--files", "docs")).toEqual(["ok", "ok", "failed", "skipped"]);
  expect((await dagling("check", "docs")).stdout).toContain(
    "/run.json loads only if docs is served at the root of its origin",
  );
});

test.each([
  [
    "docs",
    { "docs/page.md": fence("js", "// no dagling here") },
    "there is no marked block in docs",
  ],
  ["gone", {}, "cannot read gone: no such file or directory"],
  ["page.md", { "page.md": Buffer.from(`\uFEFF${js("", IDLE)}`, "utf16le") }, "is not UTF-8"],
])("check %s is bad input", async (path, files, message) => {
  const { code, stdout, stderr } = await project(files).dagling("check", path);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(message);
});
