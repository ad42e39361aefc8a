import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { fromRoot, root } from "./run.js";

/** Changing a tool or a build script outdates every step. */
const TOOLING = ["package-lock.json", "scripts/build"];

/**
 * Does `work` unless `paths` hold what they held when it last succeeded. They are the step's inputs
 * and its outputs, so an output that was deleted, or written by another kind of build, counts too.
 * @param {string} name
 * @param {string[]} paths files or folders
 * @param {() => Promise<void>} work
 */
export async function unlessFresh(name, paths, work) {
  const stamp = fromRoot("target/stamps", name);
  const watched = [...TOOLING, ...paths];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest(watched)) return;
  await work();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest(watched));
}

/** @param {string[]} paths */
function digest(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap((path) => filesAt(resolve(root, path)))) {
    hash.update(`${relative(root, file)}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesAt(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesAt(resolve(path, name)));
}
