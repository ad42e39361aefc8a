// Material for MkDocs replaces each `# (1)!` in a block with a tooltip, and moves the items of the
// list below the block into those tooltips. An embed hides its block, so the text would be unreachable.
import { languageOf, readSettings } from "../../js/marks.js";
import { blockIn } from "./code-text.js";
import { isEmptyParagraph } from "./paragraphs.js";

/** Turns the annotations of `pre` back into numbered comments and a visible list. */
export function restoreAnnotations(pre: Element): void {
  const annotations = [...pre.querySelectorAll(".md-annotation:not(.md-annotation *)")];
  const list = annotations.length > 0 && findAnnotationList(pre);
  // Material detaches idle tooltips. It attaches them again when the embed resizes the block's box.
  if (!list || !annotations.every(getTooltipContent)) return;

  // Material keeps references to its list and items, and would hide or empty them again.
  const items = [...list.children].map((oldItem) => {
    const item = document.createElement("li");
    item.append(...oldItem.childNodes);
    return item;
  });
  const commentPrefix = getCommentPrefix(pre);
  for (const annotation of annotations) {
    const index = annotation.querySelector(":scope > * > [data-md-annotation-id]");
    const number = Number(index?.getAttribute("data-md-annotation-id"));
    items[number - 1]?.append(...(getTooltipContent(annotation)?.childNodes ?? []));
    annotation.replaceWith(formatReference(annotation, number, commentPrefix));
  }
  const restoredList = document.createElement("ol");
  restoredList.append(...items);
  list.replaceWith(restoredList);
}

const getTooltipContent = (annotation: Element): Element | null =>
  annotation.querySelector(":scope > .md-tooltip > .md-typeset");

/** The `<ol>` that follows the block, or follows the `<dagling-run>` that holds it. */
function findAnnotationList(pre: Element): Element | undefined {
  const container = pre.closest("p:has(> dagling-run)") ?? pre.closest(".highlight");
  let sibling = container?.nextElementSibling;
  while (sibling && isEmptyParagraph(sibling)) sibling = sibling.nextElementSibling;
  return sibling?.matches("ol") ? sibling : undefined;
}

function getCommentPrefix(pre: Element): string {
  try {
    const { code = "", attributes = {} } = blockIn(pre, true) ?? {};
    return languageOf(code, readSettings(attributes)) === "python" ? "#" : "//";
  } catch {
    // The marker is invalid, which the block's element reports.
    return "#";
  }
}

/** For `(1)!`, Material removes the whole comment, so its delimiters have to be written again. */
function formatReference(annotation: Element, number: number, commentPrefix: string): string {
  const reference = `(${number})`;
  if (annotation.previousSibling) return reference;
  return annotation.parentElement?.matches(".cm")
    ? `/* ${reference} */`
    : `${commentPrefix} ${reference}`;
}
