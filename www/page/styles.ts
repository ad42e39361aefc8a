import { css } from "lit";
import { changeStyles } from "../runs/changes.js";
import { staleStyles } from "../ui/stale.js";
import { inputListStyles } from "./input-list.js";

const toolbar = css`
  .bar { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
  .bar .control { height: 36px; min-width: 36px; }
  h1 { display: flex; align-items: center; gap: 8px; margin-right: 14px; font-size: 21px; letter-spacing: -0.02em; }
  h1 img { width: 28px; height: 28px; }
  .bar select { flex: 1 1 140px; width: 0; max-width: 230px; text-overflow: ellipsis; }
  .bar .picked { font-weight: 600; }
  .input { flex: 2 1 120px; display: flex; gap: 4px; width: 0; max-width: 290px; }
  .file { position: relative; flex: 1; border-style: dashed; border-color: var(--dl-muted); cursor: pointer; }
  .file input { position: absolute; inset: 0; width: 100%; opacity: 0; cursor: pointer; }
  .file:has(:focus-visible) { outline: 2px solid var(--dl-accent); outline-offset: 1px; }
  .file:has(:disabled) { color: var(--dl-muted); cursor: default; }
  .actions { display: flex; gap: 8px; }
  .bar .action { padding: 0 16px 0 11px; font-weight: 600; }
  .action .icon { fill: currentColor; }
  .kill:enabled { color: var(--dl-failed); }
  .offline {
    flex: 0 0 96px; display: flex; justify-content: end; align-items: center; gap: 3px; margin-left: auto;
    color: var(--dl-muted); font-size: 12px; line-height: 1.2; text-align: end;
  }
  .notes { grid-column: 1 / -1; display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
  .about { flex: 1 1 300px; display: flex; flex-wrap: wrap; align-items: center; gap: 4px 10px; }
  .checks { display: contents; font-size: 13px; }
  .checks ul { display: flex; flex-wrap: wrap; gap: 4px 6px; }
  .checks li {
    position: relative; display: flex; align-items: center; gap: 3px; padding: 2px 10px 2px 6px;
    border: 1px solid var(--dl-border); border-radius: 99px; background: var(--dl-surface); color: var(--dl-muted);
  }
  .checks .passed { border-color: currentColor; color: var(--dl-succeeded); }
  .checks .failed { border-color: currentColor; color: var(--dl-failed); }
  .checks p { order: 1; overflow-wrap: anywhere; }
  .notes .problem { flex: 1 1 100%; }
  .tools { display: flex; flex-wrap: wrap; gap: 6px; font-size: 13px; }
  [aria-pressed="true"] { border-color: var(--dl-accent); color: var(--dl-accent); box-shadow: inset 0 0 0 1px; }
  .code-tools { display: flex; flex-wrap: wrap; margin-left: auto; font-size: clamp(12px, 1vw, 13px); }
  .tool { display: flex; align-items: center; gap: 4px; padding: 4px clamp(4px, 0.5vw, 6px); border-radius: 6px; color: var(--dl-accent); font-weight: 600; white-space: nowrap; }
  .tool:hover:enabled { background: var(--dl-canvas); }
  .tally { padding: 0 5px; border-radius: 99px; background: var(--dl-accent); color: var(--dl-surface); font-size: 11px; }
`;

const layout = css`
  body { margin: 0; background: var(--dl-canvas); }
  dagling-page { display: flex; flex-direction: column; gap: 8px; height: 100dvh; min-height: 600px; padding: 10px 12px 12px; }
  main { flex: 1; display: grid; grid-template: auto minmax(0, 1fr) / auto minmax(0, 1fr); gap: 8px; min-height: 0; }
  .desk {
    display: flex; flex-direction: column; gap: 8px; width: clamp(340px, 100vw - 900px, 38vw);
    min-width: 340px; max-width: 70vw; overflow: hidden; resize: horizontal;
  }
  .desk > *, .sweep, dagling-comparison { overflow: hidden; border: 1px solid var(--dl-border); border-radius: 12px; background: var(--dl-surface); }
  dagling-source { flex: 4 1 0; }
  dagling-lesson { flex: 3.4 1 0; }
  dagling-lesson[size="folded"] { flex: none; height: 41px; }
  dagling-lesson[size="tall"] { flex-grow: 24; }
  dagling-output[hidden], dagling-output.empty { display: none; }
  :is(dagling-lesson, dagling-comparison) ~ dagling-output { height: clamp(132px, 17dvh, 260px); }
  .results { container-type: inline-size; display: flex; flex-direction: column; gap: 8px; overflow: auto; }
  .views { flex: 1; display: grid; grid-template-columns: minmax(0, 1fr); }
  /* A wide view, or a pair, takes the height it is given. Asking for its own costs ten times as much, at each change. */
  @container (width >= 820px) { .views { grid-template-rows: minmax(0, 1fr); min-height: 420px; } }
  .views.two { grid-template: auto minmax(0, 1fr) / repeat(2, minmax(0, 1fr)); grid-auto-flow: column; gap: 4px 8px; min-height: 560px; }
  .side { font-size: 13px; font-weight: 600; }
  .side b { display: inline-block; margin-right: 6px; padding: 0 7px; border-radius: 5px; background: var(--dl-text); color: var(--dl-surface); }
  dagling-view { --dagling-graph-height: 160px; }
  dagling-output, dagling-comparison { flex: none; height: clamp(140px, 25dvh, 340px); }
  .notice { order: -1; padding: 6px 12px; border-left: 3px solid var(--dl-killed); border-radius: 4px; background: var(--dl-surface); }
  .welcome { display: grid; justify-items: center; gap: 6px; max-width: 420px; color: var(--dl-muted); }
  .welcome img { width: 48px; }
  .welcome h2 { color: var(--dl-text); font-size: 18px; }
  [data-drop]::after {
    content: "Drop input files, or a history"; position: fixed; inset: 10px; z-index: 300; display: grid; place-items: center;
    border: 3px dashed var(--dl-accent); border-radius: 16px; pointer-events: none;
    background: color-mix(in srgb, var(--dl-surface) 88%, transparent); color: var(--dl-accent);
    font-size: 24px; font-weight: 700; text-align: center;
  }
  [data-drop="editor"]::after { content: "Drop code to open it, or input files"; }
`;

