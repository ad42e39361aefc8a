import { once } from "node:events";
import { get } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { launchBrowser } from "../support/browser.js";
import { project, WORD_COUNTS, wordCount } from "../support/cli.js";

const ADDRESS = /Viewer: (http:\/\/127\.0\.0\.1:(\d+)\/)/;

test("--ui shows a run, and then the same run from its file, until Ctrl-C", async () => {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { start } = project({ "dag.json": wordCount() });
  for (const [stdout, ...command] of [
    [WORD_COUNTS, "run", "dag.json", "--history", "run.json"],
    ["SUCCEEDED", "info", "run.json"],
  ]) {
    const { child, says, done } = start(...command, "--ui");
    const [, url] = await says(ADDRESS);
    const page = await browser.newPage();
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error));
    page.on("response", (response) => response.ok() || trouble.push(response.url()));
    await page.goto(url);
    await page
      .getByRole("status")
      .filter({ hasText: /dag_\w+_1\s*SUCCEEDED/i })
      .waitFor();
    expect(await page.title()).toBe(`${command[1]} - dagling`);
    expect(trouble).toEqual([]);
    child.kill("SIGINT");
    expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining(stdout) });
  }
});

test("the viewer serves its own files alone, to its own host name, on a free port", async () => {
  const { start, dagling } = project({ "dag.json": wordCount() });
  const [, url, port] = await start("run", "dag.json", "--ui").says(ADDRESS);
  const status = async (path, headers) =>
    (await once(get(url + path, { headers }), "response"))[0].resume().statusCode;
  expect(await status("run.json")).toBe(200);
  expect(await status("dag.json")).toBe(404);
  expect(await status("run.json", { host: "elsewhere.test" })).toBe(403);
  expect(await dagling("run", "dag.json", "--port", port)).toMatchObject({
    code: 2,
    stderr: `error: cannot serve the viewer on port ${port}: address already in use\n`,
  });
});
