// The two places where a job's Worker can live. Each resolves to its port once it is up.
import { FRAME_SCRIPT } from "./frame-script.js";
import { NEEDS_BLOB } from "./protocol.js";

interface Lifetime {
  /** Ends the Worker, whatever it is doing. */
  signal: AbortSignal;
  onDeath(reason: string): void;
}

/** A frame whose script did not load raises no event. */
const ANSWER_MS = 3000;
/** Remembered, so that only the first run waits to find it out. */
let isFileOutOfReach = false;

/** Its Worker inherits the policy, so code in it can reach no server, this site's included. */
function frameDocument(scriptUrl: string | undefined): string {
  // The frame is under the page's policy too, which may go by a nonce.
  const nonce = document.querySelector<HTMLElement>("script[nonce]")?.nonce || "dagling";
  const source = scriptUrl ? ` src="${scriptUrl.replaceAll('"', "%22")}">` : `>${FRAME_SCRIPT}`;
  return `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}' 'unsafe-eval' blob:">
<script nonce="${nonce}"${source}</script>`;
}

/**
 * In a frame that has an opaque origin, and so none of this site's storage, caches or cookies.
 * Nothing, if the page's content security policy forbids that.
 * `frameUrl` is that of `FRAME_SCRIPT`, for a page that may not allow an inline script.
 */
export async function framedWorker(
  script: ArrayBuffer,
  frameUrl: string | undefined,
  lifetime: Lifetime,
): Promise<MessagePort | undefined> {
  // The frame sends no cookies, so a site that is behind a login may not give it the file.
  for (const url of frameUrl && !isFileOutOfReach ? [frameUrl, undefined] : [undefined]) {
    const answer = await openFrame(script, url, frameUrl !== undefined, lifetime);
    if (answer === "silent") continue;
    isFileOutOfReach = url === undefined;
    return answer === "refused" ? undefined : answer;
  }
  return undefined;
}

function openFrame(
  script: ArrayBuffer,
  scriptUrl: string | undefined,
  maybeSilent: boolean,
  { signal, onDeath }: Lifetime,
): Promise<MessagePort | "refused" | "silent"> {
  signal.throwIfAborted();
  const frame = document.createElement("iframe");
  Object.assign(frame, { hidden: true, title: "Sandbox", srcdoc: frameDocument(scriptUrl) });
  frame.sandbox.add("allow-scripts");
  const { port1: news, port2 } = new MessageChannel();
  let silence: ReturnType<typeof setTimeout> | undefined;
  // The browser ends a Worker whose frame has gone.
  const remove = (): void => {
    clearTimeout(silence);
    news.close();
    frame.remove();
  };
  signal.addEventListener("abort", remove);
  return new Promise((resolve, reject) => {
    frame.onload = () => {
      // An opaque origin has no name to address.
      frame.contentWindow?.postMessage(script, "*", [port2]);
      if (!maybeSilent) return;
      silence = setTimeout(() => {
        remove();
        resolve("silent");
      }, ANSWER_MS);
    };
    news.onmessage = ({ data, ports: [port] }) => {
      clearTimeout(silence);
      if (data === "heard") return;
      if (data === "alive") return resolve(port);
      remove();
      if (data === "refused") return resolve("refused");
      onDeath(data.died);
      reject(new Error(`its Worker died (${data.died})`));
    };
    document.body.append(frame);
  });
}

/** On the page's own origin, for where a frame's is refused. It must be told to disarm itself. */
export function ownOriginWorker(url: string, { signal, onDeath }: Lifetime): Promise<MessagePort> {
  signal.throwIfAborted();
  if (new URL(url, document.baseURI).origin !== origin) throw new Error(NEEDS_BLOB);
  const worker = new Worker(url);
  signal.addEventListener("abort", () => worker.terminate());
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(null, [port2]);
  return new Promise((resolve, reject) => {
    worker.onmessage = () => resolve(port1);
    worker.onerror = (event) => {
      event.preventDefault();
      onDeath(event.message);
      reject(new Error(`its Worker did not start (${event.message ?? "the browser refused it"})`));
    };
  });
}
