import { readFileSync } from "node:fs";
import { onTestFinished, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { serveFolder } from "../support/browser.js";
import { project } from "../support/cli.js";
import { clickButton, replaceCode, useFirefox, waitForRole } from "./helpers.js";

const openPage = useFirefox();

async function openLab({ fragment = "", expectedError } = {}) {
  const server = await serveFolder("dist/www");
  const closeServer = () => (server.closing ??= server.close());
  onTestFinished(closeServer);
  return { page: await openPage(server.url + fragment, expectedError), closeServer };
}

const waitForOutput = (page, text) => waitForRole(page, "region", { name: "Output", text });
const waitForSuccess = (page) => waitForRole(page, "status", { text: "SUCCEEDED" });
const seek = (page, ms) => page.$eval(">>> dagling-view", (view, ms) => view.seek(ms), ms);

test("the first example runs, survives an injected fault, and is compared", async () => {
  const { page } = await openLab();
  await waitForSuccess(page);
  await waitForOutput(page, /the\s*4747/);
  await seek(page, 700);
  await clickButton(page, "Task 0: running");
  await clickButton(page, /Fail this task/);
  await waitForRole(page, "button", { name: /several attempts/ });
  await waitForOutput(page, /the\s*4747/);
  await clickButton(page, "Compare");
  await page.waitForSelector("::-p-text(NUM_FAILED_TASKS)");
});

test("edited code and a chosen file survive a reload, and the lab then works offline", async () => {
  const { page, closeServer } = await openLab({
    // Lessons and Python are cached in the background, and the test does not wait for them.
    expectedError: /^Failed to load .*(lessons\/|python|pyodide).*NetworkError/,
  });
  await waitForSuccess(page);
  await replaceCode(page, 'export default (_, text) => console.log("input:", text.toUpperCase());');
  const fileInput = await page.$(">>> input[type=file]");
  await fileInput.uploadFile(project({ "words.txt": "to be" }).path("words.txt"));
  await page.waitForSelector("::-p-text(words.txt)");
  await clickButton(page, "Run");
  await waitForOutput(page, "input: TO BE");

  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await closeServer();
  await page.reload();
  await waitForRole(page, "textbox", { name: "Code", text: "toUpperCase" });
  await page.waitForSelector("::-p-text(words.txt)");
  await clickButton(page, "Run");
  await waitForOutput(page, "input: TO BE");
});

test("a Python lesson's solution passes its checks", async () => {
  const { page } = await openLab({ fragment: "#lesson=reduce-and-group" });
  await waitForRole(page, "textbox", { name: "Code", text: "pyspark" });
  await replaceCode(page, readFileSync(fromRoot("answers/reduce-and-group/solution.py"), "utf8"));
  await clickButton(page, "Run");
  await page.waitForSelector("::-p-text(Every check passes)");
});

test("a shared link opens the code, and a sweep finds its bug", async () => {
  const { page } = await openLab();
  await waitForSuccess(page);
  await replaceCode(page, readFileSync(fromRoot("examples/mean-of-means.mjs"), "utf8"));
  await clickButton(page, "Share");
  const linkField = await waitForRole(page, "textbox", { name: "Link" });
  const sharedPage = await openPage(await linkField.evaluate(({ value }) => value));
  await waitForRole(sharedPage, "textbox", { name: "Code", text: "reduce" });
  await clickButton(sharedPage, "Sweep");
  await waitForRole(sharedPage, "button", { name: "Show both" });
});

test("lines printed before a hang outlast Stop, and the lab says when it is ready offline", async () => {
  const { page } = await openLab();
  await page.waitForSelector("::-p-text(Ready offline)");
  const printLines = 'for (let n = 1; n <= 900; n++) console.log("line", n);';
  await replaceCode(page, `export default () => { ${printLines} for (;;); };`);
  await clickButton(page, "Run");
  await waitForOutput(page, "line 1");
  await clickButton(page, "Stop");
  await waitForOutput(page, /line 900\s*You stopped the job/);
});
