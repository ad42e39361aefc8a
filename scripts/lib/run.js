// Child processes and failures for the project's scripts. Set-up imports this file before any npm
// package is installed, so it uses Node's own modules only.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");
/** Where the tools that set-up installs are kept. */
export const cache = resolve(process.env.XDG_CACHE_HOME || resolve(homedir(), ".cache"), "dagling");

/** A failure whose message says it all, so that it is shown without a stack. */
export class ScriptError extends Error {}

/** @param {string[]} parts */
export const fromRoot = (...parts) => resolve(root, ...parts);

/**
 * Runs a command in the project's root with its output shown, and rejects if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} [options]
 */
export async function run(command, args, options) {
  const child = spawn(command, args, { cwd: root, stdio: "inherit", ...options });
  const [code, signal] = await once(child, "exit").catch((error) => {
    throw new ScriptError(`cannot start ${command}: ${error.message}`);
  });
  if (code !== 0) {
    const ending = signal ?? `exit code ${code}`;
    throw new ScriptError(`\`${[command, ...args].join(" ")}\` ended with ${ending}`);
  }
}

/**
 * Runs the command of an installed npm package.
 * @param {string} name
 * @param {string[]} args
 */
export const runPackage = (name, args) => run(fromRoot("node_modules/.bin", name), args);

/**
 * What a command prints, or undefined if it is missing or fails.
 * @param {string} command
 * @param {string[]} args
 */
export function outputOf(command, args) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * The full path of a command on PATH.
 * @param {string} command
 */
export const which = (command) => outputOf("sh", ["-c", 'command -v "$0"', command]);

/** @param {unknown} error */
export function report(error) {
  const isBadFlag = error instanceof Error && `${Object(error).code}`.startsWith("ERR_PARSE_ARGS");
  console.error(error instanceof ScriptError || isBadFlag ? `error: ${error.message}` : error);
}

/**
 * Runs the body of a script, and turns its failure into a message and exit code 1.
 * @param {() => Promise<void>} body
 */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    report(error);
    process.exitCode = 1;
  }
}
