import { css } from "lit";
import { staleStyles } from "../ui/stale.js";

/** A titled panel whose body scrolls. */
export const panelStyles = css`
  ${staleStyles}
  :host > .stale { flex: none; margin: -4px 14px 4px; }
  :host { display: flex; flex-direction: column; min-width: 0; min-height: 0; font-size: 13px; }
  header { flex: none; display: flex; align-items: center; gap: 10px; height: 40px; padding: 0 14px; }
  header .muted { flex: 1; font-size: 12px; }
  header .control { min-width: 26px; height: 26px; }
  .body { position: relative; flex: 1; padding-bottom: 10px; overflow: auto; outline-offset: -2px; }
`;
