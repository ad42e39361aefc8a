import { html, type TemplateResult } from "lit";
import { messageOf } from "../ui/message.js";
import { openDialog } from "./dialog.js";
import { makeLink, type Shared } from "./share-link.js";

export async function offerLink(shared: Shared): Promise<void> {
  let link: string;
  try {
    link = await makeLink(shared);
  } catch (error) {
    const problem = `This code cannot go in a link: ${messageOf(error)}. Download it instead.`;
    return void openDialog("Share", html`<p class="problem" role="alert">${problem}</p>`);
  }
  const content = (note = ""): TemplateResult => html`
    <p>The link holds the code, the settings and the faults you have added. It holds none of your
      files, and nothing is sent to a server.</p>
    <input class="control mono" aria-label="Link" readonly .value=${link}
      @focus=${({ target }: Event) => (target as HTMLInputElement).select()} />
    <p><button class="control primary" @click=${copy}>Copy</button> <span aria-live="polite">${note}</span></p>`;
  const dialog = openDialog("Share", content());

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(link);
      dialog.show(content("Copied."));
    } catch {
      dialog.show(content("The browser refused. Select the link and copy it."));
    }
  }
}
