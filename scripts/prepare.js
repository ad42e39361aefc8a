// npm's `prepare` hook, which is all that runs when a project installs this one from git.
import { realpathSync } from "node:fs";
import { main, root, run } from "./lib/run.js";

// npm also runs it for `ci`, `install`, `exec` and `pack` in the checkout itself, and for the
// `install` that it does in its own clone. Those need no build, or get theirs from `prepack`.
const project = process.env.npm_config_local_prefix;
if (!project || realpathSync(project) !== realpathSync(root))
  await main(() => run("npm", ["run", "prepack"]));
