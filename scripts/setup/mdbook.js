import { existsSync } from "node:fs";
import { join } from "node:path";
import { cache } from "../lib/run.js";
import { cargoInstall } from "./rust.js";

const VERSION = "0.5.4";

/** @returns {Promise<string>} the folder that holds the command */
export async function ensureMdBook() {
  const prefix = join(cache, `mdbook-${VERSION}`);
  const bin = join(prefix, "bin");
  if (!existsSync(join(bin, "mdbook"))) await cargoInstall("mdbook", VERSION, prefix);
  return bin;
}
