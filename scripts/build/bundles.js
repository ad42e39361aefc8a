// Bundles the package's entry points. Each is one file, because every further file that Node or a
// browser must fetch delays the first result.
import { join } from "node:path";
import { build } from "esbuild";
import { root, ScriptError } from "../lib/run.js";
import { saveInputs } from "./inputs.js";

/**
 * @typedef {object} Entry
 * @property {string} source
 * @property {string} file the bundle's name
 * @property {"node" | "browser" | "neutral"} platform
 * @property {string} [sdk] how the bundle imports the SDK; absent if it is the SDK
 * @property {boolean} [keepsComments] whether it has comments that bundlers must see
 */

/**
 * Users reach an entry through `exports` or `bin` in package.json.
 * @type {Entry[]}
 */
export const ENTRIES = [
  { source: "js/index.ts", file: "node.js", platform: "node" },
  { source: "js/index.ts", file: "browser.js", platform: "browser" },
  { source: "js/testing/index.ts", file: "testing.js", platform: "neutral", sdk: "dagling" },
  { source: "js/lessons/index.ts", file: "lessons.js", platform: "neutral", sdk: "dagling" },
  { source: "www/view/index.ts", file: "view.js", platform: "browser", sdk: "./browser.js" },
  // For pages that are rendered on a server: lit's build for Node needs no DOM.
  { source: "www/view/index.ts", file: "view.node.js", platform: "node", sdk: "./node.js" },
  {
    source: "js/python/index.ts",
    file: "python.js",
    platform: "browser",
    sdk: "./browser.js",
    keepsComments: true,
  },
  { source: "js/python/index.ts", file: "python.node.js", platform: "node", sdk: "./node.js" },
  { source: "js/cli/render/index.ts", file: "cli-render.js", platform: "node", sdk: "./node.js" },
  { source: "js/cli/check/index.ts", file: "cli-check.js", platform: "node", sdk: "./node.js" },
  { source: "js/cli/check/thread.ts", file: "check-thread.js", platform: "node", sdk: "./node.js" },
  { source: "js/cli/grade/child.ts", file: "grade-child.js", platform: "node", sdk: "./node.js" },
  { source: "js/cli/main.ts", file: "cli.js", platform: "node", sdk: "./node.js" },
];

/**
 * @param {Entry} entry
 * @param {{ outDir: string, glueDir: string }} folders
 */
export async function bundle({ source, file, platform, sdk, keepsComments }, { outDir, glueDir }) {
  // Browsers download the code; elsewhere, readable stack traces are worth more than bytes.
  const minify = platform === "browser" && !keepsComments;
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [source],
    outfile: join(outDir, file),
    bundle: true,
    format: "esm",
    // Browsers in a classroom may be old, and Node is not.
    target: platform === "node" ? "node26" : "es2022",
    platform,
    minify,
    // This inlines constants, which V8 would otherwise load in every hot loop.
    minifySyntax: true,
    sourcemap: minify,
    metafile: true,
    // The `paths` in tsconfig.json are for the type checker: they would override `#platform`.
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
    plugins: [sdk ? importSdkFrom(sdk) : useGlueIn(glueDir)],
  }).catch((error) => {
    throw error.errors ? new ScriptError(`cannot bundle ${source}`) : error; // esbuild said why.
  });
  saveInputs(`${source} ${file}`, Object.keys(metafile.inputs));
}

const GLUE = /\/generated\/glue\.js$/;

/** @type {(glueDir: string) => import("esbuild").Plugin} */
const useGlueIn = (glueDir) => ({
  name: "glue",
  setup(bundler) {
    bundler.onResolve({ filter: GLUE }, () => ({ path: join(glueDir, "glue.js") }));
  },
});

/**
 * A second copy of the SDK would load a second engine, and have error classes of its own.
 * @type {(path: string) => import("esbuild").Plugin}
 */
const importSdkFrom = (path) => ({
  name: "one-sdk",
  setup(bundler) {
    bundler.onResolve({ filter: /^dagling$/ }, () => ({ path, external: true }));
    bundler.onResolve({ filter: /^dagling\/(lessons|testing)$/ }, () => ({ external: true }));
    // By its path, as a submission's process may not read package.json.
    bundler.onResolve({ filter: /^dagling\/python$/ }, () => ({
      path: "./python.node.js",
      external: true,
    }));
    // The command would start more slowly if it had to parse the parts that these two need.
    bundler.onResolve({ filter: /^\.\.\/(render|check)\/index\.js$/ }, ({ path }) => ({
      path: `./cli-${path.split("/")[1]}.js`,
      external: true,
    }));
    bundler.onResolve({ filter: GLUE }, () => ({
      errors: [{ text: 'This would bundle a second copy of the SDK; import from "dagling"' }],
    }));
  },
});
