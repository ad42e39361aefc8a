// Runs the code in the manual. A ```js block is a whole ES module that checks itself with
// node:assert, or a Vitest file if it imports "vitest". A fragment is marked ```js ignore,
// and a live block is left to `dagling check`.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";

const pages = ["README.md", "docs"]
  .filter((name) => readdirSync(fromRoot(".")).includes(name))
  .flatMap((name) =>
    name === "docs" ? readdirSync(fromRoot(name)).map((page) => `docs/${page}`) : name,
  )
  .filter((page) => page.endsWith(".md"));

function blocksOf(page) {
  const text = readFileSync(fromRoot(page), "utf8");
  const fences = text.matchAll(/^( *)(`{3,})(.*)\n([\s\S]*?)^\1\2$/gm);
  return Array.from(fences, ({ 3: info, 4: code, index }) => ({
    page,
    info: info.trim(),
    code,
    line: text.slice(0, index).split("\n").length,
  }));
}

/** Inside the package, so that "dagling" resolves; padded, so that errors give the page's lines. */
function save({ page, line, code }) {
  mkdirSync(fromRoot("target/doc-examples"), { recursive: true });
  const file = fromRoot("target/doc-examples", `${page.replaceAll("/", "-")}-${line}.mjs`);
  writeFileSync(file, "\n".repeat(line) + code);
  return file;
}

const blocks = pages.flatMap(blocksOf).filter(({ code }) => !code.startsWith("// dagling"));

for (const block of blocks.filter(({ info }) => info === "js" || info === "javascript")) {
  const name = `${block.page}:${block.line}`;
  if (block.code.includes('from "vitest"')) {
    describe(name, async () => void (await import(save(block))));
  } else {
    test(name, () =>
      promisify(execFile)(process.execPath, [save(block)], { cwd: fromRoot("."), timeout: 50_000 }),
    );
  }
}

test("every page with Rust in it is a doc test of the crate", () => {
  const crate = readFileSync(fromRoot("src/lib.rs"), "utf8");
  const withRust = new Set(blocks.filter(({ info }) => info === "rust").map(({ page }) => page));
  expect([...withRust].filter((page) => !crate.includes(`include_str!("../${page}")`))).toEqual([]);
});
