// The markup that authors and their generators put in and around a block.
import { expect, test } from "vitest";
import {
  block,
  embeds,
  JAVASCRIPT,
  JSON_DAG,
  JSON_SAYS,
  listed,
  rewrite,
  runs,
  says,
  soon,
  useDocs,
} from "./embed-helpers.js";

const open = useDocs();
const TALL = { viewport: { width: 760, height: 3000 } };
const JOB = "export default () => 1;";
const PLAIN = `<pre><code>${JOB}</code></pre>`;
const titles = (page) => page.locator(".card:visible .title").allTextContents();

test.each([360, 1000])(
  "it has room in a table or a flex box, and fits a page of %i pixels",
  async (width) => {
    const job = block(JAVASCRIPT);
    const page = await open(
      `<table><tr><td>Sums</td><td>${job}</td></tr></table>
      <div style="display: flex; flex-wrap: wrap">${job}${job}</div>
      <div style="display: flex; flex-direction: column; align-items: center">${job}</div>
      <div class="highlight" style="float: left">${job}</div>`,
      { viewport: { width, height: 3000 } },
    );
    await soon(() => page.locator(".listing").count()).toBe(5);
    for (const card of await page.locator(".card").all())
      expect((await card.boundingBox()).width).toBeGreaterThan(0.7 * width);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  },
);

test("what else an author has put in a block's box stays, and a file name becomes the title", async () => {
  const page = await open(
    `<div class="codeblock"><strong>Careful</strong>${block(JOB)}</div>
    <div class="codeblock">${block(JOB)}<img alt="Diagram" width="9" height="9"></div>
    <div class="dagling">Try this:${PLAIN}<small>Figure 1</small></div>
    <div class="language-sh highlight"><b>Install</b>${block("npm install")}</div>
    <div class="highlight"><table><tr><th><span class="filename">mine.js</span></th></tr>
      <tr><td class="linenos"><pre>1\n2</pre></td><td>${block(JOB)}</td></tr></table></div>`,
    TALL,
  );
  await soon(() => titles(page)).toEqual(["job.js", "job.js", "job.js", "mine.js"]);
  const kept = ["Careful", "Figure 1", "Install"].map((text) =>
    page.getByText(text, { exact: true }),
  );
  for (const part of [...kept, page.getByAltText("Diagram")])
    expect(await part.isVisible()).toBe(true);
  expect(await page.locator("pre:not(.listing):visible").allTextContents()).toEqual([
    "// dagling\nnpm install\n",
  ]);
});

test("a block is live whatever holds it or numbers its lines, unless it is in another language", async () => {
  const lines = ["// dagling", JOB];
  const numbered = (attribute) =>
    `<div class="highlight"><pre><code>${lines.map((line, at) => `<span><span ${attribute}>${at + 1}</span><span>${line}\n</span></span>`).join("")}</code></pre></div>`;
  const shell = "# dagling\nnpm install";
  const live = [
    `<figure class="dagling">${PLAIN}<figcaption>One</figcaption></figure>`,
    `<div class="dagling"><p>Two</p>${PLAIN}<pre class="language-text">1</pre></div>`,
    `<div class="highlight-box">${block(JOB)}</div>`,
    // Hugo in its three ways, Rouge, Pandoc and GitHub.
    numbered('class="ln"'),
    numbered('style="white-space:pre;user-select:none"'),
    `<div class="highlight"><table><tr><td><pre><code><span class="lnt">1\n2\n</span></code></pre></td><td>${block(JOB)}</td></tr></table></div>`,
    `<div class="highlight"><pre><code><table><tr><td><pre class="lineno">1\n2\n</pre></td><td><pre>${lines.join("\n")}</pre></td></tr></table></code></pre></div>`,
    `<div class="sourceCode"><pre class="sourceCode js dagling"><code class="sourceCode javascript">${JOB}</code></pre></div>`,
    `<div class="highlight highlight-source-js">${block(JOB)}</div>`,
  ];
  const pandoc = `<div class="sourceCode"><pre class="sourceCode bash"><code class="sourceCode bash">${shell}</code></pre></div>`;
  const page = await open(pandoc + live.join(""), TALL);
  await soon(() => page.locator(".listing").count()).toBe(live.length);
  expect(await page.locator("dagling-run").count()).toBe(live.length);
  for (const embed of await embeds(page).all()) expect(await listed(embed)).toBe(JOB);
  expect(await page.locator("pre:not(.listing):visible").allTextContents()).toEqual([shell, "1"]);
});

