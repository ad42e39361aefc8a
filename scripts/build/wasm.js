// From Rust to dagling.wasm and its JavaScript glue.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { fromRoot, run } from "../lib/run.js";
import { unlessFresh } from "../lib/unless-fresh.js";
import { ensureRust, WASM_TARGET } from "../setup/rust.js";
import { optimise } from "./optimise.js";

/**
 * Writes dagling.wasm to `outDir`, and glue.js and glue.d.ts to `glueDir`.
 * @param {{ profile: "wasm" | "fast" | "dev", features?: string[], outDir: string, glueDir: string }} options
 */
export async function buildWasm({ profile, features = [], outDir, glueDir }) {
  await ensureRust();
  const compiled = await compile(profile, ["sdk-allocator", ...features]);
  const wasm = join(outDir, "dagling.wasm");
  const glue = join(glueDir, "glue.js");
  const glueTypes = join(glueDir, "glue.d.ts");

  const scripts = ["wasm", "optimise", "function-order"].map((name) => `scripts/build/${name}.js`);
  const paths = [compiled, "scripts/bindgen", ...scripts, wasm, glue, glueTypes];
  await unlessFresh(`wasm-${basename(outDir)}`, paths, async () => {
    const bound = fromRoot("target/wasm-bindgen", profile);
    const bindgen = ["--locked", "--package", "dagling-bindgen", "--target-dir", "target"];
    await run("cargo", ["run", ...bindgen, "--", compiled, bound]);
    for (const folder of [outDir, glueDir]) mkdirSync(folder, { recursive: true });
    let code = readFileSync(join(bound, "dagling.js"), "utf8");
    const boundWasm = join(bound, "dagling_bg.wasm");
    if (profile === "wasm") code = optimise(boundWasm, wasm, code);
    else copyFileSync(boundWasm, wasm);
    writeFileSync(glue, wrapGlue(code));
    writeFileSync(glueTypes, wrapGlueTypes(readFileSync(join(bound, "dagling.d.ts"), "utf8")));
  });
}

/**
 * @param {string} profile
 * @param {string[]} features
 * @returns {Promise<string>} the path of the compiled module
 */
async function compile(profile, features) {
  const args = [
    "--locked",
    "--package",
    "dagling",
    "--lib",
    "--target",
    WASM_TARGET,
    "--target-dir",
    "target",
  ];
  args.push("--profile", profile, "--features", features.join(","));
  if (profile === "wasm") {
    // Panic messages hold source paths, which must not name the machine that made the package.
    const cargoHome = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
    const flags = JSON.stringify([`--remap-path-prefix=${cargoHome}=cargo`]);
    args.push("--config", `target.${WASM_TARGET}.rustflags=${flags}`);
  }
  // Cargo leaves out link-time optimisation when it builds the rlib too.
  await run("cargo", ["rustc", "--crate-type", "cdylib", ...args]);
  return fromRoot("target", WASM_TARGET, profile === "dev" ? "debug" : profile, "dagling.wasm");
}

/**
 * The glue keeps its one instance in variables of its own, and an instance that has trapped is
 * useless. Inside a function, each call makes a new set of them.
 * @param {string} glue
 */
function wrapGlue(glue) {
  return `export default function createGlue() {\n${glue}\nreturn wasm_bindgen;\n}\n`;
}

/**
 * Makes a module of the glue's global declarations. Classes are exported as types only, because
 * their values belong to one result of `createGlue`.
 * @param {string} declarations
 */
function wrapGlueTypes(declarations) {
  const declared = declarations.matchAll(/^\s+export (?:class|interface|type|enum) (\w+)/gm);
  const names = [...new Set(Array.from(declared, ([, name]) => name))];
  return [
    '/// <reference lib="esnext.disposable" />',
    declarations,
    ...names.map((name) => `import ${name} = wasm_bindgen.${name};`),
    `export type { ${names.join(", ")} };`,
    "export default function createGlue(): typeof wasm_bindgen;\n",
  ].join("\n");
}
