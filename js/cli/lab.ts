// `dagling lab`: serves the lab's static site on loopback.

import { once } from "node:events";
import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Exit, InputError } from "./exit.js";
import { refusal } from "./input.js";
import { interruption } from "./interrupt.js";
import { tell } from "./terminal.js";

/** A browser keeps saved work by port, so the lab comes back on the same one if it can. */
const USUAL_PORT = 4141;

export async function lab({ port, lessons }: { port?: number; lessons?: string }): Promise<Exit> {
  if (lessons !== undefined && !existsSync(join(lessons, "index.json")))
    throw new InputError(`${lessons} has no index.json, which lists the folders of its lessons`);
  const [{ createServer }, { default: sirv }] = await Promise.all([
    import("node:http"),
    import("sirv"),
  ]);
  const site = sirv(join(import.meta.dirname, "www"), { dev: true });
  const ownLessons = lessons && sirv(lessons, { dev: true });
  const server = createServer((request, response) => {
    // A site whose name has been pointed at 127.0.0.1 must not read the lessons.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? ""))
      return void response.writeHead(403).end();
    if (!ownLessons || !request.url?.startsWith("/lessons/")) return site(request, response);
    request.url = request.url.slice("/lessons".length);
    ownLessons(request, response);
  });
  const listen = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  await listen(port ?? USUAL_PORT).catch((error) => {
    if (port !== undefined) throw refusal(`serve the lab on port ${port}`, error);
    tell(`Port ${USUAL_PORT} is in use, so work that was saved there will not show.`);
    return listen(0);
  });
  const stopped = interruption();
  console.log(
    `dagling is at http://127.0.0.1:${(server.address() as AddressInfo).port}/ (Ctrl-C stops it)`,
  );
  await stopped;
  server.close().closeAllConnections();
  return Exit.ok;
}
