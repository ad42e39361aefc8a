// Input files in IndexedDB. Each is a record of its own, so that tabs never overwrite each other's.
import { createStore, del, entries, promisifyRequest, set } from "idb-keyval";
import * as v from "valibot";
import { PREFIX } from "./saved-work.js";

const VERSION = 2;

/** Stored under the key `[scope, name]`. */
const InputRecord = v.object({
  version: v.literal(VERSION),
  name: v.string(),
  contents: v.blob(),
  /** In epoch milliseconds. It also orders the files, and identifies one copy of a file. */
  copiedAtMs: v.number(),
  /** Whether the file on disk is known to have changed or moved since it was copied. */
  isOutdated: v.boolean(),
});
type InputRecord = v.InferOutput<typeof InputRecord>;
export type InputFile = Readonly<Omit<InputRecord, "version">>;

/** Version 1 stored the files of `DEFAULT_SCOPE` as one record, oldest first. */
const V1_KEY = "files";
const V1Record = v.object({ version: v.literal(1), files: v.array(v.file()) });

/** The scope of the files that examples and lessons share. A link's scope is its id. */
export const DEFAULT_SCOPE = "";

const store = createStore(`${PREFIX}inputs`, "inputs");

/** Returns the files of `scope`, and the number of its records that this version cannot read. */
export async function readInputFiles(
  scope: string,
): Promise<{ files: InputFile[]; unreadableCount: number }> {
  // If storage is too full to migrate the record, it is read as it is.
  await migrateV1Record().catch(() => {});
  const records = (await entries(store)).flatMap(([key, value]) => {
    if (key === V1_KEY && scope === DEFAULT_SCOPE)
      return v.is(V1Record, value) ? convertV1Record(value) : [value];
    return Array.isArray(key) && key[0] === scope ? [value] : [];
  });
  const files = records.filter((record) => v.is(InputRecord, record));
  return { files, unreadableCount: records.length - files.length };
}

export function writeInputFile(scope: string, file: InputFile): Promise<void> {
  return set([scope, file.name], { ...file, version: VERSION }, store);
}

export async function deleteInputFile(scope: string, name: string): Promise<void> {
  await migrateV1Record();
  await del([scope, name], store);
}

/** Runs before every read, as a tab that is still open on version 1 can write the record again. */
function migrateV1Record(): Promise<void> {
  return store("readwrite", (objectStore) => {
    const request = objectStore.get(V1_KEY);
    // One transaction, so that a failure leaves the old record intact.
    request.onsuccess = () => {
      if (!v.is(V1Record, request.result)) return;
      for (const record of convertV1Record(request.result))
        objectStore.put(record, [DEFAULT_SCOPE, record.name]);
      objectStore.delete(V1_KEY);
    };
    return promisifyRequest<void>(objectStore.transaction);
  });
}

function convertV1Record({ files }: v.InferOutput<typeof V1Record>): InputRecord[] {
  const storedAtMs = Math.max(...files.map(({ lastModified }) => lastModified));
  return files.map((file, index) => ({
    version: VERSION,
    name: file.name,
    contents: file,
    copiedAtMs: storedAtMs + index,
    isOutdated: false,
  }));
}
