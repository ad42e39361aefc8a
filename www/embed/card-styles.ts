import { css } from "lit";

export const cardStyles = css`
  :host {
    --dl-code-size: var(--dagling-code-size, 13px);
    --dl-code-height: var(--dagling-code-height, 560px);
    --dl-code-padding: 10px 0 10px 6px;
    --dl-rule: 1px solid var(--dl-border);
    display: block; margin: 1em 0;
    direction: ltr; letter-spacing: normal; text-indent: 0; text-transform: none; white-space: normal;
  }
  .room { container-type: inline-size; }
  /* A container has no width of its own, which a table cell or a flex box would go by. */
  :host::before { content: ""; display: grid; grid-template-columns: minmax(240px, 720px); }
  .card {
    overflow: hidden; isolation: isolate; border: var(--dl-rule);
    border-radius: var(--dagling-radius, 10px); background: var(--dl-surface);
  }
  [hidden] { display: none; }
  dagling-source::part(header) { height: 44px; gap: 2px; padding: 0 7px 0 14px; background: var(--dl-canvas); }
  dagling-source.bare::part(header) { border: 0; }
  dagling-source::part(editor) { flex: none; min-height: 0; max-height: var(--dl-code-height); overflow: auto; }
  dagling-source::part(plain) { padding: 10px 2px 10px 44px; field-sizing: content; }
  .editable .listing { cursor: text; }
  .tool {
    flex: none; display: flex; align-items: center; gap: 5px; height: 30px; padding: 0 8px;
    border-radius: 8px; color: var(--dl-muted); font-weight: 600;
  }
  .tool:hover { color: var(--dl-accent); }
  .tool .icon { width: 14px; height: 14px; stroke-width: 1.5; }
  .run { flex: none; min-width: 76px; margin-left: 6px; }
  .run .icon { fill: currentColor; width: 13px; height: 13px; }
  .card > .problem { border-radius: 0; font-size: 13px; }
  .picture, .waiting { border-top: var(--dl-rule); background: var(--dl-canvas); text-align: center; }
  .picture { padding: 12px; }
  .picture img { max-width: 100%; vertical-align: middle; }
  .waiting { padding: 14px; }
  dagling-view { --dagling-graph-height: var(--dl-graph-height); border-top: var(--dl-rule); }
  .card { --dl-graph-height: var(--dagling-graph-height, 280px); }
  dagling-view::part(frame) { border: 0; border-radius: 0; }
  dagling-view.no-graph { --dagling-graph-height: 0px; }
  dagling-view.no-graph::part(graph), dagling-view.no-timeline::part(timeline) { display: none; }
  .changes, .notice { padding: 8px 14px; border-top: var(--dl-rule); font-size: 13px; }
  dagling-output { max-height: var(--dagling-output-height, 260px); border-top: var(--dl-rule); }
  /* The graph runs downwards there. */
  @container (width < 482px) { .card { --dl-graph-height: var(--dagling-graph-height, 400px); } }
  @container (width < 420px) {
    .card { --dl-code-size: var(--dagling-code-size, 12px); }
    .tool span { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  }
`;
