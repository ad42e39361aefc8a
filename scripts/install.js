// Runs before every other script, so that they can import npm packages.
import { main, root } from "./lib/run.js";
import { ensureNpmPackages } from "./setup/npm.js";

await main(() => ensureNpmPackages(root));
