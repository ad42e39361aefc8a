// The marker that makes a code block live, and the options that it shares with `<dagling-run>`.
// The embed's loader and `dagling check` both read blocks through this, so it knows no DOM.
import type { Fault, SessionOptions } from "dagling";
import { selectMainInput } from "./main-input.js";
import { decodeFile } from "./utf8.js";

export type Language = "python" | "javascript" | "json";

const PANELS = ["code", "graph", "timeline", "inspector", "output"] as const;
export type Panel = (typeof PANELS)[number];

/** Options as they are written, in a marker or on the element. A flag's value is empty. */
export type Attributes = Record<string, string>;

export interface Block {
  /** Without the marker. */
  code: string;
  attributes: Attributes;
  /** How many lines came before `code`. */
  markerLines: number;
}

export interface Settings {
  autoplay: boolean;
  readonly: boolean;
  breakable: boolean;
  /** The job is meant to fail, and `dagling check` complains if it does not. */
  fails: boolean;
  panels: Panel[] | undefined;
  /** With `faults` added to its own. */
  options: SessionOptions;
  inputs: string[];
  language: Language | undefined;
  src: string | undefined;
  history: string | undefined;
  picture: string | undefined;
  alt: string | undefined;
  label: string | undefined;
}

/** A mistake in a marker or an attribute. */
export class MarkError extends Error {}

const FLAGS = ["autoplay", "readonly", "breakable", "fails"];
const VALUES = "panels faults options inputs language src history picture alt label".split(" ");
/** Given again, these add up. */
const LISTS = ["inputs", "faults"];
export const OPTIONS = [...FLAGS, ...VALUES];

/** By the names that highlighters and file endings give them. */
const LANGUAGES = new Map<string, Language>([
  ...["python", "python3", "py", "py3"].map((name) => [name, "python"] as const),
  ...["javascript", "js", "mjs"].map((name) => [name, "javascript"] as const),
  ...["json", "jsonc", "json5"].map((name) => [name, "json"] as const),
]);

export const EXTENSIONS: Record<Language, string> = {
  python: "py",
  javascript: "js",
  json: "json",
};

export const languageNamed = (name: string): Language | undefined =>
  LANGUAGES.get(name.toLowerCase());

