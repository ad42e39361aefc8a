// Turns Markdown and MDX into as much HTML as the embed looks at, with every line where it was.

import type { Code, Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { hasMisspelledMarker } from "../../marks.js";
import { blankOut, markerAt, pre, unread } from "./html.js";
import { directiveToHtml, rstToHtml } from "./rst.js";

/** MkDocs' admonitions and MDX's components hold fences where CommonMark would see none. */
const FENCES_ANYWHERE = { extensions: [{ disable: { null: ["codeIndented", "htmlFlow"] } }] };

const INDENTED_MARKER = /^[ \t>]*(?: {4}|\t)(?:#|\/\/)[ \t]*dagling\b/m;
/** A heading that is the project's name, and looks like a marker. */
const TITLE = /(?<=^|\n\n|\n---\n)# dagling\b.*(?=\n\n|\n?$)|^# dagling\b.*/g;

/** A comment may span paragraphs, if it opens one. One that is never closed is text. */
const COMMENT = /(?<=^[ \t>]*)<!--(?=(.*?-->))/gms;
const JSX_COMMENT = /\{\/\*(?=(.*?\*\/\}))/gs;

const QUOTED = `"[^"]*"|'[^']*'`;
const JSX_STRING = new RegExp(String.raw`=\{\s*(${QUOTED})\s*\}`, "g");
const VALUE = String.raw`\s*=\s*(?:${QUOTED}|[^\s"'=<>{]+)|${JSX_STRING.source}`;
/** Prettier puts a long tag's ">" at the start of a line, where Markdown sees a quotation. */
const TAG = new RegExp(
  String.raw`<(?=(\/?(?:dagling-run|pre|code|div)(?:\s+[\w:.-]+(?:${VALUE})?)*\s*\/?>))`,
  "gi",
);
/** Such an element that is never closed would take the rest of the page as its text. */
const RAW_TEXT = /^<(script|style|textarea|title|xmp)\b/i;

/** Most pages have no example, and parsing them would take longer than running the rest. */
const MAY_HAVE_ONE =
  /(?:#|\/\/)[ \t]*dagling|[<.,]dagling|<pre|(?:class|container)::.*dagling|class(?:Name)?\s*[=:][^>]{0,999}dagling/i;

function leavesOf(node: Nodes): Nodes[] {
  return "children" in node ? node.children.flatMap(leavesOf) : [node];
}

const startOf = ({ position }: Nodes): number => position?.start.offset ?? 0;
const endOf = ({ position }: Nodes): number => position?.end.offset ?? 0;

/** A stretch of the page that is not prose. */
interface Part {
  start: number;
  end: number;
  html: string;
}

const partOf = (node: Nodes, html: string): Part => ({
  start: startOf(node),
  end: endOf(node),
  html,
});

export function markdownToHtml(text: string, isMdx = false): string {
  if (!MAY_HAVE_ONE.test(text) && !hasMisspelledMarker(text)) return blankOut(text);
  const leaves = leavesOf(fromMarkdown(text, FENCES_ANYWHERE));
  const parts = [
    ...(isMdx ? matches(text, JSX_COMMENT, blankOut) : indentedBlocks(text)),
    ...matches(text, COMMENT, blankOut),
    ...leaves.flatMap((node) => fromLeaf(node, text, isMdx) ?? []),
    ...matches(text, TAG, isMdx ? fromJsx : (tag) => tag),
    ...matches(text, TITLE, (title) => title.replaceAll("<", "&lt;")),
  ];
  let [html, done] = ["", 0];
  for (const { start, end, html: own } of parts.sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const missing = blankOut(text.slice(start, end)).slice(blankOut(own).length);
    html += prose(text.slice(done, start)) + own + missing;
    done = end;
  }
  return html + prose(text.slice(done));
}

/** A pattern only looks ahead at its end, as a match that starts in code must hide no later one. */
function matches(text: string, pattern: RegExp, toHtml: (source: string) => string): Part[] {
  return Array.from(text.matchAll(pattern), ({ 0: opening, 1: rest = "", index: start }) => ({
    start,
    end: start + opening.length + rest.length,
    html: toHtml(opening + rest),
  }));
}

function fromLeaf(node: Nodes, text: string, isMdx: boolean): Part | undefined {
  if (node.type === "code") return partOf(node, fence(node, isMdx));
  if (node.type === "inlineCode") {
    const source = text.slice(startOf(node), endOf(node));
    // With a line of its own for a marker, it is a template literal or a fence gone wrong.
    if (source.includes("\n") && markerAt(source) >= 0) return undefined;
    return partOf(node, source.replaceAll("<", "&lt;"));
  }
  if (node.type !== "html") return undefined;
  const [, raw] = RAW_TEXT.exec(node.value) ?? [];
  if (raw && !text.includes(`</${raw}`, endOf(node))) return undefined;
  if (isMdx && /^<dagling-run\b.*[\w-]=\{/s.test(node.value)) return undefined;
  return partOf(node, isMdx ? fromJsx(node.value) : node.value);
}

function indentedBlocks(text: string): Part[] {
  if (!INDENTED_MARKER.test(text)) return [];
  return leavesOf(fromMarkdown(text)).flatMap((node) =>
    node.type === "code" &&
    markerAt(node.value) === 0 &&
    !/^\s*(```|~~~)/.test(text.slice(startOf(node), endOf(node)))
      ? partOf(node, pre(node.value))
      : [],
  );
}

const prose = (text: string): string =>
  text.replace(/.+/g, (line) => unread(line) + line.replaceAll("<", "&lt;"));

const fromJsx = (tag: string): string =>
  tag
    .replace(JSX_STRING, "=$1")
    .replace(/\bclassName=/, "class=")
    .replace(/^<([\w-]+)(.*)\/>$/s, "<$1$2></$1>");

function fence({ lang, meta, value }: Code, isMdx: boolean): string {
  const body = `\n${value}`;
  if (lang === "mdx-code-block") return markdownToHtml(body, isMdx);
  // MyST writes Sphinx's directives as fences.
  const [, directive] = /^\{([\w:-]+)\}$/.exec(lang ?? "") ?? [];
  if (directive === "eval-rst") return rstToHtml(body);
  if (directive) return directiveToHtml(directive, meta ?? "", body) ?? markdownToHtml(body);
  // mdBook writes classes as "python,dagling", and MkDocs as "{.python .dagling}".
  const [language, ...others] = (lang ?? "").replace(/^\{/, "").split(",");
  const dotted = Array.from(`${lang} ${meta}`.matchAll(/[{ ]\.([\w-]+)/g), (match) => match[1]);
  return pre(body, language.match(/[\w+#]+/)?.[0] ?? dotted[0], [...others, ...dotted]);
}
