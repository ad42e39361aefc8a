// A link's fragment is `share=VERSION.DATA`, where DATA is JSON, gzipped, in URL-safe base 64.
import * as v from "valibot";
import { asEdited, EXTENSIONS } from "../../js/marks.js";
import { LANGUAGES } from "../sandbox/protocol.js";
import { Draft, type Work } from "./work.js";

const VERSION = "1";
const MOST_KB = 1000;
const PIECE_BYTES = 4096;

const Shared = v.object({
  ...Draft.entries,
  language: v.picklist(LANGUAGES),
  /** The folder of the lesson whose text, inputs and checks go with the code. */
  lesson: v.optional(v.string()),
});
export type Shared = v.InferOutput<typeof Shared>;

export async function makeLink(shared: Shared): Promise<string> {
  const json = new Blob([JSON.stringify(shared)]);
  if (json.size > MOST_KB * 1000) throw new Error(`it is over the limit of ${MOST_KB} kB`);
  const packed = new Response(json.stream().pipeThrough(new CompressionStream("gzip")));
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const data = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(`#share=${VERSION}.${data}`, location.href).href;
}

export async function readLink(fragment: string): Promise<Shared> {
  const [, version, data] = /^(\d+)\.(.*)$/s.exec(fragment) ?? [];
  if (version && version !== VERSION)
    throw new Error(`it is of version ${version}, and this lab reads version ${VERSION}`);
  try {
    const base64 = data.replaceAll("-", "+").replaceAll("_", "/");
    return v.parse(Shared, await unpack(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))));
  } catch (cause) {
    throw new Error("it is damaged, cut short or too large. Ask for the whole link again", {
      cause,
    });
  }
}

/** A short link can unpack to gigabytes, so this stops at the limit. */
function unpack(bytes: Uint8Array<ArrayBuffer>): Promise<unknown> {
  let size = 0;
  const limit = new TransformStream<Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_KB * 1000) throw new RangeError("too large");
      output.enqueue(chunk);
    },
  });
  // A browser unpacks all of a piece before it passes any on, and a piece can grow a thousandfold.
  let at = 0;
  const pieces = new ReadableStream<Uint8Array<ArrayBuffer>>({
    pull(output) {
      if (at < bytes.length) output.enqueue(bytes.subarray(at, at + PIECE_BYTES));
      else output.close();
      at += PIECE_BYTES;
    },
  });
  const json = pieces.pipeThrough(new DecompressionStream("gzip"));
  return new Response(json.pipeThrough(limit)).json();
}

export function linkedWork(id: string, { language, code, settings }: Shared): Work {
  return {
    id,
    title: "Shared link",
    about: "This code came from a link. Read it, then press Run. Your own saved work is untouched.",
    language,
    file: `shared.${EXTENSIONS[language]}`,
    starter: { code: asEdited(code), settings },
  };
}
