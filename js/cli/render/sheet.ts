// What the pictures share: a card that stands alone in an <img>, and text that is cut to fit.

import widthInCells from "fast-string-width";
import { type CSSResult, css, svg, type TemplateResult } from "lit";
import { shorten } from "../../../www/ui/format.js";
import { type State, stateIcon, stateStyles } from "../../../www/ui/state.js";
import { tokens } from "../../../www/ui/theme.js";
import type { Size } from "../../../www/view/graph/layout.js";
import { oneLine } from "../printable.js";
import { escapeText, markup } from "./markup.js";
import { type Look, SIGNATURE } from "./subject.js";

export const MARGIN = 20;
export const HEADER_HEIGHT = 40;
export const NOTE_HEIGHT = 18;

/** A user's name, on one line. */
export const nameOf = (name: string): string => oneLine(shorten(name).toWellFormed());

export interface Font {
  size: number;
  bold?: boolean;
  mono?: boolean;
}

/** An estimate on the wide side, as the reader's fonts are not known. */
export function widthOf(text: string, { size, bold, mono }: Font): number {
  let ems = 0;
  for (const char of text) {
    const cells = widthInCells(char);
    if (mono || cells !== 1) ems += 0.61 * cells;
    else if (/[ijlftrI.,:;'|!()[\] /]/.test(char)) ems += 0.34;
    else if (/[mwMW@%…]/.test(char)) ems += 0.95;
    else ems += /[a-z\d]/.test(char) ? 0.58 : 0.72;
  }
  return ems * size * (bold ? 1.06 : 1);
}

const graphemes = new Intl.Segmenter();

export function clip(text: string, room: number, font: Font): string {
  const whole = nameOf(text);
  if (widthOf(whole, font) <= room) return whole;
  let [kept, width] = ["", widthOf("…", font)];
  for (const { segment } of graphemes.segment(whole)) {
    width += widthOf(segment, font);
    if (width > room) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** A state's icon, by its top left corner. */
export const iconAt = (state: State, x: number, y: number): TemplateResult =>
  svg`<svg x=${x} y=${y} width="14" height="14" aria-hidden="true">${stateIcon(state)}</svg>`;

/** Lines of small print, from `y` down. */
export const notesAt = (notes: readonly string[], y: number): TemplateResult[] =>
  notes.map(
    (note, row) => svg`<text class="quiet" x=${MARGIN} y=${y + row * NOTE_HEIGHT}>${note}</text>`,
  );

export interface Sheet extends Size {
  title: string;
  /** The picture in words, for a screen reader. */
  description: string;
  state: State;
  /** Beside the state, if there is room. */
  detail: string;
  styles: CSSResult[];
  body: TemplateResult;
}

const sheetStyles = css`
  text { fill: var(--dl-text); font-size: 11px; dominant-baseline: central; white-space: pre; }
  text.quiet { fill: var(--dl-muted); }
  text.name { font-size: 14px; font-weight: 700; }
  text.end { text-anchor: end; }
  text.toned { fill: var(--tone); font-size: 12px; }
  .card { fill: var(--dl-surface); stroke: var(--dl-border); }
  .rule { stroke: var(--dl-border); }
  .icon { fill: none; stroke: var(--tone); stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; animation: none; }
`;

function header({ title, state, detail, width }: Sheet): TemplateResult {
  const [y, word, font] = [HEADER_HEIGHT / 2, state.toLowerCase(), { size: 14, bold: true }];
  const stateWidth = 18 + widthOf(word, { size: 12 });
  const room = width - 2 * MARGIN - stateWidth - 12;
  const name = clip(title, room, font);
  const hasRoom = widthOf(name, font) + widthOf(detail, { size: 11 }) + 16 < room;
  const stateX = width - MARGIN - stateWidth;
  return svg`
    <text class="name" x=${MARGIN} y=${y}>${name}</text>
    ${hasRoom ? svg`<text class="quiet end" x=${stateX - 12} y=${y}>${detail}</text>` : undefined}
    <g data-state=${state}>${iconAt(state, stateX, y - 7)}<text class="toned" x=${stateX + 17} y=${y}>${word}</text></g>
    <path class="rule" d="M0,${HEADER_HEIGHT - 0.5}H${width}" />`;
}

export function toSvg(sheet: Sheet, { theme }: Look): string {
  const [width, height] = [Math.ceil(sheet.width), Math.ceil(sheet.height)];
  const rules = [tokens, stateStyles, sheetStyles, ...sheet.styles]
    .join("")
    .replace(/\n\s*/g, "\n");
  return `<!-- ${SIGNATURE} -->
<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>${escapeText(nameOf(sheet.title))}</title>
<desc>${escapeText(sheet.description)}</desc>
<style>:root { color-scheme: ${theme ?? "light dark"}; }${rules}</style>
<rect class="card" x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="12" />${markup([header(sheet), sheet.body])}
</svg>`;
}
