// Runs Node with a cap on memory and on processor time, which unlike real time ignores a busy machine.
import { execFile } from "node:child_process";
import { root } from "../../scripts/lib/run.js";

/** V8 maps this much for code when it starts, and the cap counts it though it is not in use. */
const CODE_RANGE_MB = 512;

/** Resolves to `{ ending, stdout, stderr }`, where `ending` is an exit code or a signal. */
export function capped(args, { megabytes = 512, seconds = 20, cwd = root } = {}) {
  // Not -v: each wasm memory reserves gigabytes of addresses that it never uses.
  const script = `ulimit -c 0; ulimit -d ${(megabytes + CODE_RANGE_MB) * 1024}; ulimit -t ${seconds}; exec "$@"`;
  const options = { cwd, timeout: 280_000, killSignal: "SIGKILL", maxBuffer: 1 << 26 };
  return new Promise((resolve) => {
    execFile(
      "sh",
      ["-c", script, "sh", process.execPath, ...args],
      options,
      (error, stdout, stderr) =>
        resolve({ ending: error?.signal ?? error?.code ?? 0, stdout, stderr }),
    );
  });
}
