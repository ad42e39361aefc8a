// npm run build [-- --fast]
import { parseArgs } from "node:util";
import { buildPackage } from "./build/package.js";
import { main } from "./lib/run.js";

await main(async () => {
  const { values } = parseArgs({ options: { fast: { type: "boolean" } } });
  await buildPackage(values);
});
