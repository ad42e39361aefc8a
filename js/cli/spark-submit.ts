// Starts the user's `spark-submit`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { InputError } from "./exit.js";

export interface SubmitResult {
  succeeded: boolean;
  stdout: string;
  log: string;
}

export async function runSparkSubmit(
  args: string[],
  output: "inherit" | "pipe",
  env: NodeJS.ProcessEnv = process.env,
): Promise<SubmitResult> {
  const { SPARK_HOME } = process.env;
  const command = SPARK_HOME ? join(SPARK_HOME, "bin/spark-submit") : "spark-submit";
  const child = spawn(command, args, { stdio: ["inherit", output, output], env });
  await once(child, "spawn").catch((error) => {
    const why = error.code === "ENOENT" ? "it was not found" : error.message;
    const advice = "install Spark (pip install pyspark), and put it on PATH or set SPARK_HOME";
    throw new InputError(`cannot start ${command}: ${why}; ${advice}`);
  });
  // Ctrl-C reaches the child by itself. A signal sent to us alone must not leave a JVM behind.
  process.once("SIGTERM", () => child.kill());
  const [[code], stdout, log] = await Promise.all([
    once(child, "close"),
    child.stdout ? text(child.stdout) : "",
    child.stderr ? text(child.stderr) : "",
  ]);
  return { succeeded: code === 0, stdout, log };
}
