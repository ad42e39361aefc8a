import { join } from "node:path";
import { defineConfig } from "vite";
import { recordInputs } from "./scripts/build/inputs.js";

/** The lab shares the embed's wasm, so that the site holds one. */
const output = {
  assetFileNames: ({ names }) =>
    names.includes("dagling.wasm") ? "embed/dagling.wasm" : "assets/[name]-[hash][extname]",
};

export default defineConfig({
  root: "www",
  base: "./",
  plugins: [recordInputs("lab")],
  // The page shares lit and components with the view, so it takes the view's source, not its bundle.
  resolve: {
    alias: { "dagling/view": join(import.meta.dirname, "www/view/index.ts") },
  },
  // A sandbox starts its Worker from one classic script.
  worker: { format: "iife", plugins: () => [recordInputs("lab")], rolldownOptions: { output } },
  // scripts/build/site.js empties the folder, all but Python.
  build: {
    outDir: "../dist/www",
    emptyOutDir: false,
    target: "es2022",
    rolldownOptions: { output },
  },
});
