import { html, type TemplateResult } from "lit";

/** Strokes on a 16 by 16 grid. Fonts differ too much for characters to serve. */
const PATHS = {
  play: "M5 3.2v9.6L12.8 8z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  replay: "M3 8a5 5 0 1 0 1.6-3.7L3 5.8M3 2.6v3.2h3.2",
  back: "M4 4v8M12 4 7 8l5 4z",
  forward: "M12 4v8M4 4l5 4-5 4z",
  stop: "M4.5 4.5h7v7h-7z",
  check: "m3.8 8.4 2.8 2.8 5.6-6",
  cross: "m4.5 4.5 7 7m0-7-7 7",
  spinner: "M8 3.5A4.5 4.5 0 1 1 3.5 8",
  dots: "M4 8h.01M8 8h.01M12 8h.01",
  circle: "M8 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7",
  skip: "m3.5 4.5 3.5 3.5-3.5 3.5M9 4.5 12.5 8 9 11.5",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
  fit: "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3",
  bolt: "M9 2 4 9h3.5L7 14l5-7H8.5z",
  left: "M10 3.5 5.5 8l4.5 4.5",
  right: "M6 3.5 10.5 8 6 12.5",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  copy: "M6 6h7.5v7.5H6zM3.5 10h-1V2.5H10v1",
  pencil: "m3 13 .7-3.2 7-7 2.5 2.5-7 7z",
  download: "M8 2.5v8M5 7.5l3 3 3-3M3.5 13.5h9",
  contrast: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11v11M10.5 4v8",
} as const;

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon" data-icon=${name} viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
