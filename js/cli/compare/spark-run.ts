// Runs a script on Spark for `--compare`, and records its driver's output.

import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runSparkSubmit, type SubmitResult } from "../spark-submit.js";

/** dagling reads `local[*]` as this many cores, so Spark's JVM is told that it has as many. */
const CORE_COUNT = 2;

/** spark-submit mixes the driver's stderr into its stdout, so this interpreter sends it to a file. */
const DRIVER_WRAPPER = `#!/bin/sh
export PYTHONPATH="$DAGLING_DIRECTORY:$PYTHONPATH"
exec "$DAGLING_PYTHON" "$@" 2>>"$DAGLING_DIRECTORY/stderr"
`;

/** Python imports it at start-up. It logs each path that the driver opens for writing or renames to. */
const SITE_CUSTOMIZE = `import os, sys
directory = os.environ["DAGLING_DIRECTORY"]
log = open(os.path.join(directory, "written"), "ab", buffering=0)

def log_write(event, args):
    if event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(args[0], int):
        log.write(os.fsencode(os.path.abspath(args[0])) + b"\\0")
    elif event == "os.rename":
        log.write(os.fsencode(os.path.abspath(args[1])) + b"\\0")

sys.addaudithook(log_write)
# The installation may have a module of the same name, which this one has shadowed.
sys.path.remove(directory)
this_module = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this_module
`;

export async function runOnSpark(
  submitArgs: string[],
): Promise<SubmitResult & { writtenPaths: string[] }> {
  using directory = mkdtempDisposableSync(join(tmpdir(), "dagling-"));
  const getPath = (name: string): string => join(directory.path, name);
  writeFileSync(getPath("python"), DRIVER_WRAPPER, { mode: 0o700 });
  writeFileSync(getPath("sitecustomize.py"), SITE_CUSTOMIZE);
  for (const name of ["stderr", "written"]) writeFileSync(getPath(name), "");
  const { PYSPARK_DRIVER_PYTHON, PYSPARK_PYTHON, SPARK_SUBMIT_OPTS = "" } = process.env;
  const result = await runSparkSubmit(submitArgs, "pipe", {
    ...process.env,
    SPARK_SUBMIT_OPTS: `${SPARK_SUBMIT_OPTS} -XX:ActiveProcessorCount=${CORE_COUNT}`,
    PYSPARK_DRIVER_PYTHON: getPath("python"),
    DAGLING_PYTHON: PYSPARK_DRIVER_PYTHON || PYSPARK_PYTHON || "python3",
    DAGLING_DIRECTORY: directory.path,
  });
  return {
    ...result,
    log: result.log + readFileSync(getPath("stderr"), "utf8"),
    writtenPaths: readFileSync(getPath("written"), "utf8").split("\0").filter(Boolean),
  };
}
