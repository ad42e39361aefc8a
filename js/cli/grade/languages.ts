// Runs a submission as the lab does: on files in memory, and with no import but "dagling" and its own files.

import { Console } from "node:console";
import { constants, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { Writable } from "node:stream";
import * as vm from "node:vm";
import * as sdk from "dagling";
import type { Language } from "dagling/lessons";
import { printingMethods, runMain } from "../../../www/sandbox/module-world.js";
import { describeThrown } from "../thrown.js";
import type { Request } from "./protocol.js";

type JobRequest = Omit<Request, "token">;

interface Job {
  run(session: sdk.Session): Promise<unknown>;
  describe(thrown: unknown): string;
}

const SUBMIT_ALL_FILES = "To import your own files, hand in the directory that holds them all.";

/** It blocks, so a loop that prints is held to the pace at which the grader reads. */
const print = (text: string | Uint8Array): void => writeFileSync(1, text);

/** Each does its slow start first, so that the submission is not charged for it. */
export const LANGUAGES: Record<Language, (request: JobRequest) => Promise<Job>> = {
  async python({ entryPath, sources, files }) {
    // Pyodide asks the old way for the flags of `open`, and the permission model refuses.
    Object.assign(process, { binding: () => ({ fs: constants }) });
    const python = await (await import("dagling/python")).loadPython();
    for (const [path, contents] of [...sources, ...files]) python.files.write(path, contents);
    return {
      async run(session) {
        const options = { name: entryPath, stdout: print, stderr() {}, lineBuffered: false };
        const { exitCode, error } = python.run(
          session,
          sources.get(entryPath) as Uint8Array,
          options,
        );
        if (exitCode !== 0) throw new Error(error ?? `it exited with code ${exitCode}`);
      },
      describe(thrown) {
        const { message } = Object(thrown);
        return /ModuleNotFoundError.*$/.test(message) ? `${message}\n${SUBMIT_ALL_FILES}` : message;
      },
    };
  },

  async javascript({ entryPath, sources, files }) {
    // Node's other methods, such as `timeEnd`, print through `log`, which a browser's do not.
    const silent = new Console(new Writable({ write: (_, __, done) => done() }));
    const printing = printingMethods((text, stream) => stream === "stdout" && print(text));
    globalThis.console = { ...silent, ...printing };
    return {
      async run(session) {
        const module = await linkModules(entryPath, sources);
        await module.evaluate();
        const { default: main } = Object(module.namespace);
        const readInput = async () => files.get("input.txt");
        return runMain(main, entryPath, session, { readInput, nextTask: setImmediate });
      },
      describe: describeThrown,
    };
  },
};

async function linkModules(
  entryPath: string,
  sources: Map<string, Uint8Array>,
): Promise<vm.Module> {
  const modules = new Map([["dagling", sdkModule()]]);
  const getModule = (path: string): vm.Module => {
    const cached = modules.get(path);
    if (cached) return cached;
    if (!sources.has(path)) throw new Error(`the submission has no ${path}. ${SUBMIT_ALL_FILES}`);
    const options = { identifier: path, importModuleDynamically: rejectImport };
    const module = new vm.SourceTextModule(new TextDecoder().decode(sources.get(path)), options);
    modules.set(path, module);
    return module;
  };
  const entry = getModule(entryPath);
  await entry.link((specifier, { identifier }) => {
    if (/^\.\.?\//.test(specifier))
      return getModule(posix.join(posix.dirname(identifier), specifier));
    return specifier === "dagling" ? getModule(specifier) : rejectImport(specifier);
  });
  return entry;
}

function rejectImport(specifier: string): never {
  throw new Error(
    `a job can import only "dagling" and its own files, with an import declaration; got ${sdk.preview(specifier)}`,
  );
}

function sdkModule(): vm.Module {
  return new vm.SyntheticModule(Object.keys(sdk), function () {
    for (const [name, value] of Object.entries(sdk)) this.setExport(name, value);
  });
}
