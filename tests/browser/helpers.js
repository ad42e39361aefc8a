import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchBrowser, serveFolder } from "../support/browser.js";

/** Serves a folder for a file's tests. An uncaught error in any page fails its test. */
export function useSite(folder) {
  let browser;
  let server;
  const pages = [];
  const errors = [];
  beforeAll(async () => {
    [browser, server] = await Promise.all([launchBrowser(), serveFolder(folder)]);
  });
  afterEach(async () => {
    await Promise.all(pages.splice(0).map((page) => page.close()));
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), server?.close()]));
  return async (path = "", options = {}) => {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    pages.push(page);
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(server.url + path);
    return page;
  };
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const details = (page) => page.getByRole("region", { name: "Details" });
export const vertex = (page, name) =>
  page.locator("dagling-graph").getByRole("group", { name, exact: true });

export function statusShows(page, text) {
  return page.getByRole("status").filter({ hasText: text }).waitFor();
}

/** The counters on show, in the shape of a status's. */
export function shownCounters(page) {
  return details(page)
    .getByRole("region", { name: "Counters" })
    .evaluate((section) => {
      const entries = [...section.querySelectorAll("table")].map(({ caption, rows }) => [
        caption.textContent,
        Object.fromEntries(
          [...rows].map(({ cells: [name, value] }) => [
            name.textContent.replace(/ modelled$/, ""),
            Number(value.textContent),
          ]),
        ),
      ]);
      return Object.fromEntries(entries);
    });
}

/** Picks an example on the page, and runs it. */
export async function run(page, example, speed = "4") {
  await page.getByLabel("Example").selectOption({ label: example });
  await page.getByLabel("Speed").selectOption(speed);
  await button(page, "Run").click();
}

export async function downloadedRows(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download the output").click(),
  ]);
  return new Response(await download.createReadStream()).json();
}

export function plainCount(text) {
  const counts = new Map();
  for (const word of text.split(/\s+/).filter(Boolean))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

export const HOSTILE =
  '<img src=x onerror="globalThis.injected=1"></svg><script>injected=1</script>';
