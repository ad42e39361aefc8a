// The manual's examples of pages, which are shown as source and so are not live in the manual itself.
import { readFileSync } from "node:fs";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, onTestFinished, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { serveFolder } from "../support/browser.js";
import { project } from "../support/cli.js";
import { openPage } from "../support/recipes.js";
import { statusShows } from "./helpers.js";

function readCodeBlocks(page, language) {
  const { children } = fromMarkdown(readFileSync(fromRoot(page), "utf8"));
  return children.filter(({ lang }) => lang === language).map(({ value }) => value);
}

test("the Markdown examples in docs/embed.md pass dagling check", async () => {
  const examples = readCodeBlocks("docs/embed.md", "markdown").join("\n\n");
  expect(examples).toContain("// dagling");
  const { stdout } = await project({ "page.md": examples }).dagling("check", ".");
  expect(stdout).toContain("3 blocks: 3 passed, 0 failed");
});

test("the page in docs/view.md works with three files and no bundler", async () => {
  const files = ["browser.js", "view.js", "dagling.wasm"].map((name) => [
    `dagling/${name}`,
    readFileSync(fromRoot("dist", name)),
  ]);
  const [html] = readCodeBlocks("docs/view.md", "html");
  const { path } = project({ "index.html": html, ...Object.fromEntries(files) });
  const server = await serveFolder(path("."));
  onTestFinished(server.close);
  const { page, problems } = await openPage(server.url);
  await statusShows(page, "SUCCEEDED");
  expect(problems).toEqual([]);
});
