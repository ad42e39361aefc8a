// Living in somebody else's page: its markup, its theme, its keys, its router and its framework.
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { build as bundle } from "esbuild";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { build, createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import {
  BASE,
  block,
  embeds,
  escaped,
  JAVASCRIPT,
  JAVASCRIPT_SAYS,
  JSON_DAG,
  JSON_SAYS,
  listed,
  MODULE,
  PYTHON,
  PYTHON_SAYS,
  rewrite,
  runs,
  says,
  soon,
  useDocs,
} from "./embed-helpers.js";
import { App } from "./embed-react.js";

const open = useDocs();

test("it reads the markup of each generator, and leaves other languages alone", async () => {
  const code = "a = 1\n\n    b = a < 2";
  const lines = escaped(`# dagling\n${code}`).split("\n");
  const text = `${lines.join("\n")}\n`;
  const markups = [
    // mdBook, MkDocs Material, the same with line numbers, Sphinx with them, and Docusaurus.
    `<pre><div class="buttons"><button>Copy</button></div><code class="language-python hljs">${text}</code></pre>`,
    `<div class="highlight"><pre><span></span><button>Copy</button><code>${text}</code></pre></div>`,
    `<div class="dagling highlight"><table><tr><td class="linenos"><div><pre>1\n2\n3</pre></div></td><td><div><pre><code>${escaped(code)}</code></pre></div></td></tr></table></div>`,
    `<div class="highlight-default"><div class="highlight"><pre><span></span>${lines.map((line, index) => `<span class="linenos">${index}</span>${line}\n`).join("")}</pre></div></div>`,
    `<div class="language-python theme-code-block"><div class="codeBlockContent"><pre class="language-python"><code>${lines.map((line) => `<span class="token-line">${line}<br></span>`).join("")}</code></pre><button>Copy</button></div></div>`,
    `<pre><code class="language-python dagling">${escaped(code)}</code></pre>`,
  ];
  const others = `<pre><code class="language-bash">${text}</code></pre><div class="highlight-text"><div class="highlight"><pre>${text}</pre></div></div>`;
  const page = await open(others + markups.join(""), { viewport: { width: 760, height: 2000 } });
  await soon(() => embeds(page).count()).toBe(markups.length);
  for (const embed of await embeds(page).all()) expect(await listed(embed)).toBe(code);
  expect(await page.locator("pre:not(.listing):visible").count()).toBe(2);
});

const surface = (page) =>
  page.locator(".card").evaluate((card) => getComputedStyle(card).backgroundColor);
const [LIGHT, DARK] = ["rgb(255, 255, 255)", "rgb(23, 26, 35)"];

test.each([
  [
    "MkDocs Material",
    "[data-md-color-scheme=slate] { color: hsla(225, 15%, 90%, 0.82) }",
    "body",
    "data-md-color-scheme",
    "slate",
  ],
  ["mdBook", "html.navy { color: #bcbdd0 }", "html", "class", "navy"],
  [
    "Furo",
    "body[data-theme=dark] { --ink: #cfd0d0 } main { color: var(--ink, black) }",
    "body",
    "data-theme",
    "dark",
  ],
  [
    "Docusaurus",
    "html[data-theme=dark] { color-scheme: dark; color: #e3e3e3 }",
    "html",
    "data-theme",
    "dark",
  ],
  ["a site in oklch", ".dark { color: oklch(0.93 0.01 260) }", "main", "class", "dark"],
])(
  "it follows the theme switch of %s, whatever the system prefers",
  async (_, rules, selector, name, value) => {
    // A site's code may be light on dark in both of its themes.
    const body = `<style>${rules} .highlight { color: white; background: black }</style><div class="highlight">${block(JSON_DAG)}</div>`;
    const page = await open(body, { colorScheme: "dark" });
    await soon(() => surface(page)).toBe(LIGHT);
    await page
      .locator(selector)
      .evaluate((host, attribute) => host.setAttribute(...attribute), [name, value]);
    await soon(() => surface(page)).toBe(DARK);
    await page.locator(selector).evaluate((host, name) => host.removeAttribute(name), name);
    await soon(() => surface(page)).toBe(LIGHT);
  },
);

test("it follows the system where the site does, and CSS variables override it", async () => {
  const page = await open(
    `<style>:root { color-scheme: light dark }</style>${block(JSON_DAG, "autoplay")}`,
  );
  await says(page, JSON_SAYS);
  const style = (selector, name) =>
    page
      .locator(selector)
      .first()
      .evaluate((part, name) => getComputedStyle(part)[name], name);
  await page.emulateMedia({ colorScheme: "dark" });
  await soon(() => surface(page)).toBe(DARK);
  expect(await style(".frame", "backgroundColor")).toBe(DARK);
  await page.addStyleTag({
    content: `:root { --dagling-color-scheme: light; --dagling-accent: rgb(1, 2, 3); --dagling-radius: 3px; --dagling-code-size: 15px;
      --dagling-code-height: 90px; --dagling-graph-height: 333px; --dagling-output-height: 100px }`,
  });
  expect(await surface(page)).toBe(LIGHT);
  expect(
    await Promise.all([
      style(".run", "backgroundColor"),
      style(".transport .primary", "backgroundColor"),
      style(".card", "borderRadius"),
      style(".listing", "fontSize"),
      style(".listing", "height"),
      style(".stage", "height"),
      style("dagling-output", "height"),
    ]),
  ).toEqual(["rgb(1, 2, 3)", "rgb(1, 2, 3)", "3px", "15px", "90px", "333px", "100px"]);
});

test("keys that are pressed in it do not reach the site's shortcuts", async () => {
  const shortcuts = `<script>const heard = [];
    for (const target of [document, window]) for (const type of ["keydown", "keypress", "keyup"])
      target.addEventListener(type, (event) => { heard.push(event.key); event.preventDefault(); });</script>`;
  const page = await open(shortcuts + block(JSON_DAG, "autoplay"));
  await says(page, JSON_SAYS);
  await page.getByRole("slider", { name: "Modelled time" }).press("ArrowLeft");
  await rewrite(embeds(page), "");
  await page.keyboard.type("a/s?");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("f");
  expect(await page.locator(".cm-content").textContent()).toContain("a/sf?");
  expect(await page.evaluate("heard")).toEqual([]);
  await page.getByRole("heading", { name: "Docs" }).click();
  await page.keyboard.press("/");
  expect(await page.evaluate("heard")).toContain("/");
});

test("after client-side navigation the new page's blocks are live, even if the loader runs again", async () => {
  const looping = 'export default () => { console.log("looping"); for (;;); };';
  const page = await open(block(looping, "autoplay"));
  await says(page, "looping");
  await page.evaluate(
    (html) => {
      history.pushState(null, "", "../other/");
      document.body = Object.assign(document.createElement("body"), { innerHTML: html });
    },
    block(JSON_DAG, "autoplay"),
  );
  await page.addScriptTag({ url: `${BASE}embed.classic.js` });
  await says(page, JSON_SAYS);
  expect(await embeds(page).count()).toBe(1);
  await soon(() => page.workers().length).toBe(0);

  // A router may also bring back a copy of the page as it was left.
  await page.evaluate(() => {
    document.body = document.body.cloneNode(true);
  });
  await says(page, JSON_SAYS);
  expect(await page.locator("dagling-run").count()).toBe(1);
});

test.each(["highlight", "plain"])(
  "a %s block that is made anew keeps its run, at full width",
  async (kind) => {
    const html = `<div class="${kind}">${block(JAVASCRIPT)}</div>`;
    const page = await open(
      `<style>.highlight { display: flex }</style><section>${html}</section>`,
    );
    await runs(page, JAVASCRIPT_SAYS);
    await page.locator("section").evaluate((section, html) => {
      section.innerHTML = html;
    }, html);
    await says(page, JAVASCRIPT_SAYS);
    expect(await page.getByText("// dagling").isVisible()).toBe(false);
    expect((await embeds(page).boundingBox()).width).toBeGreaterThan(700);
  },
);

async function openReact(shape) {
  const { outputFiles } = await bundle({
    stdin: {
      resolveDir: import.meta.dirname,
      contents: `import { createElement } from "react"; import { hydrateRoot } from "react-dom/client"; import { App } from "./embed-react.js";
        window.complaints = [];
        console.error = (...words) => complaints.push(words.join(" "));
        const app = (code) => createElement(App, { shape: ${JSON.stringify(shape)}, code });
        window.hydrate = (code) => new Promise((onMounted) => {
          const root = hydrateRoot(document.querySelector("#app"), createElement(App, { ...app(code).props, onMounted }), { onRecoverableError: console.error });
          window.show = (code) => root.render(app(code));
        });`,
    },
    bundle: true,
    write: false,
    define: { "process.env.NODE_ENV": '"development"' },
  });
  const html = renderToString(createElement(App, { shape, code: `// dagling\n${JAVASCRIPT}` }));
  const head = `<script src="app.js"></script>${shape === "bare" ? "" : MODULE}`;
  return open(`<div id="app">${html}</div>`, {
    head,
    files: { "guide/app.js": outputFiles[0].text },
  });
}

test.each(["wrapped", "element", "bare"])(
  "React hydrates and updates a block (%s) with no complaint",
  async (shape) => {
    const page = await openReact(shape);
    // Only a bare <pre> needs the loader to wait for hydration.
    if (shape !== "bare") await embeds(page).waitFor();
    await page.evaluate((code) => hydrate(code), `// dagling\n${JAVASCRIPT}`);
    if (shape === "bare") await page.addScriptTag({ type: "module", url: `${BASE}embed.js` });
    await runs(page, JAVASCRIPT_SAYS);

    await page.evaluate((code) => show(code), `// dagling: autoplay\n${JSON_DAG}`);
    await says(page, JSON_SAYS);
    if (shape !== "element") {
      await page.evaluate(() => show("plain code"));
      await page.getByText("plain code").waitFor();
      expect(await embeds(page).count()).toBe(0);
    }
    await page.evaluate(() => show(undefined));
    await soon(() => page.locator("#app").innerHTML()).toBe(
      "<article><p>Before</p><p>After</p></article>",
    );
    expect(await page.evaluate("complaints")).toEqual([]);
  },
);

test("it can be imported on a server", async () => {
  expect(typeof document).toBe("undefined");
  await expect(import("dagling/embed")).resolves.toBeDefined();
});

/** A site with the embed installed in it, whose one script imports that. */
function viteSite(body = "") {
  const root = fromRoot("target/embed-vite");
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  for (const path of ["package.json", "dist/www/embed"])
    cpSync(fromRoot(path), `${root}/node_modules/dagling/${path}`, { recursive: true });
  writeFileSync(`${root}/package.json`, "{}");
  writeFileSync(`${root}/main.js`, 'import "dagling/embed";');
  writeFileSync(`${root}/index.html`, `<script type="module" src="./main.js"></script>${body}`);
  return root;
}

test("Vite's dev server needs only the import", async () => {
  const root = viteSite(block(JAVASCRIPT) + block(PYTHON));
  const server = await createServer({
    root,
    configFile: false,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0, watch: null },
  });
  onTestFinished(() => server.close());
  await server.listen();
  const page = await open("");
  await page.goto(server.resolvedUrls.local[0]);
  await runs(embeds(page).first(), JAVASCRIPT_SAYS);
  await runs(embeds(page).last(), PYTHON_SAYS);
});

test("so does Vite's build, even under a strict policy", async () => {
  const root = viteSite();
  await build({ root, base: "./", configFile: false, logLevel: "error" });
  const names = readdirSync(`${root}/dist`, { recursive: true }).filter((name) =>
    statSync(`${root}/dist/${name}`).isFile(),
  );
  const files = Object.fromEntries(
    names.map((name) => [`guide/${name}`, readFileSync(`${root}/dist/${name}`)]),
  );
  const page = await open(block(PYTHON), {
    head: String(files["guide/index.html"]),
    files,
    headers: { "content-security-policy": "script-src 'self' 'wasm-unsafe-eval' blob:" },
  });
  await rewrite(embeds(page), PYTHON);
  await runs(page, PYTHON_SAYS);
  expect(page.violations).toEqual([]);
});
