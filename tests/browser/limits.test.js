// The limits that docs/lab.md states.
import { readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { gzipBomb } from "../limits/links.js";
import { project } from "../support/cli.js";
import { button } from "./helpers.js";
import {
  alertText,
  arrived,
  output,
  outputShows,
  runToEnd,
  saved,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();

/** A file that starts with `text`, and takes no room on disk. */
function sparseFile(name, text, bytes) {
  const path = project({ [name]: text }).path(name);
  truncateSync(path, bytes);
  return path;
}

/** The most memory that any page's process has had, in MB. */
async function peakMegabytes(page) {
  const session = await page.context().browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const peakOf = ({ id }) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1];
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(peakOf)) / 1024;
}

test.runIf(process.platform === "linux")("a gzip bomb is refused before it unpacks", async () => {
  const page = await open(`#share=${gzipBomb()}`);
  expect(await alertText(page)).toContain("too large");
  expect(await peakMegabytes(page)).toBeLessThan(512);
});

test("inputs over 100 MB in all, and a run file over 200 MB, are refused unread", async () => {
  const page = await arrived(await open());
  const halves = [sparseFile("a.txt", "a", 50e6), sparseFile("b.txt", "b", 50e6 + 1)];
  await page.getByLabel("Text file").setInputFiles(halves);
  expect(await alertText(page)).toContain("limit of 100 MB");

  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    button(page, "Open history").click(),
  ]);
  await chooser.setFiles(sparseFile("run.json", '{"format":"dagling-run"', 200e6 + 1));
  await page.getByRole("alert").getByText("limit of 200 MB").waitFor();
});

test("printed text is kept up to 2,000,000 characters", async () => {
  const page = await arrived(await open());
  const line = '"#".repeat(99_999)';
  await write(page, `export default () => { for (let n = 0; n < 21; n++) console.log(${line}); }`);
  await runToEnd(page);
  await outputShows(page, "The rest is not kept");
  const { text } = await saved(page, "Download the output");
  expect(text.indexOf("\n(The rest is not kept.)")).toBe(2_000_000);
});

test("100 rows of 20 cells and 500 lines are on show, and the download has the rest", async () => {
  const page = await arrived(await open());
  const job =
    'console.log("line\\n".repeat(500) + "last"); return Array(101).fill(Array(21).fill("x"))';
  await write(page, `export default () => { ${job}; }`);
  await runToEnd(page);
  await outputShows(page, "1 line not shown here");
  await outputShows(page, "The first 100 of 101");
  await output(page).locator('table[aria-busy="false"]').waitFor();
  expect(await output(page).locator("td", { hasText: "x" }).count()).toBe(2000);
  const { text } = await saved(page, "Download the output");
  expect(JSON.parse(text).flat()).toHaveLength(101 * 21);
});
