// Contenders in other languages. Each is a process that answers a line of JSON with a line of JSON,
// and times the work itself, so that neither its start nor the messages count.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { root } from "../../scripts/lib/run.js";
import { Timed } from "./race.js";

/** Starts a process, which ends with this one. It returns the function that asks it for work. */
export function remote(command, args) {
  const child = spawn(command, args, { cwd: root, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await replies.next();
    if (done) throw new Error(`${command} ended without an answer`);
    return new Timed(JSON.parse(value));
  };
}

/** benches/rust, built with the release profile. */
export const remoteRust = () =>
  remote("cargo", ["bench", "--locked", "--quiet", "--bench", "rust"]);
