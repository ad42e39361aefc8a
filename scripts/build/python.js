// Builds Python: Pyodide, with `pyspark` and cloudpickle added to its standard library.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fromRoot } from "../lib/run.js";
import { unlessFresh } from "../lib/unless-fresh.js";
import { ensurePythonPackages, packagesOf } from "../setup/python.js";

const PYODIDE_FILES = [
  "pyodide.mjs",
  // The loader names it, and Vite's dev server prints an error if it is missing.
  "pyodide.mjs.map",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "pyodide-lock.json",
];

/** Inside both of the folders that people copy to a host, so that the package holds it once. */
export const PYTHON_FOLDER = "dist/www/embed/python";

export function buildPython() {
  const folder = fromRoot(PYTHON_FOLDER);
  return unlessFresh("python", ["python", folder], async () => {
    const packages = packagesOf(await ensurePythonPackages("build"));
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const name of PYODIDE_FILES)
      copyFileSync(fromRoot("node_modules/pyodide", name), join(folder, name));
    copyFileSync(fromRoot("python/NOTICE"), join(folder, "NOTICE"));

    // Only Pyodide's own Python can write bytecode for it.
    const { loadPyodide } = await import("pyodide");
    const pyodide = await loadPyodide();
    const mounts = { "/source": fromRoot("python"), "/packages": packages, "/out": folder };
    for (const [inside, outside] of Object.entries(mounts)) pyodide.mountNodeFS(inside, outside);
    pyodide.runPython(
      "import runpy; runpy.run_path('/source/build_library.py', run_name='__main__')",
    );
  });
}
