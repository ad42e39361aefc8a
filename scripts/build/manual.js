// Builds README.md and docs/ into a site with MkDocs, by the recipe in docs/recipes.md.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot, run } from "../lib/run.js";
import { ensurePythonPackages } from "../setup/python.js";

const FOLDER = fromRoot("target/manual");

/**
 * The rest of the repository is not in the site, so a link to it keeps only its text.
 * @param {string} page
 */
const withoutWaysOut = (page) => page.replace(/\[([^\]]+)\]\(\.\.\/[^)]*\)/g, "$1");

/** @param {string} readme as it would be written in docs/ */
const asHomePage = (readme) =>
  readme.replace(/\]\((?!\w+:|#)/g, "](../").replaceAll("](../docs/", "](");

/** @type {(scheme: string, icon: string, name: string) => object} */
const palette = (scheme, icon, name) => ({
  media: `(prefers-color-scheme: ${scheme === "slate" ? "dark" : "light"})`,
  scheme,
  primary: "deep purple",
  accent: "deep purple",
  toggle: { icon: `material/${icon}`, name },
});

/** @param {string} home whose table of pages is the site's menu */
const settingsFor = (home) => ({
  site_name: "dagling",
  nav: [
    { Overview: "index.md" },
    ...Array.from(home.matchAll(/^\| \[(.+?)\]\((\S+\.md)\)/gm), ([, title, page]) => ({
      [title]: page,
    })),
  ],
  validation: { omitted_files: "warn", anchors: "warn" },
  theme: {
    name: "material",
    // They would come from another host.
    font: false,
    features: ["content.code.copy", "navigation.footer"],
    palette: [
      palette("default", "weather-night", "Dark theme"),
      palette("slate", "weather-sunny", "Light theme"),
    ],
  },
  markdown_extensions: [
    { toc: { permalink: true } },
    // Else a block of plain text that shows a marker would be live.
    { "pymdownx.highlight": { pygments_lang_class: true } },
    // "Relaxed" lets a fence be marked "js ignore".
    { "pymdownx.superfences": { relaxed_headers: true } },
  ],
  extra_javascript: [{ path: "dagling/embed.js", type: "module" }],
});

/**
 * It needs dist/, and fails on a broken link or a page that the README does not list.
 * @returns {Promise<string>} the site's folder
 */
export async function buildManual() {
  const docs = join(FOLDER, "docs");
  rmSync(FOLDER, { recursive: true, force: true });
  cpSync(fromRoot("docs"), docs, { recursive: true });
  const home = asHomePage(readFileSync(fromRoot("README.md"), "utf8"));
  writeFileSync(join(docs, "index.md"), home);
  for (const name of readdirSync(docs).filter((name) => name.endsWith(".md")))
    writeFileSync(join(docs, name), withoutWaysOut(readFileSync(join(docs, name), "utf8")));
  cpSync(fromRoot("dist/www/embed"), join(docs, "dagling"), { recursive: true });

  // JSON is YAML.
  const settings = join(FOLDER, "mkdocs.yml");
  writeFileSync(settings, JSON.stringify(settingsFor(home)));
  const mkdocs = join(await ensurePythonPackages("docs"), "mkdocs");
  await run(mkdocs, ["build", "--strict", "--config-file", settings]);
  return join(FOLDER, "site");
}
