// Reads a lesson and its hidden cases. Everything is checked here, before any student is marked.

import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { createSession, preview } from "dagling";
import { type Bounds, type Lesson, parseLesson, parseLessonIndex } from "dagling/lessons";
import { asInput, InputError } from "../exit.js";
import { readJson, readUtf8, trying } from "../input.js";

/** One set of inputs, and the lesson as it applies to them. */
export interface Case {
  lesson: Lesson;
  files: Map<string, Uint8Array>;
  hidden: boolean;
}

const OUR_LESSONS = join(import.meta.dirname, "www/lessons");
const OUR_ANSWERS = join(import.meta.dirname, "../answers");
const [EXPECTED, LIMITS] = ["expected.txt", "limits.json"];

const read = (file: string): Uint8Array => trying(`read ${file}`, () => readFileSync(file));

const list = (folder: string): string[] =>
  trying(`read ${folder}`, () => readdirSync(folder))
    .filter((name) => !name.startsWith("."))
    .sort();

/** `name` is a folder or one of dagling's own lessons. The public case comes first. */
export async function readCases(name: string, hiddenIn: string | undefined): Promise<Case[]> {
  const isOurs = !existsSync(join(name, "lesson.json"));
  const folder = isOurs ? await ourLesson(name) : name;
  const data = await readJson(join(folder, "lesson.json"));
  const lesson = await asInput(folder, () => parseLesson(data));
  (await asInput(`${folder}: lesson.json`, () => createSession(lesson.options))).close();
  const files = new Map(lesson.inputs.map((input) => [input, read(join(folder, input))]));
  const open: Case = { lesson, files, hidden: false };

  const secrets = hiddenIn ?? (isOurs ? join(OUR_ANSWERS, name, "hidden") : undefined);
  if (secrets === undefined) return [open];
  const folders = list(secrets)
    .map((entry) => join(secrets, entry))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (folders.length === 0)
    throw new InputError(`${secrets} has no cases: each is a folder of inputs and ${EXPECTED}`);
  if (`${realpathSync(secrets)}${sep}`.startsWith(`${realpathSync(folder)}${sep}`))
    throw new InputError(`${secrets} is inside the lesson, which students can download; move it`);
  return [open, ...(await Promise.all(folders.map((path) => readHidden(path, open, data))))];
}

async function ourLesson(name: string): Promise<string> {
  const names = parseLessonIndex(await readJson(join(OUR_LESSONS, "index.json")));
  if (names.includes(name)) return join(OUR_LESSONS, name);
  throw new InputError(`${name} is not a folder with a lesson.json, or one of ${names.join(", ")}`);
}

async function readHidden(folder: string, open: Case, data: unknown): Promise<Case> {
  const { inputs, checks } = open.lesson;
  const files = new Map(open.files);
  for (const name of list(folder).filter((name) => name !== EXPECTED && name !== LIMITS)) {
    // Left unread, a misnamed input would mark every right answer wrong.
    if (!inputs.includes(name))
      throw new InputError(`${join(folder, name)} is not one of the inputs: ${inputs.join(", ")}`);
    files.set(name, read(join(folder, name)));
  }

  const limits = await readLimits(join(folder, LIMITS), open.lesson);
  const adapted = checks.map((check) =>
    "output" in check
      ? { ...check, output: [readUtf8(join(folder, EXPECTED)).toString()] }
      : { ...check, ...limits.get(check.name) },
  );
  const lesson = await asInput(folder, () => parseLesson({ ...Object(data), checks: adapted }));
  return { lesson, files, hidden: true };
}

/** Other bounds for some checks, by name, as larger inputs need. */
async function readLimits(file: string, { checks }: Lesson): Promise<Map<string, Bounds>> {
  const limits = Object.entries<Bounds>(existsSync(file) ? Object(await readJson(file)) : {});
  for (const [name, bounds] of limits) {
    if (!checks.some((check) => check.name === name))
      throw new InputError(`${file}: no check is named ${preview(name)}`);
    const keys = Object.keys(bounds ?? {});
    if (keys.length === 0 || keys.some((key) => key !== "atLeast" && key !== "atMost"))
      throw new InputError(`${file}: ${preview(name)} must be an object of "atLeast" or "atMost"`);
  }
  return new Map(limits);
}
