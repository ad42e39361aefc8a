import { css } from "lit";

export const frameStyles = css`
  :host { display: block; container-type: inline-size; overflow: clip; }
  :host([hidden]) { display: none; }
  /* It does not clip: without a GPU, a rounded clip over what moves doubles the cost of compositing. */
  .frame {
    display: grid; height: 100%;
    grid-template:
      "head inspector" auto "graph inspector" minmax(var(--dagling-graph-height, 300px), 1fr)
      "transport inspector" auto "dock inspector" auto "below inspector" auto / minmax(0, 1fr) clamp(290px, 30cqw, 360px);
    border: 1px solid var(--dl-border); border-radius: 12px; background: var(--dl-surface);
  }
  /* Their scroll bars would cover the corner. */
  dagling-inspector, .compact .dock { overflow: clip; border-bottom-right-radius: inherit; }
  @container (width >= 820px) { .frame.compact { grid-template-columns: minmax(0, 1fr) 0; } }
  header {
    grid-area: head; display: flex; align-items: center; gap: 4px 12px;
    min-height: 46px; padding: 7px 14px; border-bottom: 1px solid var(--dl-border);
  }
  .id { font-size: 11px; }
  .name { max-width: min(320px, 100%); font-size: 15px; font-weight: 700; }
  select.name { display: block; font-size: 14px; }
  [role="status"] { flex: 1 1 0; min-width: 110px; display: flex; align-items: center; gap: 4px 10px; }
  .progress { flex: none; font-size: 13px; }
  .over { position: absolute; top: 8px; left: 14px; z-index: 2; display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
  .stage { grid-area: graph; position: relative; display: flex; flex-direction: column; background: var(--dl-canvas); }
  .stage .problem { margin: 12px; }
  dagling-graph { flex: 1; }
  .empty { margin: auto; padding: 24px; text-align: center; }
  .still { --dl-motion: paused; }
  .transport { grid-area: transport; border-top: 1px solid var(--dl-border); }
  .dock {
    grid-area: dock; position: relative; display: flex; flex-direction: column;
    min-height: 0; max-height: var(--dagling-timeline-height, 260px); border-top: 1px solid var(--dl-border);
  }
  .tabs { position: absolute; top: 4px; left: 8px; z-index: 1; display: flex; gap: 2px; font-size: 13px; }
  .tabs button { height: 26px; margin: 0 6px; border-bottom: 2px solid transparent; color: var(--dl-muted); font-weight: 600; }
  .tabs [aria-pressed="true"] { border-color: var(--dl-accent); color: var(--dl-text); }
  .below { grid-area: below; display: block; }
  /* Its content scrolls, and does not stretch the frame. */
  dagling-inspector { grid-area: inspector; contain: size; border-left: 1px solid var(--dl-border); }
  @container (width < 520px) {
    header { flex-wrap: wrap; }
    .progress { width: 100%; }
  }
  @container (width < 820px) {
    .frame {
      grid-template: "head" auto "graph" minmax(var(--dagling-graph-height, 420px), 1fr)
        "transport" auto "dock" auto "inspector" auto "below" auto / minmax(0, 1fr);
    }
    dagling-inspector {
      contain: none; max-height: 420px; border-left: 0; border-top: 1px solid var(--dl-border);
    }
  }
`;
