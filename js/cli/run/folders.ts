// A saved run and a report are made to be published, and to be the same wherever they are made.
// So their errors name files without the folders of the computer that ran the job.

import { realpathSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { SavedRun } from "dagling";
import { withoutFrameFolders } from "../../frame-folders.js";

export class Folders {
  /** Each with its final separator, and before any that holds it. */
  readonly #paths: string[];
  readonly #urls: string[];

  /** Made before the job runs, as it may change the working directory. */
  constructor(job: string) {
    const folders = [dirname(resolve(job)), dirname(realpathSync(job)), process.cwd()];
    this.#paths = folders
      .filter((folder) => dirname(folder) !== folder)
      .map((folder) => folder + sep)
      .sort((a, b) => b.length - a.length);
    this.#urls = this.#paths.map((path) => pathToFileURL(path).href);
  }

  /** A path that a job prints may be its answer. A module's address is from a stack or the like. */
  outOfOutput(text: string): string {
    return this.#urls.reduce((rest, url) => rest.replaceAll(url, ""), text);
  }

  outOfError(text: string): string {
    const atPathStart = (path: string, at: number, whole: string): string =>
      /[\w./-]/.test(whole.charAt(at - 1)) ? path : "";
    return this.#paths.reduce(
      (rest, path) => rest.replaceAll(path, atPathStart),
      this.outOfOutput(withoutFrameFolders(text)),
    );
  }

  /** Changes `run`, which may be a damaged file's. Records are left as they are. */
  outOfRun(run: SavedRun): SavedRun {
    const clean = (text: unknown): unknown =>
      typeof text === "string" ? this.outOfError(text) : text;
    for (const parts: unknown[] = [run.dags]; parts.length > 0;) {
      const part = parts.pop() as Record<string, unknown> | null;
      if (typeof part !== "object" || part === null) continue;
      if (part.error) part.error = clean(part.error);
      for (const texts of [part.logs, part.note])
        if (Array.isArray(texts)) for (const [at, text] of texts.entries()) texts[at] = clean(text);
      for (const inner of Object.values(part)) parts.push(inner);
    }
    return run;
  }
}
