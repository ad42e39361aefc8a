import { html, type TemplateResult } from "lit";

/** Digits in threes, parted by margins and not by characters, so that a copy is a plain number. */
export function number(value: number): TemplateResult {
  const grouped = Number.isSafeInteger(value) && Math.abs(value) >= 10_000;
  const groups = grouped ? String(value).split(/\B(?=(?:\d{3})+$)/) : [String(value)];
  return html`<span class="number">${groups.map((group) => html`<span>${group}</span>`)}</span>`;
}

export function count(value: number, noun: string, plural = `${noun}s`): TemplateResult {
  return html`${number(value)} ${value === 1 ? noun : plural}`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Number(ms.toPrecision(3))} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(2)} s`;
  if (ms < 7_200_000) return `${(ms / 60_000).toFixed(1)} min`;
  return `${(ms / 3_600_000).toFixed(1)} h`;
}

/** A name or a message can be megabytes long, and laying that out would stall the page. */
export function shorten(text: string, most = 200): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
