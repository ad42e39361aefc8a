// npm run test:spark [-- --fast]: the tests that need real PySpark, and so Java.
import { parseArgs } from "node:util";
import { buildPackage } from "./build/package.js";
import { main, runPackage } from "./lib/run.js";
import { ensurePySpark } from "./setup/python.js";
import { ensureRust } from "./setup/rust.js";

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { fast: { type: "boolean" } },
    allowPositionals: true,
  });
  Object.assign(process.env, await ensurePySpark());
  await ensureRust();
  await buildPackage(values);
  await runPackage("vitest", ["run", "--project", "spark", ...positionals]);
});
