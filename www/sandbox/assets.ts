// Fetches what a sandbox needs. A sandbox has no network, so the page hands it every byte.
import { useWasm } from "dagling";
import { messageOf } from "../ui/message.js";
import { bytesOf, fetchOk } from "./downloads.js";
import type { Assets } from "./protocol.js";

export type Interpreter = "javascript" | "python";

/** Addresses, which the lab and the embed each give in their own way. */
export interface Files {
  wasm: string;
  workers: Record<Interpreter, string>;
  /** By the names that Pyodide asks for. */
  python: Record<string, string>;
  /**
   * `FRAME_SCRIPT` as a file, for a page whose content security policy is somebody else's. Where
   * that refuses a Worker in a frame, such a page makes do with one on its own origin.
   */
  frame?: string;
  /** Fetches one of these files, in place of `fetchOk`. */
  fetchFile?(url: string): Promise<Response>;
}

export let files: Files;

export function useFiles(addresses: Files): void {
  files = addresses;
}

let engine: Promise<ArrayBuffer> | undefined;

/** Starts the page's own engine, which reads histories, and gives the bytes for a sandbox's. */
export function loadEngine(): Promise<ArrayBuffer> {
  engine ??= (files.fetchFile ?? fetchOk)(files.wasm)
    .then(async (response) => {
      const bytes = await response.arrayBuffer();
      useWasm(await WebAssembly.compile(bytes));
      return bytes;
    })
    .catch((error) => {
      engine = undefined;
      throw new Error(`dagling could not load its wasm module (${messageOf(error)})`);
    });
  return engine;
}

/** Vite's dev server rewrites the scripts that it serves, unless it is asked for one as a string. */
async function untouched(url: string, failure: string): Promise<ArrayBuffer> {
  if (!/\/node_modules\/.*\.m?js$/.test(url)) return bytesOf(url, failure, files.fetchFile);
  const bytes = await bytesOf(`${url}?raw`, failure);
  const quoted = /^export default (".*");?$/m.exec(new TextDecoder().decode(bytes))?.[1];
  return quoted ? new TextEncoder().encode(JSON.parse(quoted)).buffer : bytes;
}

export async function loadAssets(
  interpreter: Interpreter,
): Promise<{ script: ArrayBuffer; assets: Assets }> {
  const [script, wasm, ...rest] = await Promise.all([
    untouched(files.workers[interpreter], "its Worker did not load"),
    loadEngine(),
    ...Object.entries(interpreter === "python" ? files.python : {}).map(async ([name, url]) => [
      name,
      await untouched(url, "Python did not load"),
    ]),
  ]);
  return { script, assets: { "dagling.wasm": wasm, ...Object.fromEntries(rest) } };
}
