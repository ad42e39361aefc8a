// A `<pre>` that starts inside a paragraph is inline HTML, whose content Markdown still parses.

import type { Nodes, Paragraph } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** A backslash escape, which Markdown removes, or indentation, which CommonMark strips. */
const ALTERED_TEXT = /\\[!-/:-@[-`{-~]|\n[ \t]/;

function findParagraphs(node: Nodes): Paragraph[] {
  if (node.type === "paragraph") return [node];
  return "children" in node ? node.children.flatMap(findParagraphs) : [];
}

const isTag = (node: Nodes, pattern: RegExp): boolean =>
  node.type === "html" && pattern.test(node.value);

/** The line of each inline `<pre>` in `markdown` whose content is not rendered verbatim. */
export function findAlteredPreLines(markdown: string): number[] {
  if (!/<pre\b/i.test(markdown)) return [];
  return findParagraphs(fromMarkdown(markdown)).flatMap(({ children }) =>
    children.flatMap((node, index) => {
      if (!isTag(node, /^<pre\b/i)) return [];
      const following = children.slice(index + 1);
      const endIndex = following.findIndex((sibling) => isTag(sibling, /^<\/pre\b/i));
      // Without an end tag in this paragraph, a blank line has split the code.
      const isVerbatim =
        endIndex >= 0 && following.slice(0, endIndex).every((part) => isPlain(part, markdown));
      return isVerbatim ? [] : (node.position?.start.line ?? []);
    }),
  );
}

function isPlain(node: Nodes, markdown: string): boolean {
  if (node.type !== "text") return node.type === "html";
  return !ALTERED_TEXT.test(markdown.slice(node.position?.start.offset, node.position?.end.offset));
}
