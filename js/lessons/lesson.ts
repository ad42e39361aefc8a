// The formats of lesson.json and index.json. Instructors write both by hand, so each mistake is named.

import { DaglingError, preview, type SessionOptions } from "dagling";
import { MEASURES, type MeasureName } from "./measures.js";
import { CACHING, ENGINE_COUNTERS, OPERATORS } from "./names.js";

const VERSION = 1;
const STARTERS = { python: "starter.py", javascript: "starter.js" };

export type Language = keyof typeof STARTERS;

export interface Lesson {
  title: string;
  language: Language;
  /** Like `inputs`, the name of a file in the lesson's folder. */
  starter: string;
  /** For `createSession`, which is what checks them. Faults are among them. */
  options: SessionOptions;
  inputs: string[];
  checks: Check[];
}

export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

export type Check = { name: string; points: number; hint?: string } & (
  | { output: string[]; anyOrder?: boolean }
  | ({ measure: MeasureName } & Bounds)
  | ({ counter: string } & Bounds)
  | { banned: string[] }
  | { required: string[] }
);

/** What a field must be, in words and as a test. */
type Rule = [wanted: string, holds: (value: unknown) => boolean];
type Fields = Record<string, unknown>;

const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value: unknown): value is string => typeof value === "string";
const matches = (pattern: RegExp) => (value: unknown) => isText(value) && pattern.test(value);
const listOf =
  (holds: Rule[1], fewest = 1) =>
  (value: unknown) =>
    Array.isArray(value) && value.length >= fewest && value.every(holds);
const oneOf = (names: string[]): Rule => [
  `one of ${names.join(", ")}`,
  (value) => isText(value) && names.includes(value),
];

/** It goes into paths and URLs as it is, and can lead nowhere else. */
const isPlainName = matches(/^\w[\w.-]*$/);
const PLAIN_NAMES = 'names of ASCII letters, digits, "_", "-" and "."';

const TEXT: Rule = ["text", matches(/\S/)];
const AMOUNT: Rule = [
  "a number, 0 or more",
  (value) => Number.isFinite(value) && Number(value) >= 0,
];
const NAMES: Rule = ['a list of operators, such as ["groupByKey"]', listOf(isText)];
const BOUNDS = { atLeast: AMOUNT, atMost: AMOUNT };

const CHECK_KINDS: Record<string, Record<string, Rule>> = {
  output: {
    output: ["a list of the lines to print", listOf(isText)],
    anyOrder: ["true or false", (value) => typeof value === "boolean"],
  },
  measure: { measure: oneOf(Object.keys(MEASURES)), ...BOUNDS },
  counter: { counter: ['a name such as "TaskCounter.OUTPUT_BYTES"', matches(/.\../)], ...BOUNDS },
  banned: { banned: NAMES },
  required: { required: NAMES },
};

/** Takes lesson.json, as its text or as data. */
export function parseLesson(json: unknown): Lesson {
  const where = "lesson.json";
  const data = open(where, json, "dagling-lesson");
  checkFields(where, data, ["title", "language", "checks"], {
    title: TEXT,
    language: oneOf(Object.keys(STARTERS)),
    options: ["an object of session options", isObject],
    inputs: [`a list of file ${PLAIN_NAMES}`, listOf(isPlainName, 0)],
    checks: ["a list of one or more objects", listOf(isObject)],
  });
  const { title, language, options = {}, inputs = [] } = data as unknown as Lesson;
  if ("files" in options) refuse(where, 'name files in "inputs", and not in "options"');
  const checks = (data.checks as Fields[]).map((check, index) =>
    parseCheck(`${where}: check ${index + 1}`, check),
  );
  const twin = checks.find(({ name }, index) => checks.findIndex((c) => c.name === name) < index);
  if (twin) refuse(where, `two checks are named ${preview(twin.name)}`);
  if (checks.filter((check) => "output" in check).length > 1)
    refuse(where, 'a job has one output, so only one check can have "output"');
  return { title, language, starter: STARTERS[language], options, inputs, checks };
}

