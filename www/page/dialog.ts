import { html, render, type TemplateResult } from "lit";
import { icon } from "../ui/icons.js";

export interface Dialog {
  show(content: TemplateResult): void;
  close(): void;
}

/** A modal dialog that is in the document only while it is open. */
export function openDialog(title: string, content: TemplateResult): Dialog {
  const dialog = Object.assign(document.createElement("dialog"), { ariaLabel: title });
  const close = (): void => dialog.close();
  const show = (content: TemplateResult): void =>
    void render(
      html`<h2>${title}</h2>${content}
        <button class="control square close" aria-label="Close" @click=${close}>${icon("cross")}</button>`,
      dialog,
    );
  dialog.addEventListener("close", () => dialog.remove());
  show(content);
  document.body.append(dialog);
  dialog.showModal();
  return { show, close };
}
