// Builds a site by a recipe in docs/recipes.md, to the letter, and tries it as a reader would.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, onTestFinished } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { launchBrowser, serveFolder } from "./browser.js";
import { BIN, project } from "./cli.js";

const nodes = fromMarkdown(readFileSync(fromRoot("docs/recipes.md"), "utf8")).children;

/** The Markdown page that the recipes share. */
export const LETTERS_PAGE = `# Letters\n\n${nodes.find(({ lang }) => lang === "md").value}\n`;

const WORDS_JOB = `export default async ({ sparkContext }, text) => {
  const words = sparkContext.parallelize(text.split(" "), 2);

  return \`\${await words.filter((word) => word.length < 3 && word !== "").count()} short words\`;
};`;

/** The block of a second page, which is a folder down and names two files. */
export const WORDS_BLOCK = `// dagling: inputs=words.txt picture=words.svg alt="The job's graph"\n${WORDS_JOB}`;

export const wordsPage = (info = "js") =>
  `# Words\n\n\`\`\`${info}\n${WORDS_BLOCK}\n\`\`\`\n\n\`\`\`js\n// A plain block\n\`\`\`\n`;

function recipe(heading) {
  const start = nodes.findIndex((node) => node.depth === 2 && node.children[0].value === heading);
  const end = nodes.findIndex((node, at) => at > start && node.depth === 2);
  const blocks = nodes
    .slice(start, end < 0 ? undefined : end)
    .filter(({ type }) => type === "code");
  const files = blocks
    .filter(({ meta }) => meta)
    .map(({ meta, value }) => [meta.split('"')[1], `${value}\n`]);
  return {
    files: Object.fromEntries(files),
    commands: blocks.find(({ lang }) => lang === "sh").value,
  };
}

/**
 * `files` are added to the recipe's, or to the end of those with the same name. The second page's
 * files go in `assets`, and what is built in `output` is served under /my-docs/. `bin` is where the
 * generator is, and `links` are further packages.
 */
export async function buildSite(heading, { files, assets, output, bin, links = {} }) {
  const { files: own, commands } = recipe(heading);
  for (const [name, text] of Object.entries(files)) own[name] = (own[name] ?? "") + text;
  const { path, dagling } = project({
    ...own,
    [`${assets}/words.txt`]: "to be or not to be",
    "picture.mjs": WORDS_JOB,
  });
  const targets = {
    "node_modules/dagling": fromRoot("."),
    "node_modules/.bin/dagling": BIN,
    "host/my-docs": path(output),
    ...links,
  };
  for (const [name, target] of Object.entries(targets)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    symlinkSync(target, path(name));
  }
  await dagling("render", "picture.mjs", `${assets}/words.txt`, "-o", `${assets}/words.svg`);
  const server = await serveFolder(path("host"));
  onTestFinished(server.close);
  const SITE_URL = `${server.url}my-docs/`;
  const PATH = [bin, process.env.PATH].filter(Boolean).join(":");
  // Vitest's NODE_ENV would make a generator build for development.
  const env = { ...process.env, PATH, SITE_URL, NODE_ENV: undefined, npm_config_offline: "true" };
  const { stdout } = await promisify(execFile)("sh", ["-ec", commands], { cwd: path("."), env });
  expect(stdout).toContain("2 blocks: 2 passed, 0 failed");
  return SITE_URL;
}

/** Whatever the page asks of another host is refused. */
export async function openPage(url) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 1400, height: 1000 },
    reducedMotion: "reduce",
  });
  page.setDefaultTimeout(60_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on(
    "console",
    (message) => /hydrat|react/i.test(message.text()) && problems.push(message.text()),
  );
  await page.route(
    ({ hostname }) => hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  await page.goto(url);
  return { page, problems };
}

const PATIENTLY = { timeout: 20_000 };

export async function runBlock(embed, printed) {
  await embed.getByRole("button", { name: "Run", exact: true }).click();
  await embed.locator("dagling-output").getByText(printed).waitFor();
  await embed.getByRole("status").getByText("SUCCEEDED").waitFor();
}

/**
 * Starts on the Letters page. `darken` works the site's own switch, and `staysLoaded` says that the
 * site follows a link without loading a page.
 */
export async function readSite(url, { darken, staysLoaded = false, ownProblem }) {
  const { page, problems } = await openPage(url);
  const embed = page.locator("dagling-run");
  const scheme = () =>
    embed.locator("dagling-card").evaluate((card) => getComputedStyle(card).colorScheme);
  await runBlock(embed, "[('a', 3), ('b', 1), ('n', 2)]");
  expect(await page.getByText("# dagling").filter({ visible: true }).count()).toBe(0);
  expect(await scheme()).toBe("light");
  await darken(page);
  await expect.poll(scheme, PATIENTLY).toBe("dark");

  await embed.getByRole("button", { name: "Edit" }).click();
  await embed.locator(".cm-focused").waitFor();
  for (const key of [
    "/",
    "s",
    "ArrowLeft",
    "ArrowLeft",
    "#",
    "ArrowRight",
    "n",
    "ArrowRight",
    "?",
    "Enter",
  ])
    await page.keyboard.press(key);
  expect(await embed.locator(".cm-line").first().textContent()).toBe("#/ns?");
  expect(page.url()).toBe(url);

  await page.evaluate(() => Object.assign(window, { isFirstLoad: true }));
  await page.getByRole("link", { name: "Words" }).filter({ visible: true }).first().click();
  const picture = embed.getByAltText("The job's graph");
  await expect
    .poll(() => picture.evaluate((image) => image.naturalWidth), PATIENTLY)
    .toBeGreaterThan(0);
  expect(await page.evaluate(() => window.isFirstLoad === true)).toBe(staysLoaded);
  expect(await embed.count()).toBe(1);
  await runBlock(embed, "5 short words");

  await page.goBack();
  await embed.getByText("banana").filter({ visible: true }).waitFor();
  await embed.getByRole("button", { name: "Run", exact: true }).waitFor();
  expect([await embed.count(), problems.filter((text) => text !== ownProblem)]).toEqual([1, []]);
}
