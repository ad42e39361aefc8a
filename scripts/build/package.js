// The order of the build: wasm, bundles, Python, declarations, page, notices.
import { cpSync, rmSync } from "node:fs";
import { fromRoot, runPackage } from "../lib/run.js";
import { unlessFresh } from "../lib/unless-fresh.js";
import { bundle, ENTRIES } from "./bundles.js";
import { writeNotices } from "./notices.js";
import { buildPython } from "./python.js";
import { buildSite } from "./site.js";
import { buildWasm } from "./wasm.js";

/**
 * Builds dist/. A `fast` build is for development: its wasm is large and slow, and it leaves out
 * the declarations and the licence notices.
 * @param {{ fast?: boolean }} [options]
 */
export async function buildPackage({ fast = false } = {}) {
  const folders = { outDir: fromRoot("dist"), glueDir: fromRoot("js/generated") };
  await buildWasm({ profile: fast ? "fast" : "wasm", ...folders });
  await Promise.all(ENTRIES.map((entry) => bundle(entry, folders)));
  await buildPython();
  if (!fast) await emitDeclarations();
  await buildSite();
  if (!fast) await writeNotices();
}

/**
 * Builds the SDK over a wasm with the `test-trap` feature, away from the package.
 * @returns {Promise<string>} the folder that holds node.js, browser.js and dagling.wasm
 */
export async function buildTrapSdk() {
  const folder = fromRoot("target/test-trap");
  const folders = { outDir: folder, glueDir: folder };
  await buildWasm({ profile: "dev", features: ["test-trap"], ...folders });
  const source = "tests/support/trap-sdk.js";
  const entries = ENTRIES.filter(({ sdk }) => !sdk);
  await Promise.all(entries.map((entry) => bundle({ ...entry, source }, folders)));
  return folder;
}

function emitDeclarations() {
  const paths = ["js", "www", "tsconfig.json", "tsconfig.build.json", "dist/types"];
  return unlessFresh("declarations", paths, async () => {
    rmSync(fromRoot("dist/types"), { recursive: true, force: true });
    await runPackage("tsc", ["--project", "tsconfig.build.json"]);
    // tsc does not copy the declaration files among its inputs.
    cpSync(fromRoot("js/generated/glue.d.ts"), fromRoot("dist/types/js/generated/glue.d.ts"));
  });
}
