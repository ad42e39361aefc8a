// A DAG as a JSON file. It differs from what `submitDAG` takes in `$schema` and `{ file }` alone.

import { readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { type DAG, preview, type Session } from "dagling";
import { decompressText } from "../../input-text.js";
import { isCompressed } from "../../main-input.js";
import { asInput, InputError } from "../exit.js";
import { count, indent } from "../format.js";
import { readJson, readUtf8, trying } from "../input.js";
import { oneLine } from "../terminal.js";
import { isProgram, type Job } from "./index.js";

export class DagFile {
  readonly inputs: string[];
  readonly dag: DAG;
  readonly #file: string;
  readonly #problems: string[] = [];

  static async read(file: string): Promise<DagFile> {
    if (isProgram(file))
      throw new InputError(`${file} builds its DAGs as it runs; this command takes a .json DAG`);
    const dagFile = new DagFile(file, await readJson(file));
    await dagFile.#readSources();
    return dagFile;
  }

  /** What has the wrong shape is passed on as it is, for the engine to say so. */
  private constructor(file: string, data: unknown) {
    this.#file = file;
    this.inputs = [file];
    this.dag = data as DAG;
    if (!isObject(data)) return;
    if (data.format === "dagling-run")
      throw new InputError(`${file} is a saved run and not a DAG; open it with \`dagling info\``);
    if (typeof data.$schema === "string") delete data.$schema;
  }

  async #readSources(): Promise<void> {
    const data: unknown = this.dag;
    if (!isObject(data)) return;
    for (const vertex of Array.isArray(data.vertices) ? data.vertices : []) {
      if (isObject(vertex) && isObject(vertex.source) && !("text" in vertex.source))
        vertex.source = await this.#readSource(
          vertex.source,
          `vertex ${preview(vertex.name)}: source`,
        );
    }
  }

  async #readSource(source: Record<string, unknown>, where: string): Promise<object> {
    const { file, ...rest } = source;
    if (typeof file !== "string" || Object.keys(rest).length > 0) {
      const forms = `an array, { "text": "..." } or { "file": "..." }`;
      this.#problems.push(`${where}: expected ${forms}, found ${preview(source)}`);
      return [];
    }
    const path = isAbsolute(file) ? file : join(dirname(this.#file), file);
    this.inputs.push(path);
    try {
      if (!isCompressed(path)) return { text: readUtf8(path) };
      const bytes = trying(`read ${path}`, () => readFileSync(path));
      return { text: await decompressText(path, bytes, InputError) };
    } catch (error) {
      throw new InputError(`${this.#file}: ${where}: ${(error as Error).message}`);
    }
  }

  problems(session: Session): string[] {
    return [...this.#problems, ...session.validate(this.dag)];
  }

  /** Gives the DAG to `call`, or throws an `InputError` with every problem that it has. */
  use<T>(session: Session, call: (dag: DAG) => T): Promise<T> {
    return asInput(this.#file, () => {
      // Checking first would encode the sources twice.
      try {
        if (this.#problems.length === 0) return call(this.dag);
      } catch (error) {
        if (this.problems(session).length === 0) throw error;
      }
      throw new InputError(listProblems(this.#file, this.problems(session)));
    });
  }
}

export function listProblems(file: string, problems: string[]): string {
  const lines = problems.map((problem) => indent(oneLine(problem)));
  return [`${file} has ${count(problems.length, "problem")}:`, ...lines].join("\n");
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export async function load(file: string, [argument]: string[]): Promise<Job> {
  if (argument !== undefined)
    throw new InputError(`a DAG file takes no arguments, but was given ${preview(argument)}`);
  const dagFile = await DagFile.read(file);
  return {
    inputs: dagFile.inputs,
    run: (session) => dagFile.use(session, (dag) => session.submitDAG(dag)),
  };
}
