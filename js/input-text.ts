// The text of an input file, for a JavaScript job's `text` and a JSON DAG's `{ file }` source.
import { createSession } from "dagling";
import { isCompressed } from "./main-input.js";
import { decodeFile } from "./utf8.js";

type ErrorClass = new (message: string, options?: ErrorOptions) => Error;

/** Uses a session of its own, so that the read is not a job in the run's history. */
export async function decompressText(
  path: string,
  bytes: ArrayBuffer | Uint8Array,
  ErrorType: ErrorClass,
): Promise<string> {
  // `path` itself could be hidden, or contain a glob's characters.
  const name = `input${path.slice(path.lastIndexOf("."))}`;
  const session = await createSession({ files: { [name]: bytes } });
  try {
    return (await session.sparkContext.wholeTextFiles(name).values().first()) as string;
  } catch (cause) {
    throw new ErrorType(`${path} is damaged, or too large to decompress`, { cause });
  } finally {
    session.close();
  }
}

/** Returns the file's text, decompressed, with no byte order mark and with LF line endings. */
export async function decodeInputText(
  path: string,
  bytes: ArrayBuffer | Uint8Array,
  ErrorType: ErrorClass,
): Promise<string> {
  const text = isCompressed(path)
    ? (await decompressText(path, bytes, ErrorType)).replace(/^\uFEFF/, "")
    : decodeFile(path, bytes, ErrorType);
  return text.replace(/\r\n?/g, "\n");
}
