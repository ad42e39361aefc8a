// npm start [-- --fast]: builds everything, and runs `dagling lab`, on PORT if that is set.
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { buildPackage } from "./build/package.js";
import { fromRoot, main } from "./lib/run.js";

await main(async () => {
  const { values } = parseArgs({ options: { fast: { type: "boolean" } } });
  await buildPackage(values);
  const { PORT } = process.env;
  // In this process, so that whatever ends it ends the server.
  process.argv.splice(2, Number.POSITIVE_INFINITY, "lab", ...(PORT ? ["--port", PORT] : []));
  await import(pathToFileURL(fromRoot("dist/cli.js")).href);
});
