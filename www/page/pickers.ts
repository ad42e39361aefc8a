// The toolbar's choices: what to work on, and on which input.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { count } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import type { Desk } from "./desk.js";
import { EXAMPLES } from "./examples.js";

export interface Choice {
  readonly id: string;
  readonly title: string;
}

type Pick = (id: string) => void;

const option = ({ id, title }: Choice, picked: string): TemplateResult =>
  html`<option value=${id} .selected=${live(id === picked)}>${title}</option>`;

function picker(label: string, options: unknown, isPicked: boolean, pick: Pick): TemplateResult {
  return html`
    <select class="control ${isPicked ? "picked" : ""}" aria-label=${label}
      @change=${({ target }: Event) => pick((target as HTMLSelectElement).value)}>
      ${isPicked ? nothing : html`<option value="" disabled .selected=${live(true)}>${label}s…</option>`}
      ${options}
    </select>`;
}

export function examplePicker(picked: string, pick: Pick): TemplateResult {
  const groups = [...new Set(EXAMPLES.map(({ group }) => group))].map(
    (label) =>
      html`<optgroup label=${label}>${EXAMPLES.filter(({ group }) => group === label).map(
        ({ file, title }) => option({ id: `example:${file}`, title }, picked),
      )}</optgroup>`,
  );
  return picker("Example", groups, picked.startsWith("example:"), pick);
}

export function lessonPicker(
  lessons: readonly Choice[],
  picked: string,
  pick: Pick,
): TemplateResult {
  const options = lessons.map((lesson) => option(lesson, picked));
  return picker(
    "Lesson",
    options,
    lessons.some(({ id }) => id === picked),
    pick,
  );
}

export function inputPicker(
  { work, inputs, edited }: Desk,
  add: (files: File[]) => void,
): TemplateResult {
  const choose = ({ target }: Event): void => {
    const input = target as HTMLInputElement;
    add([...(input.files ?? [])]);
    // So that choosing the same file again, after editing it, is still a change.
    input.value = "";
  };
  const unused = work?.ignoresText && !edited;
  const lessonNames = [...(work?.lesson?.inputs.keys() ?? [])].join(", ");
  const fileCount = inputs.files.length;
  const ownFiles = fileCount > 0 ? count(fileCount, "input file") : undefined;
  const summary = work?.lesson
    ? lessonNames || (ownFiles ?? "No input")
    : (ownFiles ?? "Sample text");
  const text = html`${summary} <span class="muted">· choose or drop ${fileCount > 0 ? "more" : "a file"}</span>`;
  return html`
    <div class="input">
      <label class="control file">
        ${icon("file")}<span class="clip">${unused ? "This example makes its own data" : text}</span>
        <input type="file" multiple aria-label="Text file" title=${lessonNames} ?disabled=${unused} @change=${choose} />
      </label>
    </div>`;
}