const MARKER = /^\s*(?:#|\/\/)\s*dagling(?:\s*:(.*)|(\s.*)?)$/;

/** As an editor holds text: with LF alone, and no byte order mark. */
export function asEdited(code: string): string {
  return code.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/**
 * Nothing if the block is not marked. `language` is what its fence or class declares, and `marked`
 * says that something else, such as a class, has marked it.
 */
export function readBlock(
  text: string,
  { language, marked = false }: { language?: string; marked?: boolean } = {},
): Block | undefined {
  const declared = languageNamed(language ?? "");
  if (language && !declared && !marked) return undefined;
  const lines = asEdited(text).trimEnd().split("\n");
  const attributes: Attributes = {};
  let markerLines = 0;
  for (const line of lines) {
    const words = markerWords(line);
    if (!words && line.trim()) {
      // In a block that is already marked, a comment with no options changes nothing.
      const misspelled = parseMisspelledMarker(line);
      if (misspelled && (!marked || misspelled.hasOptions))
        throw createMarkerError(line, misspelled.commentPrefix);
      break;
    }
    marked ||= words !== undefined;
    for (const [name, value] of (words ?? []).map(readOption)) {
      if (!LISTS.includes(name) && (attributes[name] ?? value) !== value)
        throw new MarkError(`${name} is given twice`);
      addOption(attributes, name, value);
    }
    markerLines++;
  }
  if (!marked) return undefined;
  const code = dedent(lines.slice(markerLines));
  if (declared) attributes.language ??= declared;
  // Python has no such comment.
  else if (/^\s*\/\//.test(text) && code && !attributes.src && languageOf(code, {}) === "python")
    attributes.language ??= "javascript";
  return { code, attributes, markerLines };
}

/** Code is often indented to match the HTML around it. */
function dedent(lines: string[]): string {
  const margin = lines.reduce(
    (least, line) => (line.trim() ? Math.min(least, line.search(/[^ \t]/)) : least),
    Number.POSITIVE_INFINITY,
  );
  return lines.map((line) => line.slice(margin)).join("\n");
}

/** Without a colon, every word must resemble an option: `# dagling runs this` is a comment. */
function markerWords(line: string): string[] | undefined {
  const marker = MARKER.exec(line);
  if (!marker) return undefined;
  const [, afterColon, afterSpace = ""] = marker;
  const words = wordsOf(afterColon ?? afterSpace);
  return afterColon !== undefined || words.every(resemblesOption) ? words : undefined;
}

/** Whether `word` is an assignment, or a comma-separated list of flags, allowing for typos. */
function resemblesOption(word: string): boolean {
  const resemblesFlag = (name: string): boolean => FLAGS.some((flag) => isSlipFor(flag, name));
  const names = word.toLowerCase().split(/[,;]/).filter(Boolean);
  return /^[\w-]+=/.test(word) || names.every(resemblesFlag);
}

/** A comment whose first word is about as long as "dagling". Captures its prefix, that word and the rest. */
const MARKER_CANDIDATE = /^\s*(#|\/[/*])[#/*!@:\s]*([a-z]{6,8})\b[-:;,.=\s]*(.*)$/i;

/** Parses a comment that would be a marker but for its spelling, letter case or punctuation. */
function parseMisspelledMarker(
  line: string,
): { commentPrefix: string; hasOptions: boolean } | undefined {
  const [, prefix, name, rest] = MARKER_CANDIDATE.exec(line) ?? [];
  if (!name || !isSlipFor("dagling", name.toLowerCase())) return undefined;
  const words = wordsOf(rest.replace(/\*\/\s*$/, ""));
  if (!words.every(resemblesOption)) return undefined;
  return { commentPrefix: prefix === "#" ? "#" : "//", hasOptions: words.length > 0 };
}

/** Whether any line of `text` has a comment that is a misspelled marker. */
export function hasMisspelledMarker(text: string): boolean {
  const comments = text.match(/(?:#|\/[/*]).*/g) ?? [];
  return comments.some((comment) => !markerWords(comment) && parseMisspelledMarker(comment));
}

function createMarkerError(line: string, commentPrefix: string): MarkError {
  const marker = `${commentPrefix} dagling`;
  return new MarkError(
    `"${line.trim()}" is not a valid marker. Write "${marker}" or "${marker}: OPTIONS", or reword the comment`,
  );
}

const QUOTED = /"(?:\\.|[^"\\])*"/g;
const TOKEN = new RegExp(`${QUOTED.source}|.`, "g");

/** They are apart by spaces, and may hold spaces inside quotes or brackets. */
function wordsOf(text: string): string[] {
  const words = [""];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if (token === "[" || token === "{") depth++;
    if (token === "]" || token === "}") depth--;
    if (depth <= 0 && !token.trim()) words.push("");
    else words[words.length - 1] += token;
  }
  return words.filter(Boolean);
}

const noSuchOption = (name: string): MarkError =>
  new MarkError(`there is no option "${name}". The options are ${OPTIONS.join(", ")}`);

/** `name` or `name=value`. */
function readOption(word: string): [name: string, value: string] {
  if (word.replace(QUOTED, "").includes('"'))
    throw new MarkError("the marker has a quote that is never closed");
  const [name, value = ""] = word.split(/=(.*)/);
  if (!OPTIONS.includes(name)) throw noSuchOption(name);
  return [name, value.startsWith('"') ? String(parseJson(name, value)) : value];
}

function addOption(attributes: Attributes, name: string, value: string): void {
  const both = [attributes[name], value];
  if (!LISTS.includes(name) || !both.every(Boolean)) attributes[name] = value;
  else if (name === "inputs") attributes[name] = both.join(",");
  else attributes[name] = JSON.stringify(both.flatMap((faults) => parseJson(name, faults)));
}

/**
 * A marker's options, with an element's attributes over them. Any attribute may be the page's or a
 * framework's, so only one that is a slip away from an option is refused.
 */
export function withAttributes(
  marker: Attributes | undefined,
  attributes: Iterable<{ name: string; value: string }>,
): Attributes {
  const all = { ...marker };
  for (const { name: written, value } of attributes) {
    const name = written.toLowerCase();
    if (OPTIONS.includes(name)) addOption(all, name, value);
    else if (OPTIONS.some((option) => isSlipFor(option, name))) throw noSuchOption(written);
  }
  return all;
}

/** A letter too many, too few, wrong or out of place, or a dash as in `read-only`. */
function isSlipFor(option: string, name: string): boolean {
  if (!/^[a-z]+$/.test(name)) return name.replace(/(?<=.)[-_]/g, "") === option;
  const shortened = (word: string): string[] => [
    word,
    ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1)),
  ];
  return shortened(name).some((short) => shortened(option).includes(short));
}

/**
 * The job in a `src` file, with the page's options over those of the file's own marker. The marker
 * stays, so that lines count as they do in the file, except in JSON, which has no comments.
 */
export function readSource(
  bytes: ArrayBuffer | Uint8Array,
  page: Attributes,
): { code: string; settings: Settings } {
  const whole = asEdited(decodeFile(page.src ?? "src", bytes, MarkError)).trimEnd();
  const block = readBlock(whole, { language: readSettings(page).language, marked: true });
  const own = Object.entries(page).map(([name, value]) => ({ name, value }));
  const settings = readSettings(withAttributes(block?.attributes, own));
  return { code: block && languageOf(whole, settings) === "json" ? block.code : whole, settings };
}

function parseJson(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new MarkError(`${name} is not JSON (${(error as Error).message})`);
  }
}

