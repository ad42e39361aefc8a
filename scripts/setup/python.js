// Installs pinned Python packages, each set in a virtual environment of its own in the cache.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cache, fromRoot, outputOf, run, ScriptError } from "../lib/run.js";

/**
 * @param {"build" | "check" | "dask" | "docs" | "sites" | "spark"} name a file in python/requirements/
 * @returns {Promise<string>} the environment's `bin` folder
 */
export async function ensurePythonPackages(name) {
  const requirements = fromRoot("python/requirements", `${name}.txt`);
  const digest = createHash("sha256").update(readFileSync(requirements)).digest("hex");
  const folder = join(cache, `python-${name}-${digest.slice(0, 8)}`);
  const bin = join(folder, "bin");
  const finished = join(folder, "installed");
  if (existsSync(finished) && existsSync(join(bin, "python"))) return bin;

  if (
    outputOf("python3", ["-c", "import sys, ensurepip; assert sys.version_info >= (3, 10)"]) !== ""
  )
    throw new ScriptError("dagling needs python3, 3.10 or later, with its venv module");
  console.error(`Installing python/requirements/${name}.txt in ${folder}`);
  await run("python3", ["-m", "venv", "--clear", folder]);
  const flags = ["--quiet", "--disable-pip-version-check", "--requirement", requirements];
  await run(join(bin, "python"), ["-m", "pip", "install", ...flags]);
  writeFileSync(finished, "");
  return bin;
}

/**
 * The folder that holds an environment's packages.
 * @param {string} bin
 */
export function packagesOf(bin) {
  const python = join(bin, "python");
  const folder = outputOf(python, ["-c", "import site; print(site.getsitepackages()[0])"]);
  if (!folder) throw new ScriptError(`${python} does not run`);
  return folder;
}

/**
 * Installs real PySpark.
 * @returns {Promise<Record<string, string>>} the variables that put its spark-submit on PATH, and
 *   keep it on loopback with its UI off
 */
export async function ensurePySpark() {
  if (outputOf("java", ["-version"]) === undefined)
    throw new ScriptError("real PySpark needs Java 17 or later on PATH");
  const bin = await ensurePythonPackages("spark");
  return {
    PATH: `${bin}:${process.env.PATH}`,
    PYSPARK_PYTHON: join(bin, "python"),
    SPARK_HOME: join(packagesOf(bin), "pyspark"),
    SPARK_LOCAL_IP: "127.0.0.1",
    SPARK_LOCAL_HOSTNAME: "localhost",
    SPARK_CONF_DIR: fromRoot("tests/python/spark-conf"),
  };
}
