// A generator replaces an include directive with a file's contents. It resolves the path by its own
// configuration, so `check` reports such a block as skipped instead of guessing at its code.

import { readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { markerAt } from "./html.js";

/** Each captures the included path. */
const INCLUDE_PATTERNS = [
  // pymdownx.snippets, in its one-line and multi-line forms.
  /^[ \t>]*-+8<-+(?:[ \t]+["']|\r?\n[ \t>]*)([^"':\r\n]+)/gm,
  // mdBook.
  /(?<!\\)\{\{ *#(?:rustdoc_)?include +([^\s:}]+)/g,
  // Liquid and Jinja.
  /\{%-? *include(?:_relative)? +["']?([^\s"'%]+)/g,
  // Sphinx and MyST.
  /^[ \t]*(?:\.\. +literalinclude::|[`:~]{3,}\{literalinclude\}) +(\S+)/gm,
  // VitePress.
  /^<<< +@?([^\s#{]+)/gm,
];

const CODE_EXTENSIONS = new Set([".py", ".js", ".mjs", ".json"]);

export const describeInclude = (path: string): string =>
  `it includes ${path} when the site is built; check the built site to run it`;

/** The include directives in `text`, with line numbers from 1. */
export function findIncludes(text: string): { path: string; line: number }[] {
  return INCLUDE_PATTERNS.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ({ 1: path, index }) => ({
      path,
      line: text.slice(0, index).split("\n").length,
    })),
  );
}

/** Whether `path`, relative to one of `baseDirectories`, is a source file that has a marker. */
export function isMarkedFile(path: string, baseDirectories: string[]): boolean {
  if (!CODE_EXTENSIONS.has(extname(path))) return false;
  return baseDirectories.some((directory) => {
    try {
      const file = join(directory, path);
      return statSync(file).isFile() && markerAt(readFileSync(file, "utf8").trimStart()) >= 0;
    } catch {
      // The generator resolves `path` from some other directory.
      return false;
    }
  });
}
