// The recipes whose generators are too large for npm test. Run them with npm run test:sites.
import { readdirSync } from "node:fs";
import { test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { buildSite, LETTERS_PAGE, readSite, WORDS_BLOCK, wordsPage } from "../support/recipes.js";

test("mdBook", async () => {
  const url = await buildSite("mdBook", {
    files: {
      "src/SUMMARY.md": "- [Letters](letters.md)\n- [Words](guide/words.md)\n",
      "src/letters.md": LETTERS_PAGE,
      "src/guide/words.md": wordsPage(),
    },
    assets: "src/guide",
    output: "book",
  });
  await readSite(`${url}letters.html`, {
    async darken(page) {
      await page.getByRole("button", { name: "Change theme" }).click();
      await page.getByRole("menuitem", { name: "Navy" }).click();
    },
  });
});

const sphinx = (settings, words) =>
  buildSite("Sphinx", {
    files: {
      "source/conf.py": settings,
      "source/index.rst": "Home\n====\n\n.. toctree::\n\n   letters\n   guide/words\n",
      ...words,
    },
    assets: "source/_static",
    output: "build",
  });

test("Sphinx, with line numbers", async () => {
  const block = WORDS_BLOCK.replace(/^(?=.)/gm, "   ");
  const url = await sphinx("", {
    "source/guide/words.rst": `Words\n=====\n\n.. code-block:: js\n   :linenos:\n   :caption: A job\n\n${block}\n`,
  });
  await readSite(`${url}letters.html`, {
    // Alabaster has no dark theme of its own.
    darken: (page) => page.addStyleTag({ content: "div.body { color: #eee; background: #111 }" }),
  });
});

test("Sphinx, with Furo and MyST", async () => {
  const url = await sphinx('html_theme = "furo"\nextensions = ["myst_parser"]\n', {
    "source/guide/words.md": wordsPage("{code-block} js"),
  });
  await readSite(`${url}letters.html`, {
    darken: (page) => page.locator(".theme-toggle").filter({ visible: true }).click(),
  });
});

test("Docusaurus", async () => {
  const packages = fromRoot("tests/sites/node_modules");
  const names = [
    ...readdirSync(packages).filter((name) => !name.startsWith(".")),
    ".bin/docusaurus",
  ];
  const url = await buildSite("Docusaurus", {
    files: {
      "package.json": "{}",
      "docs/index.md": `${LETTERS_PAGE}\n[Words](guide/words.mdx)\n`,
      "docs/guide/words.mdx": wordsPage('js title="words.js" showLineNumbers'),
    },
    assets: "static",
    output: "build",
    links: Object.fromEntries(names.map((name) => [`node_modules/${name}`, `${packages}/${name}`])),
  });
  await readSite(url, {
    darken: (page) => page.getByRole("button", { name: /dark and light mode/ }).click(),
    staysLoaded: true,
  });
});
