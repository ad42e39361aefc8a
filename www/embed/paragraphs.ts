// Markdown treats `<dagling-run>` as inline HTML and wraps it in `<p>`. A paragraph cannot contain a
// code block, so the HTML parser closes the element early and makes the block the paragraph's sibling.
import { MarkError } from "../../js/marks.js";

export const RENDERED_AS_MARKDOWN =
  "the <pre> is inside a paragraph, where Markdown alters its code. Use a fenced code block, with a blank line before and after it";

export const isEmptyParagraph = (element: Element | null): boolean =>
  element?.localName === "p" && element.children.length === 0 && !element.textContent.trim();

/** Moves each code block that the parser separated from its `<dagling-run>` back into that element. */
export function reattachBlocks(root: ParentNode): void {
  for (const run of root.querySelectorAll("p > dagling-run:last-child:not([src], [history])")) {
    if (run.nextSibling || run.children.length > 0) continue;
    const block = run.parentElement?.nextElementSibling;
    if (!block?.matches("pre") && !(block?.matches("div") && block.querySelector("pre"))) continue;
    // The element's end tag is dropped, and the `</p>` after it leaves an empty paragraph. Without
    // that, the element was closed by its author and the block is unrelated.
    if (isEmptyParagraph(block.nextElementSibling)) run.append(block);
  }
}

/** Throws if Markdown has turned part of the code in `pre`, such as `__name__`, into elements. */
export function assertNotRenderedAsMarkdown(pre: Element): void {
  if (!pre.matches("p > dagling-run > pre")) return;
  const code = pre.querySelector("code");
  const hasCodeSpan =
    code !== null &&
    (code.querySelector("code") !== null ||
      [...pre.childNodes].some((node) => node instanceof Text && node.data.trim()));
  if (hasCodeSpan || pre.querySelector("em, strong, del, p, img, a[href]:not(:empty)"))
    throw new MarkError(RENDERED_AS_MARKDOWN);
}
