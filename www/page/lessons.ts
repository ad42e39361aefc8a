// Lessons are plain files beside the page, so that an instructor needs no build to add one.
import { type Lesson, parseLesson, parseLessonIndex } from "dagling/lessons";
import { asEdited, EXTENSIONS } from "../../js/marks.js";
import { fetchOk } from "../sandbox/downloads.js";
import type { Choice } from "./pickers.js";
import type { Work } from "./work.js";

export interface LoadedLesson {
  readonly folder: string;
  readonly spec: Lesson;
  /** Markdown. */
  readonly text: string;
  readonly inputs: ReadonlyMap<string, Blob>;
}

const getLessonPath = (directory: string, name: string): string =>
  `lessons/${encodeURIComponent(directory)}/${encodeURIComponent(name)}`;

const fetchFrom = (folder: string, name: string): Promise<Response> =>
  fetchOk(getLessonPath(folder, name));

/** Returns the paths of the files that `loadLesson` fetches for the lesson. */
export function listLessonPaths({ folder, spec }: LoadedLesson): string[] {
  const names = ["lesson.json", "lesson.md", spec.starter, ...spec.inputs];
  return names.map((name) => getLessonPath(folder, name));
}

async function loadSpec(folder: string): Promise<Lesson> {
  return parseLesson(await (await fetchFrom(folder, "lesson.json")).text());
}

/** A lesson that is broken is listed by its folder, and says what is wrong when it is picked. */
export async function listLessons(): Promise<Choice[]> {
  const folders = parseLessonIndex(await (await fetchOk("lessons/index.json")).text());
  const choices = folders.map(async (folder, index) => {
    const { title } = await loadSpec(folder).catch(() => ({ title: folder }));
    return { id: `lesson:${folder}`, title: `${index + 1}. ${title}` };
  });
  return Promise.all(choices);
}

export async function loadLesson(folder: string): Promise<Work> {
  // The panel brings a Markdown parser, which the first load does without.
  const [spec] = await Promise.all([loadSpec(folder), import("../panels/lesson.js")]);
  const read = async (name: string): Promise<Blob> => (await fetchFrom(folder, name)).blob();
  const [text, code, ...inputs] = await Promise.all(
    ["lesson.md", spec.starter, ...spec.inputs].map(read),
  );
  return {
    id: `lesson:${folder}`,
    title: spec.title,
    about: "",
    language: spec.language,
    file: `job.${EXTENSIONS[spec.language]}`,
    starter: { code: asEdited(await code.text()), settings: spec.options },
    lesson: {
      folder,
      spec,
      text: await text.text(),
      inputs: new Map(spec.inputs.map((name, index) => [name, inputs[index]])),
    },
  };
}
