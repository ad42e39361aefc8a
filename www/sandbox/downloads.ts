import { messageOf } from "../ui/message.js";

const fetched = new Map<string, Promise<ArrayBuffer>>();

/** It asks the server if its copy is current, or new scripts could be paired with an old wasm. */
export async function fetchOk(url: string | URL, integrity?: string): Promise<Response> {
  const response = await fetch(url, { cache: "no-cache", integrity });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/** One download for everything on the page that wants it. */
export function bytesOf(
  url: string,
  failure: string,
  fetchFile: (url: string) => Promise<Response> = fetchOk,
): Promise<ArrayBuffer> {
  const bytes =
    fetched.get(url) ??
    fetchFile(url)
      .then((response) => response.arrayBuffer())
      .catch((error) => {
        fetched.delete(url);
        throw new Error(`${failure} (${messageOf(error)}). Check the connection, and try again`);
      });
  fetched.set(url, bytes);
  return bytes;
}

/** After a Worker has failed to start, as what was fetched may be damaged. */
export function forgetDownloads(): void {
  fetched.clear();
}
