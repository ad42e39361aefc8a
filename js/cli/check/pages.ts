// The pages of a docs tree.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasMisspelledMarker } from "../../marks.js";
import { readUtf8, trying } from "../input.js";
import { endingOf } from "../jobs/index.js";
import { findIncludes } from "./includes.js";
import type { Syntax } from "./index.js";

export const SYNTAXES: Record<string, Syntax | undefined> = {
  ".md": "markdown",
  ".markdown": "markdown",
  ".mdx": "mdx",
  ".rst": "rst",
  ".html": "html",
  ".htm": "html",
};

/** Sphinx builds into its source folder, so each block would be there twice. */
const NOT_DOCS = /^(\.|node_modules$|_build$)/;
/** In UTF-16 too, so that such a page is refused and not passed over. */
const MENTION = new RegExp([..."dagling"].join("\0?"), "i");

function mayHaveExample(text: string): boolean {
  return MENTION.test(text) || hasMisspelledMarker(text) || findIncludes(text).length > 0;
}

export interface Page {
  file: string;
  syntax: Syntax;
  text: string;
}

/** In order of their names, and only those that could hold an example. */
export function* pagesIn(path: string, seen = new Set<string>()): Generator<Page> {
  const real = trying(`read ${path}`, () => realpathSync(path));
  if (seen.has(real)) return;
  seen.add(real);
  if (statSync(real).isDirectory()) {
    for (const name of trying(`read ${path}`, () => readdirSync(path)).sort()) {
      const inner = join(path, name);
      // A link may lead nowhere until the site is built.
      if (
        !NOT_DOCS.test(name) &&
        trying(`read ${inner}`, () => statSync(inner, { throwIfNoEntry: false }))
      )
        yield* pagesIn(inner, seen);
    }
    return;
  }
  const syntax = SYNTAXES[endingOf(path)];
  if (syntax && mayHaveExample(trying(`read ${path}`, () => readFileSync(path, "latin1"))))
    yield { file: path, syntax, text: readUtf8(path).toString() };
}
