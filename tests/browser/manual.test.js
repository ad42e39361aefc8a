import { expect, onTestFinished, test } from "vitest";
import { buildManual } from "../../scripts/build/manual.js";
import { fromRoot } from "../../scripts/lib/run.js";
import { serveFolder } from "../support/browser.js";
import { project } from "../support/cli.js";
import { openPage, runBlock } from "../support/recipes.js";

test("the manual builds with no broken link, and its live blocks show what it says", async () => {
  const site = await buildManual();
  const checked = async (folder) => {
    const { stdout } = await project().dagling("check", folder);
    return stdout.trimEnd().split("\n").at(-1);
  };
  // What MkDocs made of the blocks is what they were.
  expect(await checked(site)).toBe(await checked(fromRoot("docs")));
  const server = await serveFolder(site);
  onTestFinished(server.close);
  const { page, problems } = await openPage(server.url);
  const embed = page.locator("dagling-run");
  async function visit(title) {
    await page.getByRole("article").getByRole("link", { name: title, exact: true }).click();
    await embed.scrollIntoViewIfNeeded();
  }

  await visit("RDDs");
  await runBlock(embed, "7 keys");
  await embed.getByRole("group", { name: "Stage 0" }).getByText("skipped").waitFor();

  await page.goto(server.url);
  await visit("Faults");
  await runBlock(embed, "2666");
  const again = embed
    .getByRole("group", { name: "Stage 0" })
    .getByRole("button", { name: "several attempts" });
  await expect.poll(() => again.count()).toBe(1);
  expect(problems).toEqual([]);
}, 600_000);
