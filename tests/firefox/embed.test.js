import { onTestFinished, test } from "vitest";
import {
  block,
  JAVASCRIPT,
  JAVASCRIPT_SAYS,
  JSON_DAG,
  JSON_SAYS,
  MODULE,
  PYTHON,
  PYTHON_SAYS,
  serveDocs,
} from "../browser/embed-helpers.js";
import { clickButton, replaceCode, useFirefox, waitForRole } from "./helpers.js";

const openPage = useFirefox();

async function openDocs(body, { files, headers, expectedError } = {}) {
  const html = `<!doctype html><html lang="en"><title>Docs</title>${MODULE}<main>${body}</main>`;
  const site = await serveDocs({ files: { "guide/": html, ...files }, headers });
  onTestFinished(site.close);
  return openPage(`${site.origin}/docs/v1/guide/`, expectedError);
}

const waitForOutput = (page, text) => waitForRole(page, "group", { name: "Output", text });

test("a JavaScript block runs, is edited, reports an error's line, and is stopped", async () => {
  const page = await openDocs(`<div class="highlight">${block(JAVASCRIPT)}</div>`);
  await (await waitForRole(page, "button", { name: "Run" })).click({ count: 2 });
  await waitForOutput(page, JAVASCRIPT_SAYS);
  await waitForRole(page, "status", { text: "SUCCEEDED" });
  // Stack traces, which give each operator its line, have a different format in Firefox.
  await waitForRole(page, "group", { name: "Stage 1", text: /reduceByKey\s*:4/ });

  await clickButton(page, "Edit");
  await replaceCode(page, JAVASCRIPT.replace("[n % 2, n]", "\n    n.missing.field"));
  await clickButton(page, "Run");
  await waitForRole(page, "alert", { text: "TypeError" });
  await waitForRole(page, "button", { name: "Go to line 3" });

  await replaceCode(page, 'export default () => { console.log("looping"); for (;;); };');
  await clickButton(page, "Run");
  await waitForOutput(page, "looping");
  await clickButton(page, "Stop");
  await clickButton(page, "Reset");
  await clickButton(page, "Run");
  await waitForOutput(page, JAVASCRIPT_SAYS);
});

test("a Python block runs in the sandbox", async () => {
  const page = await openDocs(
    block(`${PYTHON}\nimport js\nprint("origin", js.origin)`, "autoplay"),
  );
  await waitForOutput(page, PYTHON_SAYS);
  await waitForOutput(page, "origin null");
});

test.each([
  ["JSON", block(JSON_DAG, "autoplay"), JSON_SAYS],
  ["Python", block(PYTHON, "autoplay"), PYTHON_SAYS],
  ["a JavaScript file", '<dagling-run src="job.js" autoplay></dagling-run>', JAVASCRIPT_SAYS],
])("%s runs under a content security policy without blob:", async (_, body, expectedOutput) => {
  const page = await openDocs(body, {
    files: { "guide/job.js": JAVASCRIPT },
    headers: {
      "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'",
    },
    expectedError: /^Content-Security-Policy: .* blocked a worker script .* at blob:/,
  });
  await waitForOutput(page, expectedOutput);
});
