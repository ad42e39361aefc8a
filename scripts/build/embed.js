// Builds the embed's scripts into dist/www/embed, which a docs site copies whole.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { FRAME_SCRIPT } from "../../www/sandbox/frame-script.js";
import { fromRoot, root, ScriptError } from "../lib/run.js";
import { saveInputs } from "./inputs.js";

const FOLDER = fromRoot("dist/www/embed");

/** @type {import("esbuild").BuildOptions[]} */
const BUILDS = [
  { entryPoints: { embed: "www/embed/index.ts" }, format: "esm", external: ["./viewer.js"] },
  { entryPoints: { viewer: "www/embed/viewer.ts" }, format: "esm", splitting: true },
  {
    entryPoints: {
      "embed.classic": "www/embed/classic.ts",
      "javascript-worker": "www/sandbox/javascript-worker.ts",
      "python-worker": "www/sandbox/python-worker.ts",
    },
    format: "iife",
    // By this, the SDK leaves its own frames out of a job's errors.
    define: { "import.meta.url": "self.location.href" },
  },
];

/** The wasm and Python are there already, as the lab shares them. */
export async function buildEmbed() {
  writeFileSync(join(FOLDER, "frame.js"), FRAME_SCRIPT);
  await Promise.all(BUILDS.map(bundle));
}

/** @param {import("esbuild").BuildOptions} options */
async function bundle(options) {
  const { metafile } = await build({
    absWorkingDir: root,
    outdir: FOLDER,
    bundle: true,
    minify: true,
    target: "es2022",
    // From source, so that the viewer holds only that part of the SDK which reads a history.
    alias: {
      dagling: "./js/index.ts",
      "dagling/python": "./js/python/index.ts",
      "dagling/testing": "./js/testing/index.ts",
      "dagling/view": "./www/view/index.ts",
    },
    // The `paths` in tsconfig.json are for the type checker: they would override `#platform`.
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    ...options,
    metafile: true,
  }).catch((error) => {
    throw error.errors ? new ScriptError("cannot bundle the embed") : error; // esbuild said why.
  });
  saveInputs(`embed ${Object.keys(options.entryPoints ?? {})}`, Object.keys(metafile.inputs));
}
