// Keeps drafts and preferences in this browser.
import * as v from "valibot";
import { Draft, sameDraft, sameSettings, type Work } from "./work.js";

const VERSION = 1;
const { code, settings } = Draft.entries;
const Saved = v.object({ version: v.literal(VERSION), code, settings: v.optional(settings) });
const SavedReplaced = v.object({ ...Saved.entries, by: v.picklist(["reset", "open"]) });

/** Several labs can share an origin, each under its own path. */
export const PREFIX = `dagling ${new URL(".", document.baseURI).pathname} `;

/** Nothing if it is absent, or if the browser denies this site storage. */
export function recall(name: string): string | undefined {
  try {
    return localStorage.getItem(PREFIX + name) ?? undefined;
  } catch {
    return undefined;
  }
}

/** False if storage is denied or full. */
export function remember(name: string, value: string | undefined): boolean {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, value);
    return true;
  } catch {
    return false;
  }
}

/** What Reset or Open replaced, for Undo. */
export interface ReplacedDraft {
  readonly by: "reset" | "open";
  readonly draft: Draft;
}

export interface EditorState {
  readonly draft: Draft;
  readonly replaced: ReplacedDraft | undefined;
}

const REPLACED_PREFIX = "replaced ";

/** What cannot be read is copied aside first, as the next save will take its place. */
export function loadEditorState(work: Work): EditorState & { unreadable?: string } {
  const toDraft = ({ code, settings }: v.InferOutput<typeof Saved>): Draft => ({
    code,
    settings: settings ?? work.starter.settings,
  });
  const backup = v.safeParse(
    v.pipe(v.string(), v.parseJson(), SavedReplaced),
    recall(REPLACED_PREFIX + work.id),
  );
  const replaced = backup.success
    ? { by: backup.output.by, draft: toDraft(backup.output) }
    : undefined;
  const text = recall(work.id);
  if (text === undefined) return { draft: work.starter, replaced };
  const saved = v.safeParse(v.pipe(v.string(), v.parseJson(), Saved), text);
  if (saved.success) return { draft: toDraft(saved.output), replaced };
  remember(`unreadable ${work.id}`, text);
  return { draft: work.starter, replaced, unreadable: text };
}

/**
 * Returns false if storage is denied or full. An untouched starter or settings are not stored, so
 * that a visitor gets an instructor's corrections.
 */
export function saveEditorState(work: Work, { draft, replaced }: EditorState): boolean {
  const serialize = (draft: Draft, by?: ReplacedDraft["by"]): string => {
    const settings = sameSettings(draft, work.starter) ? undefined : draft.settings;
    return JSON.stringify({ version: VERSION, code: draft.code, settings, by });
  };
  const replacedKey = REPLACED_PREFIX + work.id;
  // The backup is written first and removed last, so that a failed write never loses the only copy.
  if (replaced && !remember(replacedKey, serialize(replaced.draft, replaced.by))) return false;
  if (sameDraft(draft, work.starter)) remember(work.id, undefined);
  else if (!remember(work.id, serialize(draft))) return false;
  if (!replaced) remember(replacedKey, undefined);
  return true;
}

/** Without this, an idle tab would later save its stale copy over another tab's work. */
export function onSavedElsewhere(listener: (id: string) => void): void {
  addEventListener("storage", ({ key }) => {
    if (!key?.startsWith(PREFIX)) return;
    const name = key.slice(PREFIX.length);
    listener(name.startsWith(REPLACED_PREFIX) ? name.slice(REPLACED_PREFIX.length) : name);
  });
}
