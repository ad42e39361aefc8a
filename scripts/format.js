// npm run format: applies rustfmt, and Biome's and ruff's formatting and safe fixes.
import { ruff } from "./lib/python-tools.js";
import { main, run, runPackage } from "./lib/run.js";
import { ensureRust } from "./setup/rust.js";

await main(async () => {
  await ensureRust();
  await run("cargo", ["fmt", "--all"]);
  await runPackage("biome", ["check", "--write"]);
  await ruff("format");
  await ruff("check", "--fix");
});
