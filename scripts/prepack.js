// Builds what is packed. It starts from no dist/, so that nothing of an earlier build is shipped.
import { rmSync } from "node:fs";
import { buildPackage } from "./build/package.js";
import { fromRoot, main } from "./lib/run.js";

await main(async () => {
  for (const folder of ["dist", "target/inputs"])
    rmSync(fromRoot(folder), { recursive: true, force: true });
  await buildPackage();
});
