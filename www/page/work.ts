// What the editor can hold: an example, a lesson or a shared link, and the visitor's draft of it.
import type { SessionOptions } from "dagling";
import * as v from "valibot";
import type { Language } from "../sandbox/protocol.js";
import type { LoadedLesson } from "./lessons.js";

/** Deeper settings would be refused by the engine, but first overflow the page's stack. */
function isShallow(value: unknown, levels = 128): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((part) => isShallow(part, levels - 1));
}

/** The engine checks the settings themselves, when a session is made with them. */
export const Draft = v.object({
  code: v.string(),
  settings: v.custom<SessionOptions>(
    (value) =>
      typeof value === "object" && value !== null && !Array.isArray(value) && isShallow(value),
    "the settings must be an object",
  ),
});
export type Draft = v.InferOutput<typeof Draft>;

export interface Work {
  /** Its draft is saved under this: `example:FILE`, `lesson:FOLDER` or `link:FRAGMENT`. */
  readonly id: string;
  readonly title: string;
  readonly about: string;
  readonly language: Language;
  readonly file: string;
  /** What Reset goes back to. */
  readonly starter: Draft;
  readonly columns?: readonly string[];
  readonly ignoresText?: boolean;
  readonly lesson?: LoadedLesson;
}

export function sameSettings(a: Draft, b: Draft): boolean {
  return JSON.stringify(a.settings) === JSON.stringify(b.settings);
}

export function sameDraft(a: Draft, b: Draft): boolean {
  return a.code === b.code && sameSettings(a, b);
}