test.each(["plain", "highlight"])(
  "a %s block's embed is hidden while the block is",
  async (kind) => {
    const tab = (label, attributes) =>
      `<div class="${kind}">${block(JOB, `label=${label}`).replace("<pre", `<pre id="${label}" ${attributes}`)}</div>`;
    const page = await open(
      `<style>.off { display: none }</style>${tab("a", "")}${tab("b", 'class="off"')}${tab("c", "hidden")}${tab("d", 'style="display: none"')}`,
    );
    await soon(() => titles(page)).toEqual(["a"]);
    await page.evaluate("a.className = 'off'; b.className = ''");
    await soon(() => titles(page)).toEqual(["b"]);
    await page.evaluate("b.style.display = 'none'; c.hidden = false; d.style.display = 'block'");
    await soon(() => titles(page)).toEqual(["c", "d"]);
    expect(await page.locator("pre:not(.listing):visible").count()).toBe(0);
  },
);

test.each(["plain", "highlight"])(
  "edits outlast a %s block's time out of the page",
  async (kind) => {
    const page = await open(`<section><div class="${kind}">${block(JOB)}</div></section>`);
    await rewrite(embeds(page), 'export default () => "mine";');
    await page.locator("section").evaluate(async (panel) => {
      panel.remove();
      await new Promise((resolve) => setTimeout(resolve, 200));
      document.body.append(panel);
    });
    await runs(page, "mine");
  },
);

test("a mistyped attribute or address is told of, and the code stays", async () => {
  const page = await open(
    `<dagling-run input="a.txt">${PLAIN}</dagling-run>${block(JOB, "picture=http://")}`,
  );
  await page.getByText('there is no option "input"').waitFor();
  await page.getByText('"http://" is not a path or an address').waitFor();
  expect(await page.locator("pre:visible").count()).toBe(2);
});

test("the marker in a src file gives its options", async () => {
  const page = await open(
    '<dagling-run src="a.js"></dagling-run><dagling-run src="b.json"></dagling-run>',
    {
      ...TALL,
      files: {
        "guide/a.js":
          "// dagling: autoplay inputs=my%20file.txt\nexport default (_, text) => text;",
        "guide/my%20file.txt": "from the file",
        "guide/b.json": `// dagling: autoplay\n${JSON_DAG}`,
      },
    },
  );
  await says(embeds(page).first(), "from the file");
  await says(embeds(page).last(), JSON_SAYS);
});

test("with no graph, a DAG that failed is told of, unless the job caught its error", async () => {
  const options = (vertex) =>
    `panels=code,output faults=[{"kind": "fail-attempt", "vertex": "${vertex}", "task": 0, "attempts": [0, 1, 2, 3]}]`;
  const quiet = `export default async (session) => {
  await session.submitDAG({ name: "Doomed", vertices: [{ name: "A", parallelism: 1 }] }).waitForCompletion();
  await session.submitDAG({ vertices: [{ name: "B", parallelism: 1 }] }).waitForCompletion();
  return "done";
};`;
  const caught =
    'export default ({ sparkContext: sc }) => sc.range(0, 2).count().catch(() => "caught");';
  const page = await open(block(quiet, options("A")) + block(caught, options("Stage 0")));
  await runs(embeds(page).first(), "done");
  await runs(embeds(page).last(), "caught");
  expect(await page.getByRole("alert").allTextContents()).toEqual([
    expect.stringContaining('The DAG "Doomed" ended FAILED.'),
  ]);
});
