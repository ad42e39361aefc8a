// Lists the visitor's input files, each with its role and a button that removes it.
import { css, html, nothing, type TemplateResult } from "lit";
import { isCompressed, MAIN_INPUT } from "../../js/main-input.js";
import { icon } from "../ui/icons.js";
import { ignoreRepeatedClicks } from "../ui/single-click.js";
import type { Desk } from "./desk.js";
import type { InputFile } from "./input-store.js";
import type { Inputs } from "./inputs.js";

const dateFormat = new Intl.DateTimeFormat("en-GB", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});

export function renderInputList(desk: Desk): TemplateResult | typeof nothing {
  const { inputs } = desk;
  if (inputs.files.length === 0) return nothing;
  const renderFile = (file: InputFile): TemplateResult => {
    const { name, contents, copiedAtMs } = file;
    const role = describeRole(name, desk);
    return html`
      <li>
        <span class="mono clip" title=${name}>${name}</span>
        ${role ? html`<b>${role}</b>` : nothing}
        <span class="muted">${formatSize(contents.size)}, copied ${dateFormat.format(copiedAtMs)}</span>
        <button aria-label="Remove ${name}" title="Remove this file"
          @click=${ignoreRepeatedClicks(() => inputs.remove(name))}>${icon("cross")}</button>
      </li>`;
  };
  return html`<ul class="inputs" aria-label="Input files">${inputs.files.toReversed().map(renderFile)}</ul>`;
}

function describeRole(name: string, { work, mainInputName }: Desk): string | undefined {
  if (work?.lesson?.inputs.has(name)) return "not used: the lesson has its own";
  if (name !== mainInputName || name === MAIN_INPUT) return undefined;
  return isCompressed(name) ? "compressed: textFile needs this name" : `also ${MAIN_INPUT}`;
}

function formatSize(byteCount: number): string {
  if (byteCount < 1000) return `${byteCount} B`;
  if (byteCount < 999_500) return `${Math.round(byteCount / 1e3)} kB`;
  return `${(byteCount / 1e6).toFixed(1)} MB`;
}

/** Returns a message for each condition of `inputs` that the visitor must act on. */
export function listInputWarnings({ files, unstoredNames, unreadableCount }: Inputs): string[] {
  const outdatedNames = files.filter(({ isOutdated }) => isOutdated).map(({ name }) => name);
  return [
    outdatedNames.length > 0 &&
      `Changed or moved on disk since you chose it: ${outdatedNames.join(", ")}. Jobs read the earlier copy until you choose the file again.`,
    unstoredNames.length > 0 &&
      `This browser would not store these input files, so choose them again after a reload: ${unstoredNames.join(", ")}.`,
    unreadableCount > 0 &&
      `Stored inputs that are damaged or from a newer lab, and are not used: ${unreadableCount}.`,
  ].filter((message) => message !== false);
}

export const inputListStyles = css`
  .inputs { flex: 1 1 100%; display: flex; flex-wrap: wrap; gap: 4px 6px; min-width: 0; max-height: 92px; overflow: auto; font-size: 12px; }
  .inputs li {
    display: flex; flex-wrap: wrap; align-items: center; gap: 0 6px; position: relative; max-width: 100%; min-height: 28px; padding: 1px 30px 1px 10px;
    border: 1px solid var(--dl-border); border-radius: 8px; background: var(--dl-surface);
  }
  .inputs b { color: var(--dl-accent); font-weight: 600; }
  .inputs button { position: absolute; top: 1px; right: 2px; display: flex; padding: 4px; border-radius: 6px; outline-offset: -2px; }
`;
