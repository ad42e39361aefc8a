// A docs site for the embed's tests. It lives under a subpath, and logs what it is asked for.
import { once } from "node:events";
import { createServer } from "node:http";
import { extname } from "node:path";
import sirv from "sirv";
import { afterAll, afterEach, beforeAll, expect, vi } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { launchBrowser } from "../support/browser.js";
import { button } from "./helpers.js";

const SITE = "/docs/v1/";
export const BASE = `${SITE}dagling/`;
export const MODULE = `<script type="module" src="${BASE}embed.js"></script>`;
const TYPES = {
  "": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** `files` are by their paths in the site. `answer` may deal with a request first, and say so. */
export async function serveDocs({ files = {}, headers = {}, answer } = {}) {
  const embed = sirv(fromRoot("dist/www/embed"), { dev: true });
  const asked = [];
  const server = createServer((request, response) => {
    const path = request.url.replace(/\?.*/, "");
    asked.push(path.replace(BASE, "").replace(SITE, ""));
    response.setHeaders(new Headers(headers));
    if (answer?.(path, request, response)) return;
    const body = path.startsWith(SITE) ? files[path.slice(SITE.length)] : undefined;
    const type = `${TYPES[extname(path)] ?? "text/plain"}; charset=utf-8`;
    if (body !== undefined) return response.writeHead(200, { "content-type": type }).end(body);
    if (!path.startsWith(BASE)) return response.writeHead(404).end();
    request.url = path.slice(BASE.length - 1);
    embed(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, asked, close: () => server.close().closeAllConnections() };
}

/**
 * Gives `open(body, options)`, whose page also has `asked` and `violations`. Motion is reduced
 * unless a test says otherwise, so that a run shows its end at once.
 */
export function useDocs() {
  // Many of these start Python, which is slow on a busy machine.
  vi.setConfig({ testTimeout: 120_000 });
  let browser;
  const opened = [];
  const errors = [];
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterEach(async () => {
    for (const each of opened.splice(0)) await each.close();
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());
  return async (body, { head = MODULE, files, headers, answer, ...context } = {}) => {
    const html = `<!doctype html><html lang="en"><head><title>Docs</title>${head}</head><body><main><h1>Docs</h1>${body}</main></body></html>`;
    const site = await serveDocs({ files: { "guide/": html, ...files }, headers, answer });
    const viewport = { width: 760, height: 900 };
    const page = await browser.newPage({ viewport, reducedMotion: "reduce", ...context });
    page.setDefaultTimeout(90_000);
    opened.push(page, site);
    const violations = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on(
      "console",
      (line) => /Content Security Policy/.test(line.text()) && violations.push(line.text()),
    );
    await page.goto(`${site.origin}${SITE}guide/`);
    return Object.assign(page, { asked: site.asked, violations });
  };
}

export const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** As plain Markdown makes it. */
export function block(code, options = "") {
  const sign = code.includes("pyspark") ? "#" : "//";
  return `<pre><code>${escaped(`${sign} dagling${options && `: ${options}`}\n${code}`)}\n</code></pre>`;
}

export const PYTHON = `from pyspark import SparkContext

words = SparkContext.getOrCreate().parallelize(["a", "b", "a"], 2)
print(sorted(words.map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b).collect()))`;
export const PYTHON_SAYS = "[('a', 2), ('b', 1)]";

export const JAVASCRIPT = `export default async ({ sparkContext: sc }) => {
  const pairs = sc.parallelize([1, 2, 3, 4], 2).map((n) => [n % 2, n]);

  const sums = pairs.reduceByKey((a, b) => a + b);
  console.log("sum", await sums.values().sum());
};`;
export const JAVASCRIPT_SAYS = "sum 10";

export const JSON_DAG = `{
  "vertices": [
    { "name": "Split", "parallelism": 2, "source": { "text": "to be\\nor not to be" }, "processor": { "builtin": "tokenize" } },
    { "name": "Sum", "parallelism": 1, "processor": { "builtin": "sum" } }
  ],
  "edges": [{ "from": "Split", "to": "Sum", "movement": "scatter-gather" }]
}`;
export const JSON_SAYS = "not";

export const embeds = (page) => page.locator("dagling-card");
export const outputOf = (scope) => scope.getByRole("group", { name: "Output", exact: true });
export const says = (scope, text) => outputOf(scope).getByText(text).waitFor();
export const listed = async (scope) => (await scope.locator(".listing").textContent()).trimEnd();

export async function runs(scope, text) {
  await button(scope, "Run").click();
  await says(scope, text);
}

export async function rewrite(embed, code) {
  if ((await embed.locator(".cm-content").count()) === 0) await button(embed, "Edit").click();
  await embed.locator(".cm-content").click();
  await embed.page().keyboard.press("Control+A");
  await embed.page().keyboard.insertText(code);
}

export const soon = (read) => expect.poll(read, { timeout: 30_000 });
