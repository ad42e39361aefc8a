// Whole commands, from the start of the process to its exit.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fromRoot } from "../../scripts/lib/run.js";

const folder = mkdtempSync(join(tmpdir(), "dagling-bench-"));
process.once("exit", () => rmSync(folder, { recursive: true }));

/** The path of a new file, which goes when the benchmark ends. */
export function scratchFile(name, contents = "") {
  const path = join(folder, name);
  writeFileSync(path, contents);
  return path;
}

/** What a command prints on stdout. Its stderr is a pipe, and is read too. */
export const outputOf = (command, args, env, timeout) =>
  execFileSync(command, args, {
    encoding: "utf8",
    stdio: "pipe",
    timeout,
    maxBuffer: 2 ** 30,
    env: { ...process.env, ...env },
  });

export const node = (...args) => outputOf(process.execPath, args.map(String));

export const CLI = fromRoot("dist/cli.js");
