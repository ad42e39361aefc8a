// The SDK's browser bundle, loaded in Node. It has no AsyncLocalStorage.
import { readFileSync } from "node:fs";
import { createSession, useWasm } from "../../dist/browser.js";

useWasm(readFileSync(new URL("../../dist/dagling.wasm", import.meta.url)));

export const createBrowserSession = createSession;
