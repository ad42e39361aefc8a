// A real Chromium and a loopback server, for the tests in tests/browser/.
import { chromium } from "playwright-core";
import { fromRoot } from "../../scripts/lib/run.js";
import { serve } from "../../scripts/lib/serve.js";
import { ensureChromium } from "../../scripts/setup/chromium.js";

/** Starts headless Chromium. The caller closes it. */
export async function launchBrowser() {
  return chromium.launch({ executablePath: await ensureChromium(), args: ["--disable-quic"] });
}

/**
 * Serves a folder, absolute or from the project's root, such as "dist/www". `options.headers` are
 * added to every response. Resolves to `{ url, close }`.
 */
export function serveFolder(folder, options) {
  return serve(fromRoot(folder), options);
}
