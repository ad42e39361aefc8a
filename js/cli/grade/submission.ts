// Reads a submission's source files, and finds the one to run.

import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, join, posix } from "node:path";
import type { Language } from "dagling/lessons";
import { refusal } from "../input.js";

export interface Submission {
  /** The key in `sources` of the file to run. */
  entryPath: string;
  /** Each source file, by its path within the submission. */
  sources: Map<string, Uint8Array>;
}

const EXTENSIONS = { python: [".py"], javascript: [".js", ".mjs"] };
const MAX_SOURCE_BYTES = 1_000_000;
const MAX_DIRECTORY_ENTRIES = 1000;
const IGNORED_NAME = /^(\.|__pycache__$|__MACOSX$|node_modules$|venv$)/;
/** What a file that can be run must contain. */
const ENTRY_PATTERNS = {
  python: /SparkContext|SparkSession/,
  javascript: /export\s+default|\bas\s+default\b/,
};
const CONVENTIONAL_ENTRY = /^(main|solution|job)\.\w+$/i;

/** Its message tells the student why the submission cannot be run. */
class SubmissionError extends Error {}

/** `path` is a file or a directory. A string is the reason that it cannot be graded. */
export function readSubmission(path: string, language: Language): Submission | string {
  try {
    const sources = readSources(path, EXTENSIONS[language]);
    return { entryPath: findEntryPath(sources, language), sources };
  } catch (error) {
    if (error instanceof SubmissionError) return error.message;
    return `The grader ${refusal(`read ${path}`, error).message}.`;
  }
}

function readSources(path: string, extensions: string[]): Map<string, Uint8Array> {
  // A file's neighbours are not read, as they may be other students' submissions.
  const isDirectory = statSync(path).isDirectory();
  const root = isDirectory ? path : dirname(path);
  const pending = isDirectory ? listDirectory(root, "") : [basename(path)];
  const sources = new Map<string, Uint8Array>();
  let totalBytes = 0;
  for (const name of pending) {
    if (pending.length > MAX_DIRECTORY_ENTRIES)
      throw new SubmissionError(`It has more than ${MAX_DIRECTORY_ENTRIES} files.`);
    const stats = lstatSync(join(root, name));
    if (stats.isDirectory()) for (const child of listDirectory(root, name)) pending.push(child);
    else if (extensions.includes(extname(name).toLowerCase())) {
      // A symbolic link could lead to the solution.
      if (!stats.isFile()) throw new SubmissionError(`${name} is not a plain file.`);
      totalBytes += stats.size;
      if (totalBytes > MAX_SOURCE_BYTES)
        throw new SubmissionError(`${isDirectory ? "Its code" : name} is larger than 1 MB.`);
      sources.set(name, readFileSync(join(root, name)));
    }
  }
  if (sources.size === 0) throw new SubmissionError(`It has no ${extensions[0]} file.`);
  return sources;
}

function listDirectory(root: string, directory: string): string[] {
  return readdirSync(join(root, directory))
    .filter((name) => !IGNORED_NAME.test(name))
    .map((name) => posix.join(directory, name));
}

/** Applies each criterion in turn, unless it would leave no candidate. */
function findEntryPath(sources: Map<string, Uint8Array>, language: Language): string {
  const texts = new Map(
    [...sources].map(([path, bytes]) => [path, new TextDecoder().decode(bytes)]),
  );
  const importedNames = new Set(
    [...texts].flatMap(([path, text]) =>
      listImportedNames(text, language).filter((name) => name !== getModuleName(path)),
    ),
  );
  const criteria: Array<(path: string, text: string) => boolean> = [
    (path, text) => !importedNames.has(getModuleName(path)) && text.trim() !== "",
    (path) => !/^(test_.*|.*[._]test\.\w+|__init__\.py)$/.test(basename(path)),
    (_, text) => ENTRY_PATTERNS[language].test(text),
    // A student may hand in the unchanged starter beside the solution.
    (path) => getModuleName(path) !== "starter",
    (path) => CONVENTIONAL_ENTRY.test(basename(path)),
  ];
  const candidates = criteria.reduce(
    (remaining, matches) => {
      const matching = remaining.filter(([path, text]) => matches(path, text));
      return matching.length > 0 ? matching : remaining;
    },
    [...texts],
  );
  const paths = candidates.map(([path]) => path);
  if (paths.length === 1) return paths[0];
  throw new SubmissionError(
    `Any of ${paths.slice(0, 5).join(", ")} could be the job. Name it main${EXTENSIONS[language][0]}.`,
  );
}

const getModuleName = (path: string): string => basename(path, extname(path));

/** The names of the modules that `text` imports, without their directories. It may list too many. */
function listImportedNames(text: string, language: Language): string[] {
  if (language === "javascript")
    return Array.from(text.matchAll(/\b(?:from|import)\s*["'](\.[^"'\n]*)/g), ([, specifier]) =>
      getModuleName(specifier),
    );
  // Parsing needs Python, which would have to start in the grader's own process.
  return Array.from(text.matchAll(/^[ \t]*(from|import)[ \t]([^#;\n]*)/gm)).flatMap(
    ([, , names]) => names.match(/[\p{L}\d_]+/gu) ?? [],
  );
}
