// A job's code as a file on the visitor's computer.
import { asEdited, type Language, languageNamed } from "../../js/marks.js";
import { decodeFile } from "../../js/utf8.js";
import { download } from "../panels/download.js";
import { checkFileSize } from "./choose-file.js";
import type { Work } from "./work.js";

const MOST_MB = 1;
const NAMES: Record<Language, string> = {
  python: "Python",
  javascript: "JavaScript",
  json: "JSON",
};

export const CODE_FILES = ".py,.js,.mjs,.json";

export function downloadCode({ file, lesson }: Work, code: string): void {
  download(file.replace(/^job/, lesson?.folder ?? "job"), code);
}

/** Whether `file` is a program. A JSON file is data, unless the job in the editor is JSON too. */
export function isCodeFile(file: File, work: Work | undefined): boolean {
  const language = getFileLanguage(file);
  return language !== undefined && (language !== "json" || work?.language === "json");
}

function getFileLanguage({ name }: File): Language | undefined {
  return languageNamed(name.replace(/.*\./, ""));
}

export async function readCodeFile(file: File, { language }: Work): Promise<string> {
  const own = getFileLanguage(file) ?? language;
  if (own !== language)
    throw new Error(`this job is in ${NAMES[language]}, so pick an example in ${NAMES[own]} first`);
  checkFileSize(file, MOST_MB);
  return asEdited(decodeFile("it", await file.arrayBuffer(), Error));
}
