import { expect, test } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";
import { project } from "../support/cli.js";
import { hostileDag, LOOP_JOB, SHOWN_NAMES } from "../support/drawn-jobs.js";
import { openPage } from "../support/recipes.js";

test("Mermaid draws what dagling render writes, with every name as the text that it is", async () => {
  const { dagling } = project({ "dag.json": hostileDag, "loop.mjs": LOOP_JOB });
  const { page, problems } = await openPage("about:blank");
  await page.addScriptTag({
    path: fromRoot("tests/sites/node_modules/mermaid/dist/mermaid.min.js"),
  });
  // Mermaid drops the space at which it wraps a line.
  const squeeze = (text) => text.replace(/\s/g, "");
  async function drawn(file, selector) {
    const { stdout } = await dagling("render", file, "--format", "mermaid");
    await page.evaluate(async (text) => {
      document.body.innerHTML = (await window.mermaid.render(`graph${text.length}`, text)).svg;
    }, stdout);
    return (await page.locator(selector).allTextContents()).map(squeeze);
  }
  expect(await drawn("dag.json", ".node")).toEqual(
    SHOWN_NAMES.map((name) => squeeze(`${name}1 task`)),
  );
  expect(await drawn("loop.mjs", ".cluster")).toEqual(["round5of5"]);
  expect(problems).toEqual([]);
});
