import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../lib/run.js";

/**
 * Installs the npm packages of `folder`, unless those installed are those of its lock file.
 * @param {string} folder
 */
export async function ensureNpmPackages(folder) {
  // npm records what it installed in a lock file of its own.
  const installed = packagesIn(join(folder, "node_modules/.package-lock.json"));
  const locked = packagesIn(join(folder, "package-lock.json"));
  const isCurrent =
    installed.size > 0 &&
    [...installed].every(([path, { version }]) => locked.get(path)?.version === version) &&
    [...locked].every(([path, { optional }]) => path === "" || optional || installed.has(path));
  if (isCurrent) return;
  console.error(`Installing npm packages in ${folder}`);
  await run("npm", ["ci", "--include=dev", "--ignore-scripts"], { cwd: folder });
}

/**
 * @param {string} lockFile
 * @returns {Map<string, { version: string, optional?: boolean }>} by folder; "" is the project
 */
function packagesIn(lockFile) {
  if (!existsSync(lockFile)) return new Map();
  return new Map(Object.entries(JSON.parse(readFileSync(lockFile, "utf8")).packages));
}