/** Takes index.json, as its text or as data, and gives the lessons' folders in order. */
export function parseLessonIndex(json: unknown): string[] {
  const data = open("index.json", json, "dagling-lessons");
  checkFields("index.json", data, ["lessons"], {
    lessons: ["a list of folder names", listOf(isText, 0)],
  });
  const odd = (data.lessons as string[]).find((name) => !isPlainName(name));
  if (odd !== undefined)
    refuse("index.json", `"lessons" has ${preview(odd)}; use folder ${PLAIN_NAMES}`);
  return data.lessons as string[];
}

/** Output as it is compared: without a byte order mark, blank lines, or space at a line's ends. */
export function toLines(text: string): string[] {
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter(Boolean);
}

function parseCheck(where: string, data: Fields): Check {
  const kinds = Object.keys(CHECK_KINDS);
  const [kind, other] = kinds.filter((kind) => kind in data);
  if (!kind || other) refuse(where, `it needs exactly one of ${kinds.join(", ")}`);
  const rules = { name: TEXT, points: AMOUNT, hint: TEXT, ...CHECK_KINDS[kind] };
  checkFields(where, data, ["name"], rules);
  const { atLeast, atMost } = data as Bounds;
  if ("atMost" in rules && atLeast === undefined && atMost === undefined)
    refuse(where, 'it needs "atLeast", "atMost" or both');
  if (Number(atLeast) > Number(atMost)) refuse(where, '"atLeast" is more than "atMost"');
  if (kind === "banned" || kind === "required") checkOperators(where, data[kind] as string[]);
  if (kind === "counter") checkCounter(where, data.counter as string);
  return { points: 1, ...data } as Check;
}

function checkOperators(where: string, names: string[]): void {
  const known = [...OPERATORS, ...CACHING];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const plain = (name: string): string => name.toLowerCase().replace(/[\W_]/g, "");
  const meant = known.find((name) => plain(name) === plain(unknown));
  const advice = meant ? `did you mean "${meant}"?` : "name a transformation or an action";
  refuse(where, `no stage can show ${preview(unknown)}; ${advice}`);
}

/** A job's own counters can have any name, in a group that does not look like one of the engine's. */
function checkCounter(where: string, path: string): void {
  const isLikeOurs = /(^|\.)(task|dag)_?counters?\./i.test(path);
  if (isLikeOurs && !ENGINE_COUNTERS.includes(path))
    refuse(
      where,
      `the engine has no counter ${preview(path)}; it has ${ENGINE_COUNTERS.join(", ")}`,
    );
}

function open(where: string, json: unknown, wanted: string): Fields {
  let data = json;
  try {
    // Trimming also drops a byte order mark.
    if (isText(json)) data = JSON.parse(json.trimStart());
  } catch (error) {
    refuse(where, `it is not JSON: ${(error as Error).message}`);
  }
  const { format, version, ...rest }: Fields = isObject(data) ? data : {};
  if (format !== wanted) refuse(where, `it must be an object with "format": "${wanted}"`);
  if (version !== VERSION)
    refuse(where, `its "version" is ${preview(version)}, and this dagling reads ${VERSION}`);
  return rest;
}

function checkFields(where: string, data: Fields, needed: string[], rules: Record<string, Rule>) {
  const known = Object.keys(rules);
  const unknown = Object.keys(data).find((key) => !known.includes(key));
  if (unknown !== undefined)
    refuse(where, `unknown key ${preview(unknown)}; the keys are ${known.join(", ")}`);
  for (const [key, [wanted, holds]] of Object.entries(rules)) {
    if (data[key] === undefined && needed.includes(key)) refuse(where, `"${key}" is missing`);
    if (data[key] !== undefined && !holds(data[key]))
      refuse(where, `"${key}" must be ${wanted}, not ${preview(data[key])}`);
  }
}

function refuse(where: string, problem: string): never {
  throw new DaglingError("BAD_INPUT", `${where}: ${problem}`);
}
