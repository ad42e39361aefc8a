// Hosts as they are: other origins, wrong types, strict policies and missing files.
// Every page here is under a subpath.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import {
  BASE,
  block,
  embeds,
  JAVASCRIPT,
  JAVASCRIPT_SAYS,
  JSON_DAG,
  JSON_SAYS,
  listed,
  MODULE,
  outputOf,
  PYTHON,
  PYTHON_SAYS,
  rewrite,
  runs,
  says,
  serveDocs,
  useDocs,
} from "./embed-helpers.js";
import { button, vertex } from "./helpers.js";

const open = useDocs();
const read = (name) => readFileSync(fromRoot("dist/www/embed", name));
const under = (policy) => ({ "content-security-policy": policy });
const TALL = { width: 760, height: 3000 };

// The policies are the manual's own.
const [STRICT, WITH_BLOB, WITH_CDN] = Array.from(
  readFileSync(fromRoot("docs/embed.md"), "utf8").matchAll(/^Content-Security-Policy: (.*)$/gm),
  ([, policy]) => policy,
);

test("the manual's policies allow nothing unsafe, and only the later ones allow blob:", () => {
  expect(STRICT).toBe("default-src 'self'; script-src 'self' 'wasm-unsafe-eval'");
  expect(WITH_BLOB).toBe(`${STRICT} blob:`);
  expect(WITH_CDN).not.toMatch(/'unsafe|\*|data:/);
});

test("under the strict policy, Python and JSON run and can be edited, and so does a JavaScript file", async () => {
  const page = await open(
    `${block(PYTHON) + block(JSON_DAG)}<dagling-run src="sum.js"></dagling-run>`,
    {
      headers: under(STRICT),
      files: { "guide/sum.js": JAVASCRIPT },
      viewport: TALL,
    },
  );
  const [python, json, javascript] = [0, 1, 2].map((index) => embeds(page).nth(index));
  await rewrite(python, PYTHON.replace('"b"', '"edited"'));
  await runs(python, "('edited', 1)");
  await rewrite(json, JSON_DAG.replace("not", "edited"));
  await runs(json, "edited");
  await button(vertex(json, "Sum"), "Sum").click();
  await runs(javascript, JAVASCRIPT_SAYS);
  expect(
    await python.locator(".cm-scroller").evaluate((box) => getComputedStyle(box).display),
  ).toBe("flex");

  await rewrite(javascript, `${JAVASCRIPT} // edited`);
  await button(javascript, "Run").click();
  expect(await javascript.getByRole("alert").textContent()).toBe(
    "The job could not run: this site's content security policy needs blob: in script-src.",
  );
  // The one try at a frame, and no style or script.
  expect(page.violations).toEqual([expect.stringContaining("Creating a worker from 'blob:")]);
});

test("with blob: as well, edited JavaScript runs, and nothing violates the policy", async () => {
  const page = await open(block(JAVASCRIPT) + block(PYTHON), { headers: under(WITH_BLOB) });
  await rewrite(
    embeds(page).first(),
    'import { preview } from "dagling";\nexport default () => preview([origin]);',
  );
  await runs(embeds(page).first(), '["null"]');
  await runs(embeds(page).last(), PYTHON_SAYS);
  expect(page.violations).toEqual([]);
});

test.each([
  ["allows blob: for Workers alone", `${STRICT}; worker-src 'self' blob:`, PYTHON, PYTHON_SAYS],
  [
    "goes by a nonce",
    "script-src 'nonce-abc' 'strict-dynamic' 'wasm-unsafe-eval'",
    JAVASCRIPT,
    JAVASCRIPT_SAYS,
  ],
])("it works where the policy %s", async (_, policy, code, answer) => {
  const head = MODULE.replace("<script", '<script nonce="abc"');
  await runs(await open(block(code), { head, headers: under(policy) }), answer);
});

const PRYING = `import js, pyspark
from pyodide.code import run_js
from pyodide.ffi import JsException
tries = {
    "fetch": lambda: js.fetch(js.location.origin + "/private"),
    "request": lambda: js.XMLHttpRequest.new(),
    "socket": lambda: js.WebSocket,
    "database": lambda: js.indexedDB.open("site"),
    "cache": lambda: js.caches.keys(),
    "files": lambda: js.navigator.storage.getDirectory(),
    "channel": lambda: js.BroadcastChannel.new("site"),
    "worker": lambda: js.Worker,
    "font": lambda: js.FontFace,
    "eval": lambda: run_js("1"),
    "function": lambda: js.Function("return 1"),
    "constructor": lambda: js.parseInt.constructor("return 1"),
    "async": lambda: js.fetch.constructor("return 1"),
    "timer": lambda: js.setTimeout("1"),
    "harmless": lambda: js.parseInt("1"),
}
allowed = []
for name, attempt in tries.items():
    try:
        attempt()
        allowed.append(name)
    except (AttributeError, ImportError, JsException):
        pass
print("origin", js.origin, "allowed", allowed)`;

test("on the site's origin, a reader's Python has no storage, no network and no way to JavaScript", async () => {
  // A policy in a tag does not reach the Worker, so nothing but the embed stands in the way.
  const head = `<meta http-equiv="Content-Security-Policy" content="${STRICT}">${MODULE}`;
  const page = await open(block(PYTHON) + block(JAVASCRIPT), { head });
  await rewrite(embeds(page).first(), PRYING);
  // That fetch is Python's own, which knows only the files that it was handed.
  await runs(embeds(page).first(), `origin ${new URL(page.url()).origin} allowed`);
  expect(await outputOf(page).textContent()).toContain("allowed ['fetch', 'harmless']");
  expect(page.asked).not.toContain("/private");
  await button(embeds(page).last(), "Run").click();
  await embeds(page).last().getByRole("alert").getByText("needs blob:").waitFor();
});

test("on the site's origin, a JavaScript file from another origin is refused", async () => {
  const other = await serveDocs({
    files: { "job.js": JAVASCRIPT },
    headers: { "access-control-allow-origin": "*" },
  });
  onTestFinished(other.close);
  const head = `<meta http-equiv="Content-Security-Policy" content="script-src 'self' 'wasm-unsafe-eval'">${MODULE}`;
  const page = await open(
    `<dagling-run autoplay src="${other.origin}/docs/v1/job.js"></dagling-run>`,
    { head },
  );
  expect(await page.getByRole("alert").textContent()).toContain("needs blob:");
});

test("by default, a reader's JavaScript has an opaque origin, with no storage and no network", async () => {
  const page = await open(block(JAVASCRIPT));
  const own = new URL("/private", page.url());
  await rewrite(
    embeds(page).first(),
    `const tried = async (use) => { try { await use(); return "allowed"; } catch { return "refused"; } };
export default async () => console.log(origin, await tried(() => indexedDB.open("x")), await tried(() => caches.keys()),
await tried(() => fetch("${own}", { mode: "no-cors" })), await tried(() => import("${own}")));`,
  );
  await runs(page, "null refused refused refused refused");
  expect(page.asked).not.toContain("/private");
});

test.each(["module", "classic"])(
  "the %s loader works from a second origin, under the policy for that",
  async (kind) => {
    const cdn = await serveDocs({ headers: { "access-control-allow-origin": "*" } });
    onTestFinished(cdn.close);
    const head =
      kind === "module"
        ? `<script type="module" src="${cdn.origin}${BASE}embed.js"></script>`
        : `<script src="${cdn.origin}${BASE}embed.classic.js"></script>`;
    const headers = under(WITH_CDN.replaceAll("https://cdn.example.com", cdn.origin));
    const [code, answer] =
      kind === "module" ? [PYTHON, PYTHON_SAYS] : [JAVASCRIPT, JAVASCRIPT_SAYS];
    const page = await open(block(code), { head, headers });
    await rewrite(embeds(page), code);
    await runs(page, answer);
    expect(page.violations).toEqual([]);
    expect(page.asked.filter((name) => !/guide|favicon/.test(name))).toEqual([]);
  },
);

test.each([
  ["its tag", '<script src="../js/embed-3f2a.js" data-base="../dagling"></script>'],
  [
    "an earlier script",
    '<script>daglingConfig = { base: "../dagling/" };</script><script src="../js/embed-3f2a.js"></script>',
  ],
])("a classic loader that was renamed and moved takes its base from %s", async (_, head) => {
  const page = await open("", { head, files: { "js/embed-3f2a.js": read("embed.classic.js") } });
  await page.evaluate((html) => {
    history.pushState(null, "", "deep/er/");
    document.querySelector("main").innerHTML = html;
  }, block(JSON_DAG));
  await runs(page, JSON_SAYS);
});

test("it works when every wasm file has the wrong MIME type", async () => {
  const answer = (path, _, response) =>
    path.endsWith(".wasm") &&
    response.writeHead(200, { "content-type": "text/plain" }).end(read(path.slice(BASE.length)));
  await runs(await open(block(PYTHON), { answer }), PYTHON_SAYS);
});

test("it works behind a login, whose cookie a sandboxed frame does not send", async () => {
  const answer = (path, request, response) => {
    if (path.endsWith("/guide/"))
      return void response.setHeader("set-cookie", "in=1; Path=/; SameSite=Strict");
    return !request.headers.cookie && response.writeHead(401).end();
  };
  await runs(await open(block(JAVASCRIPT), { answer }), JAVASCRIPT_SAYS);
});

const without = (name) => (path, _, response) =>
  path.includes(name) && response.writeHead(404).end();

test.each([
  ["no viewer", "", { answer: without("viewer.js") }, "its viewer did not load"],
  ["an unknown option", "autoply", {}, 'there is no option "autoply"'],
  ["faults that are not JSON", "faults=[oops]", {}, "faults is not JSON"],
  ["no job file", "src=gone.js", {}, "gone.js did not load"],
])("with %s, the author's block stays and a line says why", async (_, options, site, why) => {
  const page = await open(block(JAVASCRIPT, options), site);
  expect(await page.getByRole("status").textContent()).toContain(
    `This example cannot run here: ${why}`,
  );
  expect(await page.locator("pre").innerText()).toContain(JAVASCRIPT);
  expect(await page.locator("pre").isVisible()).toBe(true);
});

test.each([
  ["no wasm", "", { answer: without("dagling.wasm") }, /could not load its wasm module.*404/],
  ["no stage", "", { answer: without("stage-") }, /The engine did not load/],
  ["no input", "inputs=gone.txt", {}, /gone.txt did not load.*404/],
  [
    "a policy against wasm",
    "",
    { headers: under("script-src 'self'") },
    /wasm module.*Content Security/is,
  ],
  ["a misspelt session option", 'options={"continers":2}', {}, /continers/],
])("with %s, the code stays readable and a line says why", async (_, options, site, why) => {
  const page = await open(block(JAVASCRIPT, `autoplay panels=graph ${options}`), site);
  expect(await page.getByRole("alert").textContent()).toMatch(why);
  expect(await listed(page)).toBe(JAVASCRIPT);
});

test("a download that failed is tried again by the next Run, and a damaged saved run says so", async () => {
  let isDown = true;
  const answer = (path, _, response) =>
    isDown && path.endsWith(".wasm") && response.writeHead(503).end();
  const page = await open(
    `${block(JSON_DAG, "autoplay")}<dagling-run history="run.json"></dagling-run>`,
    { answer, files: { "guide/run.json": "{ cut" } },
  );
  await page.getByRole("alert").waitFor();
  isDown = false;
  await button(page, "Run").click();
  await says(page, JSON_SAYS);
  await button(page, "Watch").click();
  expect(await page.getByRole("alert").textContent()).toContain("the saved run is not JSON");
});