/** The engine checks what is inside `options` and `faults`, when the job runs. */
export function readSettings(attributes: Attributes): Settings {
  for (const name of VALUES)
    if (attributes[name] === "" && name !== "alt") throw new MarkError(`${name} needs a value`);
  const flag = (name: string): boolean => {
    const value = attributes[name] ?? "false";
    if (["", "true", "false", name].includes(value)) return value !== "false";
    throw new MarkError(`${name} is true or false, not "${value}"`);
  };
  const list = (text: string): string[] => text.split(",").flatMap((item) => item.trim() || []);
  const { language, src, history, picture, alt, label } = attributes;

  const panels = attributes.panels ? (list(attributes.panels) as Panel[]) : undefined;
  const stranger = panels?.find((panel) => !PANELS.includes(panel));
  if (stranger)
    throw new MarkError(`there is no panel "${stranger}". The panels are ${PANELS.join(", ")}`);
  if (language && !LANGUAGES.has(language))
    throw new MarkError(`language is python, javascript or json, not "${language}"`);
  if (src && history) throw new MarkError("src is a job and history is a saved run: give one");

  const inputs = [...new Set(list(attributes.inputs ?? ""))];
  for (const path of [src, history, picture, ...inputs])
    if (path && !URL.canParse(path, "http://localhost/"))
      throw new MarkError(`"${path}" is not a path or an address`);

  const options = parseJson("options", attributes.options ?? "{}") as SessionOptions;
  if (typeof options !== "object" || options === null || Array.isArray(options))
    throw new MarkError('options is a JSON object, such as {"containers": 2}');
  if (attributes.faults) {
    const faults = parseJson("faults", attributes.faults);
    options.faults = [options.faults ?? [], faults].flat() as Fault[];
  }
  return {
    autoplay: flag("autoplay"),
    readonly: flag("readonly"),
    breakable: flag("breakable"),
    fails: flag("fails"),
    panels,
    options,
    inputs,
    language: LANGUAGES.get(language ?? nameOf(src ?? "").replace(/.*\.|.*/, "")),
    src,
    history,
    picture,
    alt,
    label,
  };
}

/** Many generators drop a block's language, and the three kinds of job are easily told apart. */
export function languageOf(
  code: string,
  { language }: Partial<Pick<Settings, "language">>,
): Language {
  if (language) return language;
  const bare = code.trimStart().replace(/^(?:(?:\/\/.*|\/\*[\s\S]*?\*\/)\s*)+/, "");
  if (bare.startsWith("{")) return "json";
  const exportsJob = /^\s*export(?:\s+|\s*\{[^}]*\bas\s+)default\b/m.test(code);
  return exportsJob || bare !== code.trimStart() ? "javascript" : "python";
}

const nameOf = (path: string): string => path.replace(/[?#].*/, "").replace(/.*\//, "");

function inputName(path: string): string {
  try {
    return decodeURIComponent(nameOf(path));
  } catch {
    // Its "%" stands for itself.
    return nameOf(path);
  }
}

export interface JobPlan {
  language: Language;
  /** The name that errors give the code. */
  file: string;
  options: SessionOptions;
  /** Paths, by the names that the job reads them under. */
  inputs: Map<string, string>;
  /** The input that is also readable as `input.txt`. */
  mainInputName: string | undefined;
}

export function planJob(code: string, settings: Settings): JobPlan {
  const language = languageOf(code, settings);
  const inputs = new Map(settings.inputs.map((path) => [inputName(path), path]));
  if (inputs.size < settings.inputs.length)
    throw new MarkError("two inputs have the same file name, which is what the job reads them by");
  const mainInputName = selectMainInput([...inputs.keys()]);
  const file = nameOf(settings.src ?? "") || `job.${EXTENSIONS[language]}`;
  return { language, file, options: settings.options, inputs, mainInputName };
}
