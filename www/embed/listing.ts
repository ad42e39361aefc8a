// Code for reading. It looks as the editor does, without the editor's download.
import { css, html, type TemplateResult } from "lit";
import type { Language } from "../../js/marks.js";
import { hangOf } from "../panels/hang.js";

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const KINDS = ["comment", "string", "keyword", "numeral", "method"];

/** It has a group for each of `KINDS`. */
function grammar(comment: string, string: string, keywords: string): RegExp {
  const keyword = String.raw`(?<![.\w])(?:${keywords.replace(/\s+/g, "|")})\b`;
  const rest = String.raw`(\b\d[\d_]*(?:\.\d+)?(?:e-?\d+)?\b)|((?<=\.)\w+(?=\())`;
  return new RegExp(`(${comment})|(${string}|${QUOTED})|(${keyword})|${rest}|\\w+|[^]`, "g");
}

const JAVASCRIPT = grammar(
  String.raw`//.*|/\*[^]*?\*/`,
  "`(?:\\\\.|[^`\\\\])*`",
  `async await break case catch class const continue default do else export false finally for from
  function if import in instanceof let new null of return switch throw true try typeof var while yield`,
);

const GRAMMARS: Record<Language, RegExp> = {
  javascript: JAVASCRIPT,
  json: JAVASCRIPT,
  python: grammar(
    "#.*",
    `"""[^]*?"""|'''[^]*?'''`,
    `False None True and as assert break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield`,
  ),
};

export interface Line {
  /** Of its start, in the code. */
  offset: number;
  text: string;
  parts: (TemplateResult | string)[];
}

export function highlight(code: string, language: Language): Line[] {
  const lines: Line[] = [{ offset: 0, text: "", parts: [] }];
  let line = lines[0];
  for (const [token, ...groups] of code.matchAll(GRAMMARS[language])) {
    const kind = KINDS[groups.findIndex(Boolean)];
    for (const [index, text] of token.split("\n").entries()) {
      if (index > 0) {
        line = { offset: line.offset + line.text.length + 1, text: "", parts: [] };
        lines.push(line);
      }
      line.text += text;
      if (kind) line.parts.push(html`<span class=${kind}>${text}</span>`);
      else if (typeof line.parts.at(-1) === "string") line.parts[line.parts.length - 1] += text;
      else line.parts.push(text);
    }
  }
  return lines;
}

export function listing(
  lines: readonly Line[],
  { marked, errorLine }: { marked: readonly number[]; errorLine: number | undefined },
  onClick: (number: number, offset: number) => void,
): TemplateResult {
  const row = ({ offset, text, parts }: Line, index: number): TemplateResult => {
    const number = index + 1;
    const tone = number === errorLine ? "mistake" : marked.includes(number) ? "marked" : "";
    const click = (event: MouseEvent): void => {
      // Someone who drags over the code means to copy it.
      if (!getSelection()?.toString()) onClick(number, offset + (columnAt(event) ?? text.length));
    };
    return html`<span class="line ${tone}" .style=${`--hang: ${hangOf(text)}ch`} @click=${click}>${parts}${"\n"}</span>`;
  };
  return html`<pre slot="listing" class="listing" role="group" aria-label="Code" tabindex="0">${lines.map(row)}</pre>`;
}

function columnAt({ currentTarget, clientX, clientY }: MouseEvent): number | undefined {
  const line = currentTarget as HTMLElement;
  const shadowRoots = [line.getRootNode() as ShadowRoot];
  const caret = document.caretPositionFromPoint?.(clientX, clientY, { shadowRoots });
  if (!caret || !line.contains(caret.offsetNode)) return undefined;
  const before = new Range();
  before.setStart(line, 0);
  before.setEnd(caret.offsetNode, caret.offset);
  return before.toString().replace("\n", "").length;
}

export const listingStyles = css`
  .listing {
    max-height: var(--dl-code-height); padding: 10px 0; overflow: auto; outline-offset: -2px;
    font: var(--dl-code-size) / 1.5 var(--dl-mono); white-space: pre-wrap; overflow-wrap: anywhere;
    counter-reset: line;
  }
  .line {
    position: relative; display: block; padding: 0 2px 0 calc(var(--hang) + 44px);
    text-indent: calc(-1 * var(--hang));
  }
  .line::before {
    position: absolute; left: 0; width: 29px; color: var(--dl-muted); text-align: end; text-indent: 0;
    content: counter(line) / ""; counter-increment: line;
  }
  .marked { background: color-mix(in srgb, var(--dl-accent) 9%, transparent); box-shadow: inset 3px 0 var(--dl-accent); }
  .mistake { background: color-mix(in srgb, var(--dl-failed) 9%, transparent); text-decoration: underline wavy var(--dl-failed) 1px; }
  .comment { color: var(--dl-muted); }
  .string { color: var(--dl-succeeded); }
  .keyword { color: var(--dl-accent); }
  .numeral { color: var(--dl-killed); }
  .method { color: var(--dl-running); }
`;
