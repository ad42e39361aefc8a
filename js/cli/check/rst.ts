// Turns reStructuredText into as much HTML as the embed looks at, with every line where it was.
// JavaScript has no well-kept parser for it, and its code blocks are a matter of indentation.

import { blankOut, pre, unread } from "./html.js";

const DIRECTIVE = /^\.\. +([\w:.+-]+?) ?::(?:\s+(.*))?$/;
/** Not a footnote, a citation, a target or a substitution. */
const COMMENT = /^\.\.(\s+[^\s[_|]|$)/;
const LIST_MARK = /^\s*(?:(?:[-*+]|\(?[\d#]+[.)])\s+)*/;
/** A value may go on in lines that are indented further. MyST also takes them as YAML. */
const OPTIONS = /^\n---\n.*?\n---(?=\n)|^(?:\n( *):[\w-]+:[^\n]*(?:\n\1 +\S[^\n]*)*)*/s;
const CLASSES = /^( *):?class:(.*(?:\n\1 +\S.*)*)/m;
const LITERAL = /``.+?``/g;

const indentOf = (line: string): number => line.search(/\S/);

/** `body` starts at the end of the directive's line. Nothing, if it is neither code nor raw. */
export function directiveToHtml(name: string, argument: string, body: string): string | undefined {
  const options = OPTIONS.exec(body)?.[0] ?? "";
  const content = blankOut(options) + body.slice(options.length);
  if (name === "raw") return /\bhtml\b/.test(argument) ? content : blankOut(content);
  if (!["code", "code-block", "sourcecode"].includes(name)) return undefined;
  return pre(content, argument.trim(), CLASSES.exec(options)?.[2].split(/\s+/));
}

export function rstToHtml(text: string): string {
  const lines = text.split("\n").map(expandTabs);
  const html: string[] = [];
  let highlight = "";
  for (let at = 0; at < lines.length; at++) {
    const column = LIST_MARK.exec(lines[at])?.[0].length ?? 0;
    const line = lines[at].slice(column).trimEnd();
    const [, name, argument = ""] = DIRECTIVE.exec(line) ?? [];
    if (name === "highlight") highlight = argument;
    const opensBlock = name || COMMENT.test(line) || line.endsWith("::");
    const block = opensBlock ? indentedAfter(lines, at, column) : [];
    const body = block.map((line) => `\n${line}`).join("");
    let taken: string | undefined;
    if (name) taken = directiveToHtml(name, argument || highlight, body);
    // An empty comment only ends what came before it.
    else if (COMMENT.test(line)) taken = line === ".." && !block[0] ? "" : blankOut(body);
    else if (opensBlock) taken = pre(body, highlight);
    html.push(taken ?? unread(line.replace(LITERAL, "")));
    if (taken) at += block.length;
  }
  return html.join("\n");
}

/** The lines after `at` that are blank or start beyond `column`, moved to the margin. */
function indentedAfter(lines: string[], at: number, column: number): string[] {
  let [end, margin] = [at + 1, Number.POSITIVE_INFINITY];
  for (; end < lines.length; end++) {
    const indent = indentOf(lines[end]);
    if (indent < 0) continue;
    if (indent <= column) break;
    margin = Math.min(margin, indent);
  }
  return lines.slice(at + 1, end).map((line) => line.slice(margin));
}

/** As docutils does, in code too. */
const expandTabs = (line: string): string =>
  line.split("\t").reduce((done, part) => done + " ".repeat(8 - (done.length % 8)) + part);
