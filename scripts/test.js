// npm test [-- [--fast] STEP...]: runs every check, or the named ones.
import { parseArgs } from "node:util";
import size from "../benches/cases/size.js";
import { buildPackage, buildTrapSdk } from "./build/package.js";
import { pick } from "./lib/pick.js";
import { mypy, ruff } from "./lib/python-tools.js";
import { main, report, run, runPackage, ScriptError } from "./lib/run.js";
import { ensureChromium } from "./setup/chromium.js";
import { ensureFirefox } from "./setup/firefox.js";
import { ensureRust, ensureWasmTestRunner, WASM_TARGET } from "./setup/rust.js";

const WASM = ["--target", WASM_TARGET];
const CLIPPY = ["--all-features", "--", "-D", "warnings"];

/**
 * The checks, in order. One that reads dist/ or js/generated/ says that it `needsBuild`.
 * @type {{ name: string, needsBuild?: boolean, check(): Promise<void> }[]}
 */
const STEPS = [
  { name: "rustfmt", check: () => run("cargo", ["fmt", "--all", "--check"]) },
  { name: "biome", check: () => runPackage("biome", ["check", "--error-on-warnings"]) },
  { name: "ruff", check: () => ruff("check").then(() => ruff("format", "--check")) },
  { name: "mypy", check: mypy },
  { name: "clippy", check: () => cargo("clippy", "--workspace", "--all-targets", ...CLIPPY) },
  // The examples use the Rust RDD API, which is native only.
  { name: "clippy-wasm", check: () => cargo("clippy", ...WASM, "--lib", "--tests", ...CLIPPY) },
  { name: "rust", check: () => cargo("test") },
  { name: "schema", check: () => cargo("test", "--features", "schema", "--test", "schema") },
  {
    name: "rust-wasm",
    check: () => ensureWasmTestRunner().then(() => cargo("test", ...WASM, "--tests")),
  },
  { name: "tsc", needsBuild: true, check: () => runPackage("tsc", []) },
  { name: "size", needsBuild: true, check: checkSize },
  { name: "node", needsBuild: true, check: () => buildTrapSdk().then(() => vitest("node")) },
  { name: "docs", needsBuild: true, check: () => run("node", ["dist/cli.js", "check", "docs"]) },
  {
    name: "browser",
    needsBuild: true,
    check: () => ensureChromium().then(() => vitest("browser")),
  },
  {
    name: "firefox",
    needsBuild: true,
    check: () => ensureFirefox().then(() => vitest("firefox")),
  },
  { name: "install", check: () => ensureChromium().then(() => vitest("install")) },
];

/** @type {(command: string, ...args: string[]) => Promise<void>} */
const cargo = (command, ...args) => run("cargo", [command, "--locked", ...args]);

async function checkSize() {
  const { ours, against, ratio } = size();
  console.log(`${ours}, ${against}`);
  if (ratio > 1) throw new ScriptError("the wasm and the SDK are over their size budget");
}

/** @param {string} project */
const vitest = (project) => runPackage("vitest", ["run", "--project", project]);

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { fast: { type: "boolean" } },
    allowPositionals: true,
  });
  if (values.fast && positionals.includes("size"))
    throw new ScriptError("the size budget is for the optimised build, so leave out --fast");
  const steps = pick(STEPS, positionals).filter(({ name }) => !(values.fast && name === "size"));
  await ensureRust();

  /** @type {Promise<void> | undefined} */
  let built;
  const outcomes = [];
  for (const { name, needsBuild, check } of steps) {
    console.log(`\n== ${name}`);
    const start = performance.now();
    let passed = true;
    try {
      if (needsBuild) {
        built ??= buildPackage(values);
        await built;
      }
      await check();
    } catch (error) {
      report(error);
      passed = false;
    }
    outcomes.push({ name, passed, seconds: (performance.now() - start) / 1000 });
  }

  console.log();
  for (const { name, passed, seconds } of outcomes) {
    console.log(`${passed ? "ok    " : "FAILED"} ${name.padEnd(12)} ${seconds.toFixed(1)} s`);
  }
  const failed = outcomes.filter(({ passed }) => !passed).map(({ name }) => name);
  console.log(`steps: ${outcomes.length - failed.length} passed, ${failed.length} failed`);
  if (failed.length > 0) throw new ScriptError(`try again with: npm test -- ${failed.join(" ")}`);
});
