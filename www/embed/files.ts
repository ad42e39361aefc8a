import type { Files } from "../sandbox/assets.js";

/**
 * Beside the built viewer. Each is spelled out, so that a site's bundler finds and copies it. Vite's
 * dev server adds imports to a script, which a sandbox cannot follow, unless it ends in ".map".
 */
export const FILES: Files = {
  wasm: new URL("./dagling.wasm", import.meta.url).href,
  // Vite would make so small a file into a data: URL, which a strict policy refuses.
  frame: new URL("./frame.js?no-inline", import.meta.url).href,
  workers: {
    javascript: new URL("./javascript-worker.js?as.map", import.meta.url).href,
    python: new URL("./python-worker.js?as.map", import.meta.url).href,
  },
  python: {
    "pyodide.mjs": new URL("./python/pyodide.mjs?as.map", import.meta.url).href,
    "pyodide.asm.mjs": new URL("./python/pyodide.asm.mjs?as.map", import.meta.url).href,
    "pyodide.asm.wasm": new URL("./python/pyodide.asm.wasm", import.meta.url).href,
    "pyodide-lock.json": new URL("./python/pyodide-lock.json", import.meta.url).href,
    "python_stdlib.zip": new URL("./python/python_stdlib.zip", import.meta.url).href,
  },
};
