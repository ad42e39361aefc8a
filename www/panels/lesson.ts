import { css, html, LitElement, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { define } from "../ui/define.js";
import { icon } from "../ui/icons.js";
import { theme } from "../ui/theme.js";
import { markdown } from "./markdown.js";
import { panelStyles } from "./panel-styles.js";

const SIZES = ["folded", "usual", "tall"] as const;

const styles = css`
  header { gap: 4px; padding-right: 8px; border-bottom: 1px solid var(--dl-border); }
  h2 { flex: 1; font-size: 15px; }
  .body { display: grid; align-content: start; gap: 8px; padding: 8px 14px 12px; font-size: 14px; }
  .body[hidden] { display: none; }
  h3 { margin-top: 4px; font-size: 14px; }
  ul, ol { padding-left: 20px; list-style: revert; }
  code, pre { border-radius: 4px; background: var(--dl-canvas); }
  img { max-width: 100%; }
  hr { width: 100%; margin: 0; border: 0; border-top: 1px solid var(--dl-border); }
  blockquote { display: grid; gap: 8px; margin: 0; padding-left: 10px; border-left: 3px solid var(--dl-border); }
  table { justify-self: start; border-collapse: collapse; overflow-wrap: anywhere; }
  th, td { padding: 2px 8px; border: 1px solid var(--dl-border); }
  code { padding: 1px 3px; }
  pre { padding: 6px 8px; white-space: pre-wrap; overflow-wrap: anywhere; }
`;

/** `<dagling-lesson>` shows a lesson's text, in as much room as the reader wants. */
export class LessonElement extends LitElement {
  static override styles = [theme, panelStyles, styles];
  static override properties = { name: {}, text: {}, folder: {}, size: { reflect: true } };
  declare name: string;
  declare text: string;
  /** Where its images and files are, in the site's lessons. */
  declare folder: string;
  declare size: (typeof SIZES)[number];

  override render(): TemplateResult {
    const step = (label: string, by: 1 | -1): TemplateResult => {
      const size = SIZES[SIZES.indexOf(this.size) + by];
      return html`<button class="control square" aria-label=${label} title=${label} ?disabled=${!size}
        @click=${() => Object.assign(this, { size })}>${icon(by > 0 ? "plus" : "minus")}</button>`;
    };
    const base = new URL(`lessons/${encodeURIComponent(this.folder)}/`, document.baseURI);
    return html`
      <header>
        <h2 class="clip">${this.name}</h2>
        ${step("Less room for the text", -1)}${step("More room for the text", 1)}
      </header>
      <div class="body" role="region" aria-label="Instructions" tabindex="0" ?hidden=${this.size === "folded"}>${guard([this.text, this.folder], () => markdown(this.text, base))}</div>`;
  }
}

define("dagling-lesson", LessonElement);
