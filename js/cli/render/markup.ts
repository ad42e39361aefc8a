// Writes lit's templates as text. lit's own server renderer writes HTML, and an SVG file is XML.

import { nothing } from "lit";
import { isTemplateResult } from "lit/directive-helpers.js";
import { printable } from "../printable.js";

/** For text and attribute values alike. XML cannot hold controls or these two even as references. */
export function escapeText(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** Templates may bind attributes and children, and every value that they bind is escaped. */
export function markup(value: unknown): string {
  if (value === nothing || value === undefined) return "";
  if (Array.isArray(value)) return value.map(markup).join("");
  // Sums of coordinates have long tails.
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  if (typeof value === "string") return escapeText(value);
  if (!isTemplateResult(value) || !("strings" in value))
    throw new TypeError(`a template that is drawn to a file binds ${typeof value}`);
  const parts = value.strings.map((text, index) => {
    const bound = markup(value.values[index]);
    return text.replace(/\n\s*/g, "\n") + (text.endsWith("=") ? `"${bound}"` : bound);
  });
  return parts.join("");
}
