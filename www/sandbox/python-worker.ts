import type { Files } from "dagling";
import { loadPython, type Python } from "dagling/python";
import type { loadPyodide, PyodideAPI } from "pyodide";
import { type Job, moduleUrl, RunFailure } from "./job.js";
import type { JobRequest, Setup } from "./protocol.js";
import { PythonInputs } from "./python-inputs.js";
import { serve } from "./serve.js";

const FOLDER = "handed:/";

async function startPython({ assets, ownOrigin }: Setup): Promise<Python> {
  // Pyodide would wait for ever on a damaged one.
  if (!WebAssembly.validate(assets["pyodide.asm.wasm"]))
    throw new Error("Python's download is damaged. Try again");
  Object.assign(globalThis, {
    // Pyodide refuses a Worker that has this, and needs only `import()`, which works here too.
    importScripts: undefined,
    // It can be given its files only through `fetch`.
    async fetch(url: string | URL): Promise<Response> {
      const bytes = assets[String(url).replace(FOLDER, "")];
      if (!bytes) throw new TypeError("a job has no network");
      return new Response(bytes, { headers: { "content-type": "application/wasm" } });
    },
  });
  const load = (name: string) =>
    import(/* @vite-ignore */ ownOrigin?.urls[name] ?? moduleUrl(assets[name]));
  const [loader, runtime] = await Promise.all([load("pyodide.mjs"), load("pyodide.asm.mjs")]);
  const pyodide = await (loader.loadPyodide as typeof loadPyodide)({
    indexURL: FOLDER,
    createPyodideModule: runtime.default,
    env: { PYTHONHASHSEED: "0" },
  });
  return loadPython({ pyodide });
}

async function loadScript(python: Python, request: JobRequest): Promise<Job> {
  const { code, file, randomSeed } = request;
  const inputs = await PythonInputs.install(python, request);
  const home = python.files.absolute(".");
  const given = new Set([...python.files.list(home), "__pycache__"]);
  return async (session, print) => {
    const writeTo = (stream: "stdout" | "stderr") => {
      const decoder = new TextDecoder();
      return (bytes: Uint8Array): void => print(decoder.decode(bytes, { stream: true }), stream);
    };
    if (randomSeed !== undefined)
      (python.pyodide as PyodideAPI).pyimport("random").seed(randomSeed);
    const { exitCode, error, saved } = python.run(session, code, {
      name: file,
      stdout: writeTo("stdout"),
      stderr: writeTo("stderr"),
    });
    // Into the session's files, which a sweep compares, and out of the way of its next run.
    const written = python.files.list(home).filter((name) => !given.has(name));
    const modifiedInputs = inputs.listModified();
    const savedElsewhere = saved.filter((path) => !path.startsWith(`${home}/`));
    for (const path of [...written, ...modifiedInputs, ...savedElsewhere]) {
      copy(python.files, path, session.files);
      python.files.remove(path);
    }
    for (const name of modifiedInputs) inputs.restore(name);
    if (exitCode !== 0)
      throw new RunFailure(error?.trimEnd() ?? `The script exited with code ${exitCode}.`);
  };
}

function copy(from: Files, path: string, to: Files): void {
  const entry = from.stat(from.absolute(path));
  if (entry?.isDirectory)
    for (const name of from.list(from.absolute(path))) copy(from, `${path}/${name}`, to);
  else if (entry) to.write(to.absolute(path), from.read(from.absolute(path), 0, entry.size));
}

serve(async (setup) => {
  const python = await startPython(setup);
  return (request) => loadScript(python, request);
});
