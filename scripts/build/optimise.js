// wasm-opt's part of the build.
import { readFileSync, writeFileSync } from "node:fs";
import { fromRoot, outputOf, ScriptError } from "../lib/run.js";
import { namedInOrder } from "./function-order.js";

const SHRINK = [
  // The first kilobyte of memory is the far end of the stack.
  "--low-memory-unused",
  // These two make the code shorter, but less repetitive, so that it compresses worse.
  "--one-caller-inline-max-function-size=0",
  "--skip-pass=local-cse",
  "-Os",
  // A second round finds a little more.
  "-Os",
  "--strip-producers",
];

const ARRANGE = [
  "--reorder-functions-by-name",
  "--minify-imports-and-exports-and-modules",
  "--strip-target-features",
];

/** How the glue names the module's imports and exports. */
const IMPORT = /__wb\w+(?=: function)/g;
const EXPORT = /(?<=\bwasm\.)\w+/g;

/**
 * Writes the optimised module to `output`.
 * @param {string} input
 * @param {string} output
 * @param {string} glue
 * @returns {string} the glue, with the short names that imports and exports now have
 */
export function optimise(input, output, glue) {
  console.error("Optimising the wasm (`-- --fast` skips this)");
  const shrunk = `${input}.shrunk`;
  wasmOpt(SHRINK, input, shrunk);
  writeFileSync(shrunk, namedInOrder(readFileSync(shrunk)));
  const { imports, exports } = JSON.parse(wasmOpt(ARRANGE, shrunk, output));
  // Every import comes from the glue, which wasm-opt now calls "a".
  const importing = rename(glue.replace('"./dagling_bg.js"', "a"), IMPORT, imports);
  return rename(importing, EXPORT, exports);
}

/** @type {(flags: string[], input: string, output: string) => string} */
function wasmOpt(flags, input, output) {
  const printed = outputOf(fromRoot("node_modules/.bin/wasm-opt"), [...flags, input, "-o", output]);
  if (printed === undefined) throw new ScriptError(`wasm-opt ${flags.join(" ")} ${input} failed`);
  return printed;
}

/**
 * @param {string} code
 * @param {RegExp} pattern
 * @param {string[][]} rows each ends with an old name and its new one
 */
function rename(code, pattern, rows) {
  const names = new Map(rows.map((row) => [row.at(-2), row.at(-1)]));
  return code.replace(pattern, (name) => names.get(name) ?? name);
}