const sweep = css`
  .sweep { flex: none; display: grid; gap: 8px; padding: 8px 8px 8px 14px; }
  .sweep > div { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 10px; }
  .sweep p { flex: 1 1 200px; white-space: pre-wrap; overflow-wrap: anywhere; }
  .sweep .stale { margin-right: 6px; }
  .sweep figure { flex: 1 1 200px; align-self: start; min-width: 0; margin: 0; }
  .sweep pre { max-height: 72px; padding: 4px 8px; overflow: auto; border-radius: 6px; background: var(--dl-canvas); }
`;

const dialog = css`
  dialog {
    width: 480px; padding: 18px 20px 20px; border: 1px solid var(--dl-border); border-radius: 14px;
    background: var(--dl-surface); color: inherit;
  }
  dialog::backdrop { background: #0008; }
  dialog[open], dialog form { display: grid; gap: 12px; }
  dialog h2 { font-size: 17px; }
  dialog .close { position: absolute; top: 14px; right: 14px; }
  dialog label { display: grid; gap: 2px; font-size: 13px; }
  dialog .fields { display: grid; grid-template-columns: 1fr 1fr; gap: 8px 12px; }
  dialog .tick { display: flex; align-items: center; gap: 6px; }
  ::placeholder { color: var(--dl-muted); }
  dialog input.control { width: 100%; }
  dialog textarea.control { height: auto; padding: 6px 10px; color: inherit; white-space: pre; resize: vertical; }
  dialog .primary { justify-self: end; padding: 0 18px; }
`;

const small = css`
  @media (width < 900px) {
    dagling-page { height: auto; padding: 10px; }
    main { display: flex; flex-direction: column; }
    .desk { width: auto; min-width: 0; max-width: none; resize: none; }
    dagling-source { flex: none; height: 380px; }
    .desk dagling-lesson { flex: none; max-height: 340px; }
    .desk dagling-lesson[size="tall"] { max-height: none; }
    dagling-view { --dagling-graph-height: 400px; }
    /* What is above the view has a fixed height, so that the playback buttons do not move. */
    .desk dagling-output, dagling-comparison { height: 260px; }
    .desk dagling-output.empty { display: flex; }
    .notice { order: 0; }
    .checks { display: grid; gap: 4px; scroll-margin-top: 8px; }
    .checks p { height: 4.35em; overflow: auto; }
    .views.two { display: flex; flex-direction: column; min-height: auto; }
  }
  @media (width < 560px) {
    h1 { flex: 1 1 130px; order: -2; margin: 0; }
    .offline { flex: 1 1 calc(100% - 200px); min-width: 0; }
    .offline, .theme { order: -1; }
    .bar select { flex: 1 1 40%; min-width: 0; max-width: none; }
    .input { flex: 1 1 100%; max-width: none; }
    .actions {
      position: fixed; inset: auto 0 0; z-index: 250; padding: 8px 10px;
      border-top: 1px solid var(--dl-border); background: var(--dl-canvas);
    }
    dagling-page { padding-bottom: 64px; }
    html { scroll-padding-bottom: 60px; }
    .bar .action, .tools .control { flex: 1; }
    .tools { flex: 1 1 100%; }
    .tools .control { padding: 0 6px; }
  }
`;

export const pageStyles = [
  changeStyles,
  staleStyles,
  inputListStyles,
  toolbar,
  layout,
  sweep,
  dialog,
  small,
];
