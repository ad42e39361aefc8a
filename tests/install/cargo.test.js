// The crates as Rust users get them: packaged, and by git URL.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { commitCheckoutTo, shellIn, useFolders } from "./support.js";

const newFolder = useFolders();
const target = newFolder("target");
const hidden = newFolder("hidden");
for (const tool of ["node", "npm", "npx", "wasm-bindgen", "wasm-opt"])
  writeFileSync(join(hidden, tool), "#!/bin/sh\nexit 127\n", { mode: 0o755 });
// One target folder, so that other people's crates compile once.
const ENV = { CARGO_TARGET_DIR: target, PATH: hidden + delimiter + process.env.PATH };

let repository;
beforeAll(async () => {
  repository = await commitCheckoutTo(newFolder("repository"));
});

/** What a new crate prints, whose manifest ends with `dependencies`. */
async function wordCountIn(name, dependencies) {
  const folder = newFolder(name);
  const manifest = `[package]\nname = "${name}"\nedition = "2024"\n[dependencies]\n${dependencies}`;
  writeFileSync(join(folder, "Cargo.toml"), manifest);
  writeFileSync(join(folder, "words.txt"), "to be or\nnot to be\n");
  mkdirSync(join(folder, "src"));
  copyFileSync(fromRoot("examples/word_count.rs"), join(folder, "src/main.rs"));
  return shellIn(folder, ENV)("cargo", "run", "--", "words.txt");
}

const COUNTS = "be\t2\nto\t2\nnot\t1\nor\t1\n";

test("cargo package verifies both crates, and a new crate counts words with them", async () => {
  await shellIn(repository, ENV)("cargo", "package");
  const unpacked = newFolder("unpacked");
  for (const file of readdirSync(join(target, "package")).filter((name) => /\.crate$/.test(name)))
    await shellIn(unpacked)("tar", "-xzf", join(target, "package", file));
  const crates = readdirSync(unpacked).sort();
  expect(crates.map((name) => name.replace(/-\d.*/, ""))).toEqual(["dagling", "dagling-kernel"]);
  for (const name of crates)
    expect(readFileSync(join(unpacked, name, "LICENSE"), "utf8")).toContain("Apache License");

  const [main, kernel] = crates.map((name) => `path = "../unpacked/${name}"`);
  const dependencies = `dagling.${main}\n[patch.crates-io]\ndagling-kernel.${kernel}`;
  expect(await wordCountIn("from-package", dependencies)).toBe(COUNTS);
});

test("a new crate that depends on the git URL counts words, with no JavaScript tools", async () => {
  expect(await wordCountIn("from-git", `dagling.git = "${pathToFileURL(repository)}"`)).toBe(
    COUNTS,
  );
});
