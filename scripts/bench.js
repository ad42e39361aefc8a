// npm run bench [-- [--text FILE] NAME...]: prints a Markdown table for each group in benches/.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { describeMachine, formatTable } from "../benches/harness/table.js";
import { BENCHMARKS, withGeometricMean } from "../benches/suite.js";
import { buildPackage } from "./build/package.js";
import { pick } from "./lib/pick.js";
import { fromRoot, main, ScriptError } from "./lib/run.js";
import { ensureNpmPackages } from "./setup/npm.js";

/** @typedef {import("../benches/harness/table.js").Row} Row */

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { text: { type: "string" } },
    allowPositionals: true,
  });
  const benchmarks = pick(BENCHMARKS, positionals);
  // npm runs scripts in the project's root, and keeps the user's folder in INIT_CWD.
  const textFile = values.text && resolve(process.env.INIT_CWD ?? "", values.text);
  if (textFile && !existsSync(textFile)) throw new ScriptError(`${textFile} does not exist`);

  await ensureNpmPackages(fromRoot("benches"));
  // benches/ is a package of its own, so it needs a link to import dagling by name as users do.
  const link = fromRoot("benches/node_modules/dagling");
  rmSync(link, { force: true });
  symlinkSync("../..", link);
  await buildPackage();

  const failed = [];
  for (const group of new Set(benchmarks.map(({ group }) => group))) {
    const start = performance.now();
    const rows = [];
    for (const { name } of benchmarks.filter((benchmark) => benchmark.group === group)) {
      console.error(`Running ${name}`);
      const result = await runAlone(name, textFile);
      if (result) rows.push(...result);
      else failed.push(name);
    }
    console.log(`\n## ${group}\n\n${formatTable(withGeometricMean(rows))}\n`);
    console.error(`${group} took ${Math.round((performance.now() - start) / 1000)} s`);
  }
  console.log(describeMachine());
  if (failed.length > 0) throw new ScriptError(`no result from ${failed.join(", ")}`);
});

/**
 * Each benchmark has a process of its own, so that none inherits another's heap or compiled code.
 * @param {string} name
 * @param {string} [textFile]
 */
async function runAlone(name, textFile) {
  const args = textFile ? [name, textFile] : [name];
  const child = fork(fromRoot("benches/harness/child.js"), args, { execArgv: ["--expose-gc"] });
  /** @type {Row[] | undefined} */
  let rows;
  child.on("message", (message) => {
    rows = /** @type {Row[]} */ (message);
  });
  await once(child, "close");
  return rows;
}
