import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildTrapSdk } from "../../scripts/build/package.js";

/**
 * The SDK over a wasm with the `test-trap` feature, which also exports `loadTrap()`. It may have to
 * compile first, so await it at the top of the test file, where no timeout applies.
 */
export async function importTrapSdk() {
  return import(pathToFileURL(join(await buildTrapSdk(), "node.js")).href);
}
