// The embed in a real Material for MkDocs site, with code annotations and instant navigation.
import { execFile } from "node:child_process";
import { cpSync } from "node:fs";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { ensurePythonPackages } from "../../scripts/setup/python.js";
import { serveFolder } from "../support/browser.js";
import { project } from "../support/cli.js";
import { openPage } from "../support/recipes.js";
import { embeds, JSON_DAG, JSON_SAYS, listed, rewrite, runs, says } from "./embed-helpers.js";
import { button } from "./helpers.js";

vi.setConfig({ testTimeout: 300_000 });

let binDirectory;
beforeAll(async () => {
  binDirectory = await ensurePythonPackages("docs");
}, 600_000);

const CONFIG = `site_name: Docs
site_url: !ENV SITE_URL
theme:
  name: material
  font: false
  features: [content.code.annotate, content.code.copy, navigation.instant]
markdown_extensions:
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.snippets
  - pymdownx.superfences: { preserve_tabs: true }
  - pymdownx.tabbed: { alternate_style: true }
`;
const LOADER = "extra_javascript: [{ path: dagling/embed.js, type: module }]";

const fence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\`\n`;
const indent = (text) => text.replace(/^(?=.)/gm, "    ");

/** Builds and serves a site. `check(directory)` resolves to the result of each block in it. */
async function buildSite(files, { loader = LOADER } = {}) {
  const { path, dagling } = project({ "mkdocs.yml": CONFIG + loader, ...files });
  cpSync(fromRoot("dist/www/embed"), path("docs/dagling"), { recursive: true });
  const server = await serveFolder(path("site"));
  onTestFinished(server.close);
  await promisify(execFile)(`${binDirectory}/mkdocs`, ["build"], {
    cwd: path("."),
    env: { ...process.env, SITE_URL: server.url },
  });
  async function check(directory) {
    const { stdout } = await dagling("check", directory, "--json");
    return JSON.parse(stdout).blocks.map(({ result }) => result);
  }
  return { url: server.url, check };
}

/** Fails if any embed is rebuilt within a second. Material re-renders its tooltips every 250 ms. */
async function expectStableEmbeds(page) {
  const cards = await embeds(page).elementHandles();
  await page.waitForTimeout(1000);
  for (const card of cards) expect(await card.evaluate((node) => node.isConnected)).toBe(true);
}

const PYTHON_CODE = `from pyspark import SparkContext

numbers = SparkContext().parallelize([1, 2, 3], 2)  # (1)!
print("total", numbers.sum())  # an action (2)`;
const PYTHON_PAGE = `# Python

${fence('python title="total.py" linenums="1"', `# dagling\n${PYTHON_CODE}`)}
1.  Makes **two** partitions. See [the next page](tabs.md).
2.  Runs the job, as this would:

${indent(fence("python", "numbers.reduce(add)"))}
${fence("python", "plain = 1  # (1)!")}
1.  Stays a tooltip.
`;

const JAVASCRIPT_CODE = `export default ({ sparkContext: sc }) =>
  sc.parallelize([1, 2, /* (1)! */ 39]).sum(); // (2)!`;
const TABS_PAGE = `# Tabs

=== "JavaScript"

${indent(`${fence("js", `// dagling\n${JAVASCRIPT_CODE}`)}\n1. An element.\n2. An action.\n`)}
=== "JSON"

${indent(`${fence("json", `// dagling\n${JSON_DAG.replace("[\n", "[ // (1)!\n")}`)}\n1. Two vertices.\n`)}`;

async function expectPythonPage(page) {
  await expect.poll(() => listed(embeds(page))).toBe(PYTHON_CODE.replace("!", ""));
  const notes = page.getByRole("article").getByRole("listitem");
  await expect
    .poll(() => notes.allInnerTexts())
    .toEqual([
      "Makes two partitions. See the next page.",
      expect.stringMatching(/^Runs the job, as this would:\s+numbers.reduce\(add\)\s*$/),
    ]);
  expect(await page.locator(".md-annotation").count()).toBe(1);
  await expectStableEmbeds(page);
}

test("an annotated block runs, keeps edits, and lists its annotations", async () => {
  const site = await buildSite({ "docs/index.md": PYTHON_PAGE, "docs/tabs.md": TABS_PAGE });
  const { page, problems } = await openPage(site.url);
  await expectPythonPage(page);
  await runs(page, "total 6");
  await rewrite(embeds(page), "print('edited')");
  await expectStableEmbeds(page);
  await runs(page, "edited");

  await page.getByRole("link", { name: "the next page" }).click();
  const visibleEmbed = embeds(page).filter({ visible: true });
  await expect.poll(() => listed(visibleEmbed)).toBe(JAVASCRIPT_CODE.replaceAll("!", ""));
  await runs(visibleEmbed, "42");
  await page.getByText("An element.").waitFor();
  await page.locator(".tabbed-labels").getByText("JSON").click();
  await page.getByText("Two vertices.").waitFor();
  await runs(visibleEmbed, JSON_SAYS);
  await expectStableEmbeds(page);

  await page.goBack();
  await expectPythonPage(page);
  expect(problems).toEqual([]);
  for (const directory of ["docs", "site"])
    expect(await site.check(directory)).toEqual(["ok", "ok", "ok"]);
});

test("annotations are listed when the loader starts after Material has detached them", async () => {
  const site = await buildSite({ "docs/index.md": PYTHON_PAGE }, { loader: "" });
  const { page, problems } = await openPage(site.url);
  await page.locator(".md-annotation").first().waitFor();
  await page.locator(".md-annotation .md-tooltip").last().waitFor({ state: "detached" });
  await page.addScriptTag({ url: "dagling/embed.js", type: "module" });
  await expectPythonPage(page);
  expect(problems).toEqual([]);
});

const sumJob = (addend) =>
  `export default ({ sparkContext: sc }) => sc.parallelize([100, ${addend}]).sum();`;

test("<dagling-run> runs its block although MkDocs wraps it in <p>", async () => {
  const site = await buildSite({
    "docs/index.md": `# Elements

<dagling-run readonly><pre>${sumJob(1)}</pre></dagling-run>

<dagling-run readonly>
<pre>${sumJob("1*2*1")}</pre>
</dagling-run>

<dagling-run readonly>

${fence("js", `${sumJob(3)} // (1)!`)}
</dagling-run>

1. An annotation.

<dagling-run><pre>${sumJob("1*4*1")}</pre></dagling-run>

<dagling-run></dagling-run>

${fence("js", "// An unrelated block")}`,
  });
  const { page, problems } = await openPage(site.url);
  const elements = page.locator("dagling-run");
  for (const index of [0, 1, 2]) {
    await elements.nth(index).scrollIntoViewIfNeeded();
    await runs(elements.nth(index), String(101 + index));
  }
  expect(await button(page, "Edit").count()).toBe(0);
  await page.getByText("An annotation.").waitFor();
  await elements.nth(3).getByText("Markdown alters its code").waitFor();
  await elements.nth(4).getByText("it has no job").waitFor();
  await page.getByText("An unrelated block").waitFor();
  expect(problems).toEqual([]);
  for (const directory of ["docs", "site"])
    expect(await site.check(directory)).toEqual(["ok", "ok", "ok", "failed", "failed"]);
});

test("a snippet is skipped in the source, and runs in the built site", async () => {
  const site = await buildSite({
    "job.js": sumJob(1),
    "docs/index.md": fence("js", '// dagling: autoplay\n--8<-- "job.js"'),
  });
  await says((await openPage(site.url)).page, "101");
  expect([await site.check("docs"), await site.check("site")]).toEqual([["skipped"], ["ok"]]);
});
