import { expect } from "vitest";
import { damagedRun } from "../fuzz/runs.js";
import { fuzz } from "../fuzz/support.js";
import { useSite } from "./helpers.js";

const open = useSite(".");
let page;

/** In the page: looks at a run at several moments, and presses buttons. Gives what went wrong. */
async function explore({ json, choices }) {
  const history = await loadHistory(json).catch((error) => {
    if (error.code !== "BAD_INPUT") throw error;
  });
  if (!history) return "refused";
  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [
      each,
      ...(each.shadowRoot ? within(each.shadowRoot) : []),
    ]);
  const problems = [];
  const noteError = (event) => problems.push(String((event.error ?? event.reason)?.stack));
  globalThis.onerror = (...[, , , , error]) => noteError({ error });
  globalThis.onunhandledrejection = noteError;
  view.history = history;
  for (const [ms, button] of choices) {
    view.seek(ms);
    await new Promise(requestAnimationFrame);
    const buttons = within(view.shadowRoot).filter((each) => each.matches("button"));
    buttons[button % buttons.length].click();
    await new Promise(requestAnimationFrame);
    const alert = view.shadowRoot.querySelector(".problem");
    if (alert) problems.push(alert.textContent);
  }
  view.history = undefined;
  history.close();
  return problems[0] ?? "shown";
}

fuzz(
  "the view shows any damaged run that loads, at any moment and with anything selected",
  { seeds: 100, outcomes: ["refused", "shown"] },
  async (random) => {
    page ??= await open("tests/browser/own-page.html");
    await page.waitForFunction(() => globalThis.view);
    const json = JSON.stringify(damagedRun(random));
    const moments = [1e15, random.below(3000), random.below(1500), 1e15];
    const choices = moments.map((ms) => [ms, random.below(1000)]);
    const outcome = await page.evaluate(explore, { json, choices });
    expect(outcome).toMatch(/^(refused|shown)$/);
    return outcome;
  },
);
