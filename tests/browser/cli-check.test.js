// `dagling check` runs blocks on Node, and has to say of each what a reader's browser would.
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { block, embeds, useDocs } from "./embed-helpers.js";

const open = useDocs();

const js = (value) => `const depth = (n) => (n ? 1 + depth(n - 1) : 0);
export default async () => { ${value}; console.log("it " + "works"); };`;
const python = (depth) => `import pyspark
def f(n): return sum(map(f, [n - 1])) if n else 0
f(${depth})
print("it", "works")`;

test.each([
  ["failed", js("crypto.randomUUID()")],
  ["failed", js('await crypto.subtle.digest("SHA-256", new Uint8Array(1))')],
  ["failed", js("new SharedArrayBuffer(4)")],
  ["failed", js("setTimeout(() => {}).unref()")],
  ["failed", js('sessionStorage.setItem("a", "b")')],
  ["failed", js("performance.timerify(depth)")],
  ["failed", js("ReadableStream.from([1])")],
  ["failed", 'import pyspark, js\njs.Buffer\nprint("it", "works")'],
  ["failed", js("depth(20_000)")],
  ["failed", js("Math.max(...new Array(200_000).fill(1))")],
  ["failed", python(900)],
  ["ok", python(100)],
  [
    "ok",
    js(`depth(3000);
    crypto.getRandomValues(new Uint8Array(navigator.hardwareConcurrency));
    clearTimeout(setTimeout(() => null.x));
    await new Promise((resolve) => setTimeout(resolve, 20))`),
  ],
])("a block is %s in both: %j", async (result, code) => {
  const page = await open(block(code, "autoplay"));
  const said = embeds(page).getByText(/it works|Error: /);
  expect((await said.first().textContent()).includes("it works")).toBe(result === "ok");
  const { stdout } = await project({ "page.html": block(code) }).dagling("check", ".", "--json");
  expect(JSON.parse(stdout).blocks).toMatchObject([{ result }]);
});

test("every global that a job has under check exists in the browser", async () => {
  const listGlobals = `export default () => {
    const names = new Set(Object.getOwnPropertyNames(globalThis));
    for (const name in globalThis) names.add(name);
    throw new Error("globals " + [...names].join());
  };`;
  const parseNames = (text) => new Set(/globals (\S+)/.exec(text)[1].split(","));
  const page = await open(block(listGlobals, "autoplay"));
  await page.getByRole("alert").waitFor();
  const browserNames = parseNames(
    await page.locator("dagling-source").evaluate(({ error }) => error),
  );
  const { stdout } = await project({ "page.html": block(listGlobals) }).dagling("check", ".");
  expect([...parseNames(stdout).difference(browserNames)]).toEqual([]);
});

test("Python recurses almost as deep under check as in the browser, and no deeper", async () => {
  const measureDepth = `import pyspark
def recurse(depth):
    try:
        return sum(map(recurse, [depth + 1]))
    except RecursionError:
        return depth
raise ValueError(recurse(0))`;
  const parseDepth = (text) => Number(/ValueError: (\d+)/.exec(text)[1]);
  const page = await open(block(measureDepth, "autoplay"));
  const browserDepth = parseDepth(await page.getByRole("alert").textContent());
  const { stdout } = await project({ "page.html": block(measureDepth) }).dagling("check", ".");
  expect(parseDepth(stdout)).toBeLessThanOrEqual(browserDepth);
  expect(parseDepth(stdout)).toBeGreaterThan(0.8 * browserDepth);
});
