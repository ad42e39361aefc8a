// Serves one run to `<dagling-view>`, on loopback.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import type { SavedRun } from "dagling";
import { refusal } from "./input.js";
import { interruption } from "./interrupt.js";
import { tell } from "./terminal.js";

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>dagling</title>
<style>body { margin: 0 } dagling-view { display: grid; box-sizing: border-box; min-height: 100vh; padding: 12px }</style>
<main><dagling-view></dagling-view></main>
<script type="module">
  import "./view.js";
  const text = async (path) => (await fetch(path)).text();
  document.querySelector("dagling-view").history = await text("run.json");
  document.title = (await text("title.txt")) + " - dagling";
</script>
</html>
`;

export interface Viewer {
  /** Prints the address, and serves until Ctrl-C. */
  show(run: SavedRun): Promise<void>;
}

type Resource = [type: string, body: string | Buffer];

const packaged = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));

/** Takes the port at once, so that a busy one is known before the job runs. */
export async function openViewer(file: string, port = 0): Promise<Viewer> {
  const { createServer } = await import("node:http");
  const resources = new Map<string, Resource>();
  const server = createServer((request, response) => {
    // A site whose name has been pointed at 127.0.0.1 must not read the run.
    const isLocal = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? "");
    const resource = isLocal && resources.get(request.url?.replace(/[?].*/, "") ?? "");
    if (!resource) return void response.writeHead(isLocal ? 404 : 403).end();
    response.writeHead(200, { "content-type": resource[0], "cache-control": "no-store" });
    response.end(resource[1]);
  });
  await once(server.listen(port, "127.0.0.1").unref(), "listening").catch((error) => {
    throw refusal(`serve the viewer on port ${port}`, error);
  });
  return {
    async show(run) {
      resources
        .set("/", ["text/html", PAGE])
        .set("/view.js", ["text/javascript", packaged("view.js")])
        .set("/browser.js", ["text/javascript", packaged("browser.js")])
        .set("/dagling.wasm", ["application/wasm", packaged("dagling.wasm")])
        .set("/run.json", ["application/json", JSON.stringify(run)])
        .set("/title.txt", ["text/plain; charset=utf-8", basename(file)]);
      const stopped = interruption();
      const { port } = server.ref().address() as AddressInfo;
      tell(`Viewer: http://127.0.0.1:${port}/ (Ctrl-C to stop)`);
      await stopped;
    },
  };
}
