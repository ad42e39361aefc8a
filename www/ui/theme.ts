import { css } from "lit";

/** Each `--dagling-*` variable is the host page's to set. The defaults follow its `color-scheme`. */
export const tokens = css`
  :host, :root {
    --dl-surface: var(--dagling-surface, light-dark(#ffffff, #171a23));
    --dl-canvas: var(--dagling-canvas, light-dark(#f6f7fb, #0f1118));
    --dl-text: var(--dagling-text, light-dark(#1b2030, #e6e9f2));
    --dl-muted: var(--dagling-muted, light-dark(#5b6479, #9aa3b8));
    --dl-border: var(--dagling-border, light-dark(#dde1ec, #2b3040));
    --dl-accent: var(--dagling-accent, light-dark(#5646d8, #a79dff));
    --dl-running: var(--dagling-running, light-dark(#0b63ce, #6db3ff));
    --dl-succeeded: var(--dagling-succeeded, light-dark(#0b7549, #4fd19a));
    --dl-failed: var(--dagling-failed, light-dark(#c02638, #ff8791));
    --dl-killed: var(--dagling-killed, light-dark(#935400, #f2b55a));
    --dl-font: var(--dagling-font, Inter, "Segoe UI", Roboto, -apple-system, "Liberation Sans", sans-serif);
    --dl-mono: var(--dagling-mono, ui-monospace, Menlo, Consolas, "Liberation Mono", monospace);
    color: var(--dl-text);
    font: 14px / 1.45 var(--dl-font);
    text-align: start;
  }
`;

const controls = css`
  *, ::before, ::after { box-sizing: border-box; }
  * { scrollbar-width: thin; }
  h1, h2, h3, p, ul, ol, dl, dd, pre { margin: 0; padding: 0; }
  ul, ol { list-style: none; }
  :focus-visible { outline: 2px solid var(--dl-accent); outline-offset: 1px; }
  button, select, input { font: inherit; color: inherit; }
  button { padding: 0; border: 0; background: none; cursor: pointer; text-align: inherit; }
  button:disabled, .control[aria-disabled="true"] { opacity: 0.45; cursor: default; }
  .control {
    display: inline-flex; align-items: center; justify-content: center; gap: 6px;
    min-width: 30px; height: 30px; padding: 0 10px; white-space: nowrap;
    border: 1px solid var(--dl-border); border-radius: 8px; background: var(--dl-surface);
  }
  .control:hover:not(:disabled) { border-color: var(--dl-accent); }
  .control.square { flex: none; padding: 0; }
  .control.small { min-width: 26px; height: 26px; gap: 3px; border-radius: 7px; font-size: 12px; }
  .control.small:not(.square) { padding: 0 8px; }
  .control.small .icon { width: 14px; height: 14px; }
  .control.danger .icon { color: var(--dl-failed); }
  .control.danger:hover:not(:disabled) { border-color: var(--dl-failed); }
  .control.primary {
    border-color: transparent; background: var(--dl-accent); color: var(--dl-surface); font-weight: 600;
  }
  .link { color: var(--dl-accent); font-weight: 600; }
  .link:hover:not(:disabled) { text-decoration: underline; }
  .icon {
    flex: none; width: 16px; height: 16px; fill: none; stroke: currentColor;
    stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round;
  }
  .heading {
    color: var(--dl-muted); font-size: 11px; font-weight: 700;
    letter-spacing: 0.06em; text-transform: uppercase;
  }
  .muted { color: var(--dl-muted); }
  .mono { font-family: var(--dl-mono); font-size: 12px; }
  .clip { min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .number { font-variant-numeric: tabular-nums; white-space: nowrap; }
  .number span + span { margin-left: 0.22em; }
  .problem {
    padding: 8px 12px; border-left: 3px solid var(--dl-failed); border-radius: 4px;
    background: color-mix(in srgb, var(--dl-failed) 9%, var(--dl-surface));
    white-space: pre-wrap; overflow-wrap: anywhere;
  }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  @media (prefers-reduced-motion: reduce) {
    *, ::before, ::after { animation: none !important; transition: none !important; }
  }
`;

/** What every component's styles start with. */
export const theme = [tokens, controls];
