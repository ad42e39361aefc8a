import { button, downloadedRows, statusShows, useSite } from "./helpers.js";

/** Opens the lab without its Service Worker, which would answer in place of a test's routes. */
export function useLab() {
  const site = useSite("dist/www");
  return (path = "", options = {}) => site(path, { serviceWorkers: "block", ...options });
}

export const editor = (page) => page.locator(".cm-content[aria-label=Code]");
export const code = async (page) => {
  await editor(page).waitFor();
  return (await editor(page).locator(".cm-line").allTextContents()).join("\n");
};
export const output = (page) => page.getByRole("region", { name: "Output", exact: true });
export const outputShows = (page, text) => output(page).getByText(text).waitFor();
export const alertText = (page) => page.getByRole("alert").textContent();
export const stored = (page) => page.evaluate(() => ({ ...localStorage }));

export async function pick(page, picker, option, file) {
  await page.getByLabel(picker, { exact: true }).selectOption(option);
  await page.getByRole("heading", { name: file }).waitFor();
}

export async function write(page, text) {
  await page.locator("dagling-source h2", { hasText: "." }).waitFor();
  await editor(page).click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(text);
}

/** Presses Run, and skips the playback. */
export async function runToEnd(page) {
  await button(page, "Run").click();
  await settled(page);
}

export async function settled(page) {
  await button(page, "Stop").and(page.locator(":disabled")).waitFor();
  await seek(page, Number.MAX_VALUE);
}

export const seek = (page, ms) =>
  page.locator("dagling-view.current").evaluate((view, ms) => view.seek(ms), ms);

export async function arrived(page) {
  await statusShows(page, "SUCCEEDED");
  await editor(page).waitFor();
  return page;
}

export async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  const text = await new Response(await download.createReadStream()).text();
  return { name: download.suggestedFilename(), text };
}

/** Chooses input files, given as contents by name, and waits until the page lists them. */
export async function addInputs(page, contentsByName) {
  const files = Object.entries(contentsByName).map(([name, contents]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(contents),
  }));
  await page.getByLabel("Text file").setInputFiles(files);
  for (const { name } of files) await button(page, `Remove ${name}`).waitFor();
}

/** Returns the names in the list of input files, newest first. */
export const getInputNames = (page) =>
  page.getByRole("list", { name: "Input files" }).locator(".mono").allTextContents();

/** Opens `page`'s address in a second tab, which shares its storage. */
export async function openSecondTab(page) {
  const [tab] = await Promise.all([
    page.waitForEvent("popup"),
    page.evaluate(() => void window.open(location.href)),
  ]);
  await editor(tab).waitFor();
  return tab;
}

/** Returns `[name, A, B]` for each row of the comparison. */
export const getDifferences = (page) =>
  page
    .getByRole("region", { name: "What differs" })
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map(({ cells }) => [...cells].map((cell) => cell.textContent)));

/** Writes `code`, runs it, and returns the downloaded rows of its result. */
export async function runForRows(page, code) {
  await write(page, code);
  await runToEnd(page);
  return downloadedRows(page);
}

/** Writes to localStorage until nothing more fits. */
export const fillLocalStorage = (page) =>
  page.evaluate(() => {
    for (let size = 2 ** 23, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(key, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });

/** Presses a button that asks for a file, and gives it one. */
export async function choose(page, name, file, text) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    button(page, name).click(),
  ]);
  await chooser.setFiles({ name: file, mimeType: "text/plain", buffer: Buffer.from(text) });
}

export async function setOption(page, label, value) {
  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByRole("dialog").getByLabel(label).fill(value);
  await button(page, "Apply").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** A job of one task. */
export const jobWith = (processor) => `export default async (session) => {
  const client = session.submitDAG({ vertices: [{ name: "Only", parallelism: 1,
    processor: ${processor} }] });
  console.log((await client.waitForCompletion()).state);
};`;
