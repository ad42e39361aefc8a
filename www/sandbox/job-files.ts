// The file system that a job sees: its inputs, the `input.txt` alias, and what it saves.
import { MemoryFiles } from "dagling";
import { isCompressed } from "../../js/main-input.js";
import { type JobRequest, MAIN_INPUT, type SavedFile } from "./protocol.js";

/** Returns the input that `input.txt` is an alias of, or `undefined` if there is no alias. */
export function getAliasTarget({ mainInputName: name }: JobRequest): string | undefined {
  return name === undefined || name === MAIN_INPUT || isCompressed(name) ? undefined : name;
}

/** Returns the bytes of each input by name, with the alias. */
export async function readInputs(request: JobRequest): Promise<Map<string, Uint8Array>> {
  const contents = new Map<string, Uint8Array>();
  const aliasTarget = getAliasTarget(request);
  for (const [name, blob] of request.inputs) {
    const buffer = await blob.arrayBuffer().catch(() => {
      throw new Error(`the browser cannot read its copy of ${name}. Choose the file again`);
    });
    contents.set(name, new Uint8Array(buffer));
    if (name === aliasTarget) contents.set(MAIN_INPUT, new Uint8Array(buffer));
  }
  return contents;
}

export class JobFiles extends MemoryFiles {
  readonly #hasAlias: boolean;
  readonly #writtenPaths = new Set<string>();

  static async load(request: JobRequest): Promise<JobFiles> {
    return new JobFiles(await readInputs(request), getAliasTarget(request) !== undefined);
  }

  private constructor(inputs: ReadonlyMap<string, Uint8Array>, hasAlias: boolean) {
    super();
    this.#hasAlias = hasAlias;
    for (const [name, bytes] of inputs) super.write(name, bytes);
  }

  /** Omits the alias, so that a glob or a directory reads each input once. */
  override list(directory: string): string[] {
    const names = super.list(directory);
    const hidesAlias = this.#hasAlias && this.absolute(directory) === "/";
    return hidesAlias ? names.filter((name) => name !== MAIN_INPUT) : names;
  }

  override write(...[path, contents]: Parameters<MemoryFiles["write"]>): void {
    super.write(path, contents);
    this.#writtenPaths.add(this.absolute(path));
  }

  /** Returns the files that the job wrote and did not remove, overwritten inputs included. */
  listSavedFiles(): SavedFile[] {
    return [...this.#writtenPaths]
      .filter((path) => this.stat(path)?.isDirectory === false)
      .sort()
      .map((path) => ({ path: path.slice(1), bytes: this.read(path) as SavedFile["bytes"] }));
  }
}

/** Adds the cause to an error about a missing `input.txt`, if the main input is compressed. */
export function explainMissingAlias(error: string, { mainInputName: name }: JobRequest): string {
  if (name === undefined || !isCompressed(name)) return error;
  const cause = `${name} is compressed, so read it by that name, not as ${MAIN_INPUT}. `;
  return error.replace(/(?=Input path does not exist: .*\/input\.txt$)/m, () => cause);
}
