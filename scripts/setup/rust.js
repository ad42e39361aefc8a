// Finds or installs Rust's wasm32 target and the runner of its tests.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cache, fromRoot, outputOf, run, ScriptError, which } from "../lib/run.js";

export const WASM_TARGET = "wasm32-unknown-unknown";

export async function ensureRust() {
  const libraries = outputOf("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]);
  if (libraries !== undefined && existsSync(libraries)) return;
  if (!which("rustup")) {
    throw new ScriptError(
      `dagling needs Rust with the ${WASM_TARGET} target. Install rustup (https://rustup.rs), ` +
        "then run this command again.",
    );
  }
  await run("rustup", ["target", "add", WASM_TARGET]);
}

/**
 * Puts wasm-bindgen-test-runner on this process's PATH. It reads only modules that were built with
 * its own version of wasm-bindgen.
 */
export async function ensureWasmTestRunner() {
  const lock = readFileSync(fromRoot("Cargo.lock"), "utf8");
  const version = lock.match(/name = "wasm-bindgen"\s+version = "(.+)"/)?.[1];
  if (!version) throw new ScriptError("Cargo.lock does not list wasm-bindgen");

  const prefix = join(cache, `wasm-bindgen-${version}`);
  process.env.PATH = join(prefix, "bin") + delimiter + process.env.PATH;
  if (outputOf("wasm-bindgen", ["--version"])?.split(" ")[1] === version) return;
  await cargoInstall("wasm-bindgen-cli", version, prefix);
}

/** @type {(crate: string, version: string, prefix: string) => Promise<void>} */
export async function cargoInstall(crate, version, prefix) {
  console.error(`Installing ${crate} ${version} in ${prefix}; this takes a few minutes, once`);
  // An optimised build takes several times as long, which its runs would never pay back.
  const flags = ["--version", version, "--locked", "--debug", "--root", prefix];
  await run("cargo", ["install", crate, ...flags]);
}
