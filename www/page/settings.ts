import { createSession, type SessionOptions } from "dagling";
import { html, nothing, type TemplateResult } from "lit";
import { loadEngine } from "../sandbox/assets.js";
import { messageOf } from "../ui/message.js";
import { openDialog } from "./dialog.js";

const NUMBERS = [
  { name: "containers", label: "Containers", usual: "4" },
  { name: "slotsPerContainer", label: "Slots in a container", usual: "1" },
  { name: "defaultParallelism", label: "Default parallelism", usual: "not set" },
  { name: "maxFailedAttempts", label: "Attempts for a task", usual: "4" },
  { name: "attemptTimeoutMs", label: "Attempt timeout, in ms", usual: "none" },
  { name: "seed", label: "Seed", usual: "0" },
] as const;

/** Calls `apply` only with settings that the engine accepts. */
export function editSettings(
  settings: SessionOptions,
  apply: (settings: SessionOptions) => void,
): void {
  const { speculation, dagPriority, ...rest } = settings;
  const others = Object.entries(rest).filter(([key]) => !NUMBERS.some(({ name }) => name === key));
  const form = (problem?: string): TemplateResult => html`
    <form @submit=${submit}>
      <div class="fields">${NUMBERS.map(
        ({ name, label, usual }) => html`<label>${label}
          <input class="control" type="number" min="0" name=${name} placeholder=${usual} value=${settings[name] ?? nothing} /></label>`,
      )}</div>
      <label class="tick"><input type="checkbox" name="speculation" ?checked=${speculation} />Speculation: start a copy of a slow attempt</label>
      <label class="tick"><input type="checkbox" name="concurrent" ?checked=${dagPriority === "concurrent"} />DAGs take turns, and the oldest does not go first</label>
      <label>Other session options, as JSON
        <textarea class="control mono" name="others" rows="8" spellcheck="false"
          placeholder='{ "faults": [{ "kind": "random", "rate": 0.2 }] }'
          .defaultValue=${others.length > 0 ? JSON.stringify(Object.fromEntries(others), null, 2) : ""}></textarea></label>
      ${problem ? html`<p class="problem" role="alert">${problem}</p>` : nothing}
      <button class="control primary">Apply</button>
    </form>`;
  const dialog = openDialog("Session settings", form());

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      const chosen = readForm(new FormData(event.target as HTMLFormElement));
      await loadEngine();
      (await createSession(chosen)).close();
      apply(chosen);
      dialog.close();
    } catch (error) {
      dialog.show(form(messageOf(error)));
    }
  }
}

function readForm(form: FormData): SessionOptions {
  const settings: SessionOptions = { ...JSON.parse(String(form.get("others")).trim() || "{}") };
  for (const { name } of NUMBERS) if (form.get(name)) settings[name] = Number(form.get(name));
  if (form.has("speculation")) settings.speculation = true;
  if (form.has("concurrent")) settings.dagPriority = "concurrent";
  return settings;
}
