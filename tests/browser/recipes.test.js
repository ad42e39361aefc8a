// The recipes whose generators are light. tests/sites has the others.
import { beforeAll, test, vi } from "vitest";
import { ensurePythonPackages } from "../../scripts/setup/python.js";
import { buildSite, LETTERS_PAGE, readSite, WORDS_BLOCK, wordsPage } from "../support/recipes.js";

vi.setConfig({ testTimeout: 300_000 });

let bin;
beforeAll(async () => {
  bin = await ensurePythonPackages("docs");
}, 600_000);

test("plain HTML", async () => {
  const code = WORDS_BLOCK.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const url = await buildSite("Plain HTML", {
    files: {
      "site/index.html": '<a href="guide/words.html">Words</a>',
      "site/guide/words.html": `<!doctype html><script type="module" src="../dagling/embed.js"></script><pre>${code}</pre>`,
    },
    assets: "site/guide",
    output: "site",
  });
  await readSite(url, { darken: (page) => page.emulateMedia({ colorScheme: "dark" }) });
});

const mkdocs = (settings, words) =>
  buildSite("MkDocs", {
    files: {
      "mkdocs.yml": `nav: [index.md, guide/words.md]\n${settings}`,
      "docs/index.md": LETTERS_PAGE,
      "docs/guide/words.md": words,
    },
    assets: "docs",
    output: "site",
    bin,
  });

test("MkDocs", async () => {
  const theme = "theme: { name: mkdocs, user_color_mode_toggle: true }";
  await readSite(await mkdocs(theme, wordsPage()), {
    // Its highlighter comes from another host, and its theme switch breaks if that is turned off.
    ownProblem: "hljs is not defined",
    async darken(page) {
      await page.locator("#theme-menu").click();
      await page.getByRole("button", { name: "Dark" }).click();
    },
  });
});

test("Material for MkDocs, with instant navigation, line numbers and a copy button", async () => {
  const settings = `
site_url: !ENV SITE_URL
markdown_extensions: [pymdownx.superfences]
theme:
  name: material
  font: false
  features: [navigation.instant, navigation.expand, content.code.copy]
  palette:
    - { scheme: default, toggle: { icon: material/brightness-7, name: Darken } }
    - { scheme: slate, toggle: { icon: material/brightness-4, name: Lighten } }`;
  await readSite(await mkdocs(settings, wordsPage('js title="words.js" linenums="1"')), {
    darken: (page) => page.getByTitle("Darken").click(),
    staysLoaded: true,
  });
});
