// The little HTML that other kinds of page are turned into.

import { readBlock } from "../../marks.js";

/** Stands where a page may have an example that cannot be read from its source. */
export const UNREAD = "dagling-unread";

/** It starts a line, or follows a generator's own syntax. */
const COMMENT = /(?:^|[`>{|"'])[ \t]*((?:#|\/\/)[ \t]*dagling.*)/gm;

function isMarker(comment: string): boolean {
  try {
    return readBlock(comment) !== undefined;
  } catch {
    // It is one, with a mistake in its options.
    return true;
  }
}

/** Where the first marker is, or -1. */
export const markerAt = (text: string): number =>
  [...text.matchAll(COMMENT)].find(([, comment]) => isMarker(comment))?.index ?? -1;

const escapeHtml = (text: string): string =>
  text.replace(/[&<"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** Keeps the line ends alone. */
export const blankOut = (text: string): string => text.replace(/[^\n]/g, "");

export function pre(code: string, language?: string, classes: string[] = []): string {
  const names = language ? [`language-${language}`, ...classes] : classes;
  return `<pre class="${escapeHtml(names.join(" "))}">${escapeHtml(code)}</pre>`;
}

const GIVES_CLASS =
  /\{:? *(?:[.#][\w-]+ +)*\.dagling[ }]|(?:class|container):: (?:.* )?dagling(?: |$)/;

/** For a line that is in no code block and no tag. Empty, unless it may still be an example. */
export function unread(line: string): string {
  const because = (reason: string): string => `<${UNREAD} title="${reason}"></${UNREAD}>`;
  if (/<dagling-run(?![\w-])/i.test(line))
    return because("its tag is not plain HTML, as when an attribute is an expression");
  if (markerAt(line) >= 0)
    return because("its marker is not in a kind of code block that check knows");
  return GIVES_CLASS.test(line)
    ? because("its class is given in a way that check does not follow")
    : "";
}
