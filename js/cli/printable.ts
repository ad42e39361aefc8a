// Shows the control characters in users' text, so that they cannot act.

/** Controls but for tab and line feed, and those that reorder the text around them. */
const CONTROLS = /(?![\t\n])[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** The escapes are JSON's, so JSON text keeps its meaning. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For a name, which must not start a line or a column of its own. */
export function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n").replaceAll("\t", "\\t");
}
