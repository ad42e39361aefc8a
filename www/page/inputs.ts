// The visitor's input files: copies that outlast a reload, and that every tab sees.
import { deleteInputFile, type InputFile, readInputFiles, writeInputFile } from "./input-store.js";
import { PREFIX } from "./saved-work.js";

const MAX_TOTAL_MB = 100;

/** The files of one scope. Operations run in the order in which they are called. */
export class Inputs {
  /** Oldest first. */
  files: readonly InputFile[] = [];
  /** Why the last change was rejected, in whole or in part. */
  problem: string | undefined;
  /** The number of stored files that are damaged, or in a newer format. They are left in place. */
  unreadableCount = 0;
  readonly #scope: string;
  readonly #onChange: () => void;
  readonly #channel = new BroadcastChannel(`${PREFIX}inputs`);
  /** The files that could not be stored, by name. They last until the page is closed. */
  readonly #unstored = new Map<string, InputFile>();
  /** The file on disk from which this tab made each copy. */
  readonly #originals = new WeakMap<Blob, File>();
  #queue: Promise<void> = Promise.resolve();

  constructor(scope: string, onChange: () => void) {
    this.#scope = scope;
    this.#onChange = onChange;
    this.#channel.onmessage = () => void this.#enqueue(() => this.#reload());
    void this.#enqueue(() => this.#reload());
  }

  get unstoredNames(): string[] {
    return [...this.#unstored.keys()];
  }

  /** Copies `added`, replacing files of the same names. */
  add(added: readonly File[]): Promise<void> {
    return this.#enqueue(async () => {
      await this.#reload();
      this.problem = undefined;
      const others = this.files.filter((file) => !added.some(({ name }) => name === file.name));
      const blobs = [...others.map(({ contents }) => contents), ...added];
      if (blobs.reduce((sum, { size }) => sum + size, 0) > MAX_TOTAL_MB * 1e6) {
        this.problem = `${added.map(({ name }) => name).join(", ")} would take the inputs over this page's limit of ${MAX_TOTAL_MB} MB.`;
        return;
      }
      for (const original of added) await this.#copy(original);
    });
  }

  remove(name: string): Promise<void> {
    return this.#enqueue(async () => {
      this.problem = undefined;
      const wasUnstored = this.#unstored.delete(name);
      await deleteInputFile(this.#scope, name).catch(() => {
        if (!wasUnstored)
          this.problem = `${name} could not be removed from this browser's storage.`;
      });
      if (this.problem) return;
      this.files = this.files.filter((file) => file.name !== name);
      this.#channel.postMessage(null);
    });
  }

  /** Waits for pending changes, reads those of other tabs, and checks the files on disk. */
  synchronize(): Promise<void> {
    return this.#enqueue(async () => {
      await this.#reload();
      for (const file of this.files) {
        const original = this.#originals.get(file.contents);
        if (original && !file.isOutdated && !(await isReadable(original)))
          await this.#store({ ...file, isOutdated: true });
      }
    });
  }

  #enqueue(operation: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(operation).then(this.#onChange);
    return this.#queue;
  }

  /** A chosen `File` is only a reference to the disk, which breaks when the file changes or moves. */
  async #copy(original: File): Promise<void> {
    const { name } = original;
    const bytes = await original.arrayBuffer().catch(() => undefined);
    if (!bytes) {
      this.problem = `${name} cannot be read. It may have changed or moved: choose it again.`;
      return;
    }
    const contents = new Blob([bytes]);
    this.#originals.set(contents, original);
    const copiedAtMs = Math.max(Date.now(), (this.files.at(-1)?.copiedAtMs ?? 0) + 1);
    await this.#store({ name, contents, copiedAtMs, isOutdated: false });
  }

  async #store(file: InputFile): Promise<void> {
    try {
      await writeInputFile(this.#scope, file);
      this.#unstored.delete(file.name);
    } catch {
      this.#unstored.set(file.name, file);
      // An earlier copy must not replace a new one after a reload.
      if (!file.isOutdated) await deleteInputFile(this.#scope, file.name).catch(() => {});
    }
    this.#setFiles([...this.files, file]);
    this.#channel.postMessage(null);
  }

  async #reload(): Promise<void> {
    // It rejects if the browser denies this site storage.
    const stored = await readInputFiles(this.#scope).catch(() => undefined);
    if (!stored) return;
    this.unreadableCount = stored.unreadableCount;
    // A file keeps its blob, whose identity tells whether a run is out of date.
    const blobs = new Map(this.files.map((file) => [getCopyId(file), file.contents]));
    this.#setFiles([
      ...stored.files.map((file) => ({
        ...file,
        contents: blobs.get(getCopyId(file)) ?? file.contents,
      })),
      ...this.#unstored.values(),
    ]);
  }

  /** Keeps the newest copy of each name. */
  #setFiles(files: readonly InputFile[]): void {
    const byAge = (a: InputFile, b: InputFile): number => a.copiedAtMs - b.copiedAtMs;
    const newest = new Map(files.toSorted(byAge).map((file) => [file.name, file]));
    this.files = [...newest.values()].sort(byAge);
  }
}

function getCopyId({ name, copiedAtMs }: InputFile): string {
  return `${copiedAtMs} ${name}`;
}

async function isReadable(file: File): Promise<boolean> {
  try {
    await file.slice(0, 1).arrayBuffer();
    return true;
  } catch {
    return false;
  }
}
