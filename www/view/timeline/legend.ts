import { html, type TemplateResult } from "lit";
import type { Span } from "../ledger.js";
import type { Rows } from "./lanes.js";

const SWATCH = "M1,2h14v9H1z";

type Key = [text: string, classes: string, path: string, applies: boolean];

/** Names only the marks that this run has. */
export function legendKeys({ lanes, outages }: Rows): Key[] {
  const some = (test: (span: Span) => unknown): boolean =>
    lanes.some(({ spans }) => spans.some(test));
  const keys: Key[] = [
    ["launch", "span launch", SWATCH, true],
    ["running", "span running", SWATCH, true],
    ["done", "span done", SWATCH, true],
    ["failed", "mark cross", "M5,3l6,6m0,-6l-6,6", some(({ state }) => state === "FAILED")],
    ["killed", "span killed", SWATCH, some(({ state }) => state === "KILLED")],
    [
      "ran again",
      "mark retry",
      "M4,6a4,4 0 1 0 8,0a4,4 0 1 0 -8,0",
      some(({ reason }) => reason && reason.kind !== "speculation"),
    ],
    [
      "speculative copy",
      "mark copy",
      "M8,1l5,5l-5,5l-5,-5z",
      some(({ reason }) => reason?.kind === "speculation"),
    ],
    [
      "container killed",
      "mark lost",
      "M8,1v11m-4,0h8m0,-11h-8",
      lanes.some(({ lives }) => lives.some(({ killed }) => killed)),
    ],
    ["master down", "span outage", SWATCH, outages.length > 0],
    ["critical path", "critical", "M0,3h8v7h8", true],
  ];
  return keys.filter((key) => key[3]);
}

export function legendFor(rows: Rows): TemplateResult[] {
  return legendKeys(rows).map(
    ([text, classes, path]) =>
      html`<span><svg width="16" height="13" aria-hidden="true"><path class=${classes} d=${path} /></svg>${text}</span>`,
  );
}
