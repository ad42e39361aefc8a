// A record of the files that went into each bundle, from which the licence notices are written.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot } from "../lib/run.js";

const FOLDER = fromRoot("target/inputs");

/**
 * @param {string} name the bundle's
 * @param {string[]} paths absolute, or from the project's root
 */
export function saveInputs(name, paths) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, encodeURIComponent(name)), JSON.stringify(paths));
}

/**
 * Does the same for a Vite build, or for one of its Workers.
 * @type {(name: string) => import("vite").Plugin}
 */
export const recordInputs = (name) => ({
  name: "record-inputs",
  generateBundle(_, output) {
    const chunks = Object.values(output).filter((file) => file.type === "chunk");
    const entries = chunks.filter(({ isEntry }) => isEntry).map((chunk) => chunk.name);
    saveInputs(
      `${name} ${entries}`,
      chunks.flatMap(({ moduleIds }) => moduleIds),
    );
  },
});

/** @returns {string[]} */
export const savedInputs = () =>
  readdirSync(FOLDER).flatMap((name) => JSON.parse(readFileSync(join(FOLDER, name), "utf8")));
