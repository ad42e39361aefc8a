// Finds the examples in a page. Any page becomes HTML, which the embed's own code then reads.

import { Element, parseHTML, Text } from "linkedom/worker";
import { blockIn, getDeclaredLanguage } from "../../../www/embed/code-text.js";
import {
  assertNotRenderedAsMarkdown,
  RENDERED_AS_MARKDOWN,
  reattachBlocks,
} from "../../../www/embed/paragraphs.js";
import { type Attributes, asEdited, MarkError, withAttributes } from "../../marks.js";
import { markerAt, UNREAD } from "./html.js";
import { describeInclude, findIncludes, isMarkedFile } from "./includes.js";
import { findAlteredPreLines } from "./inline-pre.js";
import { markdownToHtml } from "./markdown.js";
import { rstToHtml } from "./rst.js";

export type Syntax = "markdown" | "mdx" | "rst" | "html";

export type Example = { line: number } & (
  | {
      code: string;
      attributes: Attributes /** The page's line of the code's first. */;
      codeLine: number;
    }
  | { mistake: string }
  /** Why it cannot be run, though it may be live. */
  | { skipped: string }
);

// The embed's code takes these from the browser.
Object.assign(globalThis, { Element, Text });

const TO_HTML: Record<Syntax, (text: string) => string> = {
  markdown: markdownToHtml,
  mdx: (text) => markdownToHtml(text, true),
  rst: rstToHtml,
  html: (text) => text,
};

const LINE = "data-source-line";
const TAG_IN_SCRIPT = new RegExp(`<dagling-run ${LINE}=(\\d+)`, "gi");
const QUOTES_A_BLOCK = /```|~~~|::|<pre/;
const lineOf = (element: globalThis.Element): number => Number(element.getAttribute(LINE));

/** Languages that the embed ignores, although their blocks hold code that resembles a job. */
const SIMILAR_LANGUAGE = /^(i?py|node|cjs|jsx|tsx?$|typescript)/i;
/** A tab that is neither indentation nor the space before a comment. */
const INNER_TAB = /\S *\t(?![ \t]*(?:#|\/\/|$))/m;

/** In line order. `includeDirectories` are where the files of the page's include directives may be. */
export function findExamples(
  source: string,
  syntax: Syntax,
  includeDirectories: string[],
): Example[] {
  const text = asEdited(source);
  const examples = parseExamples(text, syntax);
  if (syntax === "html") return examples;
  const alteredLines = syntax === "markdown" ? findAlteredPreLines(text) : [];
  const includes = findIncludes(text)
    .filter(({ path }) => isMarkedFile(path, includeDirectories))
    .map(({ path, line }) => ({ line, skipped: describeInclude(path) }));
  return examples
    .map((example) => applyGeneratorRules(example, syntax, alteredLines))
    .concat(includes)
    .sort((a, b) => a.line - b.line);
}

/** Replaces an example whose code in the built site may differ from its code in the source. */
function applyGeneratorRules(example: Example, syntax: Syntax, alteredLines: number[]): Example {
  if (!("code" in example) || example.attributes.src || example.attributes.history) return example;
  const { line, code, codeLine } = example;
  if (alteredLines.some((preLine) => line <= preLine && preLine <= codeLine))
    return { line, mistake: RENDERED_AS_MARKDOWN };
  const [include] = findIncludes(code);
  if (include) return { line, skipped: describeInclude(include.path) };
  if (syntax === "markdown" && INNER_TAB.test(code))
    return {
      line,
      skipped:
        "a line contains a tab character, which MkDocs replaces with spaces; write \\t, or check the built site",
    };
  return example;
}

function parseExamples(text: string, syntax: Syntax): Example[] {
  // The parser keeps no positions.
  const numbered = TO_HTML[syntax](text)
    .split("\n")
    .map((line, at) =>
      line.replace(/<(pre|dagling-run|dagling-unread)(?![\w-])/gi, `$& ${LINE}=${at + 1} `),
    );
  const { document } = parseHTML(
    `<html><body>${numbered.join("\n")}</body></html>`,
  ) as unknown as Window;
  reattachBlocks(document);
  return [...document.querySelectorAll(`pre, dagling-run, script, ${UNREAD}`)].flatMap(examplesAt);
}

function examplesAt(element: globalThis.Element): Example[] {
  const skipped = (why: string, line = lineOf(element)): Example[] => [{ line, skipped: why }];
  const around = element.parentElement?.closest("dagling-run, template");
  if (element.localName === "script")
    return [...element.innerHTML.matchAll(TAG_IN_SCRIPT)].flatMap(([, line]) =>
      skipped("a script makes it", Number(line)),
    );
  if (element.localName === UNREAD)
    return element.closest("pre") ? [] : skipped(element.getAttribute("title") ?? "");
  if (around?.localName === "dagling-run" && around.querySelector("pre") === element) return [];

  const example = exampleAt(element);
  if (!example) {
    const reason = explainIgnoredMarker(element);
    return reason ? skipped(reason) : [];
  }
  if (!around) return [example];
  return skipped(`it is inside a <${around.localName}>, or after one that has no end tag`);
}

/** Why the embed ignores `pre`, if its author may have meant it to be live. */
function explainIgnoredMarker(pre: globalThis.Element): string | undefined {
  const code = pre.querySelector("code") ?? pre;
  const text = code.textContent ?? "";
  const markerIndex = markerAt(text);
  const comment = /^\s*((?:#|\/\/)\s*dagling\b.*)/i.exec(text)?.[1];
  if (!comment && (markerIndex < 0 || QUOTES_A_BLOCK.test(text.slice(0, markerIndex + 1))))
    return undefined;
  // The embed knows which languages it leaves alone.
  code.textContent = "# dagling";
  if (blockIn(pre) === undefined) {
    const language = getDeclaredLanguage(pre) ?? "";
    return SIMILAR_LANGUAGE.test(language)
      ? `its language is ${language}, and only python, javascript and json blocks are live`
      : undefined;
  }
  // A generator may drop what comes before the marker, as Docusaurus does its magic comments.
  return markerIndex >= 0
    ? "its marker is not the block's first line"
    : `"${comment}" is a comment, not a marker, as not every word after "dagling" is an option`;
}

function exampleAt(element: globalThis.Element): Example | undefined {
  const line = lineOf(element);
  const isRun = element.localName === "dagling-run";
  const pre = isRun ? element.querySelector("pre") : element;
  try {
    if (pre) assertNotRenderedAsMarkdown(pre);
    const block = pre ? blockIn(pre, isRun) : undefined;
    if (!block && !isRun) return undefined;
    return {
      line,
      code: block?.code ?? "",
      attributes: withAttributes(block?.attributes, isRun ? element.attributes : []),
      codeLine: lineOf(pre ?? element) + (block?.markerLines ?? 0),
    };
  } catch (error) {
    if (error instanceof MarkError) return { line, mistake: error.message };
    throw error;
  }
}
