// npm run test:sites [-- --fast]: the tests that need mdBook, Sphinx, Docusaurus and Mermaid.
import { delimiter } from "node:path";
import { parseArgs } from "node:util";
import { buildPackage } from "./build/package.js";
import { fromRoot, main, runPackage } from "./lib/run.js";
import { ensureMdBook } from "./setup/mdbook.js";
import { ensureNpmPackages } from "./setup/npm.js";
import { ensurePythonPackages } from "./setup/python.js";
import { ensureRust } from "./setup/rust.js";

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { fast: { type: "boolean" } },
    allowPositionals: true,
  });
  await ensureRust();
  await buildPackage(values);
  await ensureNpmPackages(fromRoot("tests/sites"));
  const bins = [await ensureMdBook(), await ensurePythonPackages("sites")];
  process.env.PATH = [...bins, process.env.PATH].join(delimiter);
  await runPackage("vitest", ["run", "--project", "sites", ...positionals]);
});
