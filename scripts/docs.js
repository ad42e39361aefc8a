// npm run docs [-- [--fast] [--serve]]: builds the manual as a site, and can serve it on loopback.
import { parseArgs } from "node:util";
import { buildManual } from "./build/manual.js";
import { buildPackage } from "./build/package.js";
import { main } from "./lib/run.js";
import { serve } from "./lib/serve.js";

await main(async () => {
  const { values } = parseArgs({
    options: { fast: { type: "boolean" }, serve: { type: "boolean" } },
  });
  await buildPackage(values);
  const site = await buildManual();
  console.log(`The manual is in ${site}`);
  if (values.serve) console.log(`${(await serve(site)).url} (Ctrl-C to stop)`);
});
