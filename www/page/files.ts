// Where the lab keeps what its sandboxes need.
import wasmUrl from "dagling/dagling.wasm?url";
import type { Files } from "../sandbox/assets.js";
import javascriptWorkerUrl from "../sandbox/javascript-worker.ts?worker&url";
import pythonWorkerUrl from "../sandbox/python-worker.ts?worker&url";
import { fetchBuildFile } from "./build.js";

const PYTHON_FILES = Object.fromEntries(
  [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
  ].map((name) => [name, `embed/python/${name}`]),
);

export const PYTHON_URLS = [pythonWorkerUrl, ...Object.values(PYTHON_FILES)];

export const FILES: Files = {
  wasm: wasmUrl,
  workers: { javascript: javascriptWorkerUrl, python: pythonWorkerUrl },
  python: PYTHON_FILES,
  fetchFile: fetchBuildFile,
};
