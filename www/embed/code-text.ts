// Reads a code block back out of what a site generator and its highlighter made of it.
import { type Block, hasMisspelledMarker, languageNamed, readBlock } from "../../js/marks.js";

/** Buttons, annotations and line numbers. Hugo's have no class, unless the site has asked for classes. */
const NOT_CODE = `button, [aria-hidden=true], .md-annotation, .linenos, .lineno, .line-number, .ln,
  .hljs-ln-numbers, [style*="user-select:none"]`;
/** The file name that Pygments or Docusaurus puts over a block. */
const TITLE = ".filename, [class*=codeBlockTitle]";
const WORDLESS = "img, svg, video, audio, canvas, iframe, object, embed, input, select, textarea";
/** MkDocs, Sphinx, Docusaurus and their kind put a block's title and buttons in such a box. */
const WRAPPER = /highlight|language-|code-?block|\bdagling\b/i;
/** As most write it, as GitHub does, and as Pandoc does. */
const LANGUAGE =
  /(?:^|\s)(?:language-|lang-|highlight-source-|sourceCode (?:numberSource )?(?!dagling|number))([\w+#]+)/;
const SPHINX_LANGUAGE = /(?:^|\s)highlight-(?!default\b)([\w+#]+)/;

/** Not a column of line numbers, nor the part of a block that Rouge puts beside one. */
const isCode = (pre: Element): boolean =>
  !pre.parentElement?.closest("pre, .linenos") &&
  !(pre.closest("td") && /^[\d\s]+$/.test(pre.textContent));

const holdsOneBlock = (box: Element): boolean =>
  [...box.querySelectorAll("pre")].filter(isCode).length < 2;

const isWrapper = (box: Element): boolean => box.matches("div") && WRAPPER.test(box.className);

/** From the inside out, as far as the last that is named as a code block's. */
function boxesAround(pre: Element): HTMLElement[] {
  const boxes: HTMLElement[] = [];
  for (
    let box = pre.parentElement;
    box?.matches("div, table, tbody, tr, td") && holdsOneBlock(box);
    box = box.parentElement
  ) {
    if ([...box.querySelectorAll("p, h1, h2, h3, h4, li")].some((part) => !pre.contains(part)))
      break;
    boxes.push(box);
  }
  return boxes.slice(0, boxes.findLastIndex(isWrapper) + 1);
}

/** Whether a reader would miss it, if an embed took the place of the block's box. */
function hasOwnContent(node: Node): boolean {
  if (node instanceof Text) return node.data.trim() !== "";
  // The last is VitePress's name for the language.
  if (!(node instanceof Element) || node.matches(`pre, ${NOT_CODE}, ${TITLE}, span.lang`))
    return false;
  return node.matches(WORDLESS) || [...node.childNodes].some(hasOwnContent);
}

/** The outermost `div` that is there for this block alone. */
export function wrapperOf(pre: Element): HTMLElement | undefined {
  return boxesAround(pre).findLast((box) => isWrapper(box) && !hasOwnContent(box));
}

/** Some highlighters end their lines with elements, which `textContent` would run together. */
function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(NOT_CODE)) return "";
  const text = [...node.childNodes].map(textOf).join("");
  return node.matches("br, div, tr") && !text.endsWith("\n") ? `${text}\n` : text;
}

/** A cheap test for every block in the page, which walks only those that start with a comment. */
function mayHaveMarker(code: Element): boolean {
  const text = code.textContent;
  // Digits before the comment are a line number.
  return (
    text.includes("dagling") || (/^[\s\d]*[#/]/.test(text) && hasMisspelledMarker(textOf(code)))
  );
}

function languageOn(part: Element): string | undefined {
  // Elsewhere, a class such as "highlight-box" is the author's own.
  const isSphinx = part.firstElementChild?.matches(":is(.highlight, .highlighttable):only-child");
  return (
    LANGUAGE.exec(part.className)?.[1] ??
    (isSphinx ? SPHINX_LANGUAGE.exec(part.className)?.[1] : undefined) ??
    part.getAttribute("data-language") ??
    undefined
  );
}

/** The language that the classes or attributes on and around `pre` declare. */
export function getDeclaredLanguage(pre: Element): string | undefined {
  return [pre.querySelector("code") ?? pre, pre, ...boxesAround(pre)].map(languageOn).find(Boolean);
}

/** Nothing, unless the block is marked, or is `marked` by being in a `<dagling-run>`. */
export function blockIn(pre: Element, marked = false): Block | undefined {
  const code = pre.querySelector("code") ?? pre;
  // A page's own classes often come from its name.
  const classed = code.closest(".dagling:not(html, body, main, article)");
  if (!(marked || classed || mayHaveMarker(code)) || !isCode(pre)) return undefined;
  const language = getDeclaredLanguage(pre);
  // Among several blocks, one in another language is a command or an output.
  const isMeant = classed && (!language || languageNamed(language) || holdsOneBlock(classed));
  const block = readBlock(textOf(code), { language, marked: marked || Boolean(isMeant) });
  const title = block && wrapperOf(pre)?.querySelector(TITLE);
  const label = title && !pre.contains(title) && title.textContent.trim();
  return block && label ? { ...block, attributes: { label, ...block.attributes } } : block;
}
