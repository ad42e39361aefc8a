import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/**
 * Serves a folder as a plain static host would, on loopback only.
 * @param {string} folder
 * @param {{ port?: number, headers?: Record<string, string> }} [options] a free port by default
 * @returns {Promise<{ url: string, close(): Promise<void> }>} `url` ends with a slash
 */
export async function serve(folder, { port = 0, headers = {} } = {}) {
  const files = sirv(folder, {
    dev: true,
    setHeaders: (response) => response.setHeaders(new Headers(headers)),
  });
  const server = createServer(files).listen(port, "127.0.0.1");
  await once(server, "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
