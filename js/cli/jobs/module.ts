// A job as a JavaScript module, whose default export is `async (session, args) => result`, or, as
// in the lab, `async (session, text) => result`.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { preview } from "dagling";
import { decodeInputText } from "../../input-text.js";
import { getSecondParameter } from "../../job-parameters.js";
import { assertNotRdd } from "../../job-result.js";
import { MAIN_INPUT } from "../../main-input.js";
import { InputError } from "../exit.js";
import { readUtf8, trying } from "../input.js";
import { tell } from "../terminal.js";
import { describeThrown } from "../thrown.js";
import type { Job } from "./index.js";

export async function load(file: string, args: string[]): Promise<Job> {
  const source = readUtf8(file);
  const { default: main } = await importJob(pathToFileURL(file).href).catch((error) => {
    throw new InputError(`cannot load ${file}: ${syntaxError(source, error) ?? loadError(error)}`);
  });
  if (typeof main !== "function") {
    const found =
      main === undefined ? "no default export" : `${preview(main)} as its default export`;
    throw new InputError(`${file} has ${found}; write export default async (session) => { ... }`);
  }
  const { kind, hasDefault } = getSecondParameter(main);
  if (kind === "ambiguous")
    tell(
      `${file}: the second parameter gets the command's arguments, as an array. Name it "text" to get a file's text, as in the lab, or "args" to omit this message.`,
    );
  const textPath = kind === "text" ? findTextPath(file, args, hasDefault) : undefined;
  const text = textPath === undefined ? undefined : await readText(textPath);
  return {
    inputs: [file, ...(textPath === undefined ? args.filter(existsSync) : [textPath])],
    async run(session) {
      const result = await main(session, kind === "text" ? text : [...args]);
      assertNotRdd(result);
      return result;
    },
  };
}

/** Returns the file for a `text` parameter, or `undefined` if its default value applies. */
function findTextPath(file: string, args: string[], hasDefault: boolean): string | undefined {
  if (args.length > 1)
    throw new InputError(`${file} takes the text of one file, got ${args.length} arguments`);
  if (args.length === 1) return args[0];
  if (existsSync(MAIN_INPUT)) return MAIN_INPUT;
  if (hasDefault) return undefined;
  throw new InputError(
    `${file} takes a file's text, and ${MAIN_INPUT} does not exist. Name the file: dagling run ${file} FILE`,
  );
}

function readText(path: string): Promise<string> {
  const bytes = trying(`read ${path}`, () => readFileSync(path));
  return decodeInputText(path, bytes, InputError);
}

/**
 * A job is a module whatever its package says. It can import "dagling" wherever it lies, and gets the
 * copy that made its session.
 */
function importJob(url: string): Promise<{ default?: unknown }> {
  registerHooks({
    resolve(name, context, next) {
      if (name === url) return { ...next(name, context), format: "module" };
      const isOurs = /^dagling($|\/)/.test(name);
      return next(name, isOurs ? { ...context, parentURL: import.meta.url } : context);
    },
  });
  return import(url);
}

function loadError(error: unknown): string {
  return describeThrown(error)
    .replace(/\n\s+(at )/, " $1")
    .replace(/\n\s+at .*/g, "");
}

/** A failed `import()` does not say where the mistake is, and `node --check` does. */
function syntaxError(source: Buffer, error: unknown): string | undefined {
  if (!(error instanceof SyntaxError)) return undefined;
  const { stderr } = spawnSync(process.execPath, ["--check", "--input-type=module"], {
    input: source,
    encoding: "utf8",
  });
  const [, line, excerpt] = /:(\d+)\n(.*\n.*)\n+SyntaxError/.exec(stderr) ?? [];
  return line && `${error} at line ${line}\n${excerpt}`.trimEnd();
}
