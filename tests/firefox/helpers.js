// Drives a stock Firefox over WebDriver BiDi. Its accessibility locator does not enter nested shadow
// roots, so these helpers find elements by role and name in the page itself.
import puppeteer from "puppeteer-core";
import { afterAll, afterEach, beforeAll, expect, vi } from "vitest";
import { ensureFirefox } from "../../scripts/setup/firefox.js";

const TIMEOUT_MS = 60_000;

const ROLE_SELECTORS = {
  alert: "[role=alert]",
  button: "button, [role=button]",
  combobox: "select",
  group: "[role=group]",
  list: "ul, ol",
  region: "section, [role=region]",
  status: "[role=status]",
  textbox: "[role=textbox], input, textarea",
};

/** Firefox logs this for any Service Worker's response whose body is cut off, as by a reload. */
const INTERRUPTED_RESPONSE =
  /A ServiceWorker intercepted the request and encountered an unexpected/;

/**
 * Returns `openPage(url, expectedError)`. Each page has storage of its own. An error that it logs
 * fails its test, unless it matches the regular expression `expectedError`.
 */
export function useFirefox() {
  vi.setConfig({ testTimeout: 120_000 });
  let browser;
  const contexts = [];
  const pageErrors = [];
  beforeAll(async () => {
    browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: await ensureFirefox(),
      defaultViewport: { width: 1366, height: 900 },
      extraPrefsFirefox: {
        // The tests use only 127.0.0.1.
        "network.dns.disabled": true,
        // An embed then opens a run at its end, without playback.
        "ui.prefersReducedMotion": 1,
      },
    });
  });
  afterEach(async () => {
    const errors = pageErrors.splice(0);
    for (const context of contexts.splice(0)) await context.close();
    pageErrors.length = 0;
    expect(errors).toEqual([]);
  });
  afterAll(() => browser?.close());
  return async (url, expectedError) => {
    const context = await browser.createBrowserContext();
    contexts.push(context);
    const page = await context.newPage();
    page.setDefaultTimeout(TIMEOUT_MS);
    page.on("pageerror", ({ message }) => {
      if (!INTERRUPTED_RESPONSE.test(message) && !expectedError?.test(message))
        pageErrors.push(message);
    });
    await page.goto(url);
    return page;
  };
}

/** Runs in the page. `name` and `text` are sources of regular expressions. */
function queryElement(selector, name, text) {
  const getChildren = (node) => {
    const assigned = node.assignedNodes?.({ flatten: true }) ?? [];
    return assigned.length > 0 ? assigned : [...(node.shadowRoot ?? node).childNodes];
  };
  const getText = (node) =>
    node instanceof Text ? node.data : getChildren(node).map(getText).join("");
  const listDescendants = (node) => [node, ...getChildren(node).flatMap(listDescendants)];
  return listDescendants(document.body).find(
    (node) =>
      node.matches?.(selector) &&
      node.checkVisibility() &&
      !node.disabled &&
      new RegExp(name).test((node.ariaLabel ?? getText(node)).trim()) &&
      new RegExp(text).test(getText(node)),
  );
}

/**
 * Waits for a visible, enabled element with `role`. A string `name` is its whole accessible name,
 * and a string `text` is part of its content. Either may be a regular expression.
 */
export async function waitForRole(page, role, { name = /(?:)/, text = "" } = {}) {
  const patterns = [name.source ?? `^${RegExp.escape(name)}$`, text.source ?? RegExp.escape(text)];
  return page
    .waitForFunction(queryElement, { polling: 100 }, ROLE_SELECTORS[role], ...patterns)
    .catch((cause) => {
      throw new Error(`no ${role} has name ${name} and text "${text}"`, { cause });
    });
}

export async function clickButton(page, name) {
  await (await waitForRole(page, "button", { name })).click();
}

/** Replaces the editor's contents, as a paste would. */
export async function replaceCode(page, code) {
  await page.waitForSelector(">>> .cm-content");
  const editor = await waitForRole(page, "textbox", { name: "Code" });
  await editor.click();
  const modifier = process.platform === "darwin" ? "Meta" : "Control";
  await page.keyboard.down(modifier);
  await page.keyboard.press("a");
  await page.keyboard.up(modifier);
  await editor.evaluate((element, text) => {
    const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true });
    event.clipboardData.setData("text/plain", text);
    element.dispatchEvent(event);
  }, code);
}
