// The marker for a result whose job has been edited since it ran.
import { css, html, nothing, type TemplateResult } from "lit";

/** `edits` is the result of `describeEdits`. Renders nothing if the result is current. */
export function renderStaleMarker(edits: string | undefined): TemplateResult | typeof nothing {
  if (!edits) return nothing;
  return html`<span class="stale"><b>Out of date:</b> ${edits} changed.</span>`;
}

export const staleStyles = css`
  .stale {
    padding: 1px 8px; border-radius: 5px; font-size: 12px; font-weight: 400; color: var(--dl-killed);
    background: color-mix(in srgb, var(--dl-killed) 10%, var(--dl-surface));
    box-decoration-break: clone;
  }
`;
