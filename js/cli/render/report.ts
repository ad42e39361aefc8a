// A run as one HTML file: the view, the engine and the run, packed into a page that fetches nothing.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { tokens } from "../../../www/ui/theme.js";
import { dagToShow } from "../../../www/view/moment.js";
import { graphSvg } from "./graph.js";
import { escapeText } from "./markup.js";
import { nameOf } from "./sheet.js";
import { type Look, SIGNATURE, type Subject } from "./subject.js";

const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:; style-src 'unsafe-inline'; img-src data:";

const STYLES = `
body { max-width: 1400px; margin: 0 auto; padding: 16px; background: var(--dl-canvas); }
h1 { margin: 0 0 12px; font-size: 20px; overflow-wrap: anywhere; }
h2 { margin: 20px 0 6px; font-size: 15px; }
dagling-view { display: grid; }
dagling-view:defined { min-height: min(760px, 100vh - 80px); }
img { max-width: 100%; }
pre {
  max-height: 70vh; margin: 0 0 12px; padding: 12px; overflow: auto; font: 13px / 1.5 var(--dl-mono);
  border: 1px solid var(--dl-border); border-radius: 10px; background: var(--dl-surface);
}
.error { border-color: var(--dl-failed); white-space: pre-wrap; overflow-wrap: anywhere; }`;

/** A page from file:// can import no file, so the modules are blobs, and the view is told the SDK's. */
const START = `
const unpack = (id) => {
  const bytes = Uint8Array.from(atob(document.getElementById(id).text), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
};
const link = (code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
const sdk = link(await unpack("sdk").text());
(await import(sdk)).useWasm(await unpack("wasm").arrayBuffer());
await import(link((await unpack("view").text()).replaceAll('"./browser.js"', JSON.stringify(sdk))));
const view = document.querySelector("dagling-view");
view.history = await unpack("run").text();
view.seek(Number(view.dataset.ms));
view.dagId = view.dataset.dag || undefined;`;

const packaged = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));

/** As base64, in which nothing of the user's can end the element. */
const packed = (id: string, data: string | Buffer): string =>
  `<script type="application/gzip" id="${id}">${gzipSync(data).toString("base64")}</script>`;

export function report(subject: Subject, look: Look): string {
  const { history, ms, dagId, printed, error } = subject;
  const name = escapeText(nameOf(subject.name));
  // Left to itself, the view follows what runs, which makes for a better replay.
  const pinned = dagToShow(history, ms) === dagId ? "" : dagId;
  // For readers whose viewer runs no scripts, as on many CI servers.
  const picture = Buffer.from(graphSvg({ ...subject, warn() {} }, look)).toString("base64");
  // The parser drops a line feed that follows <pre>, so it is given one to drop.
  const block = (kind: string, text: string): string =>
    `<pre class="${kind}" tabindex="0">\n${escapeText(text.replaceAll("\r\n", "\n"))}</pre>`;
  return `<!doctype html>
<!-- ${SIGNATURE} -->
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="${look.theme ?? "light dark"}">
<link rel="icon" href="data:,">
<title>${name} - dagling</title>
<style>${tokens}${STYLES}</style>
<main>
<h1>${name}</h1>
${error ? block("error", error) : ""}
<dagling-view data-ms="${ms}" data-dag="${escapeText(pinned)}"><img alt="The job's graph" src="data:image/svg+xml;base64,${picture}"></dagling-view>
${printed ? `<h2>Output</h2>\n${block("output", printed)}` : ""}
</main>
${packed("run", JSON.stringify(history))}
${packed("sdk", packaged("browser.js"))}
${packed("view", packaged("view.js"))}
${packed("wasm", packaged("dagling.wasm"))}
<script type="module">${START}
</script>
</html>`;
}
