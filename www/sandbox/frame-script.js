/**
 * What runs in a sandbox's frame. It is text, since it goes into the frame and into a file as it is.
 * The Worker is a classic one, because browsers refuse a module Worker in an opaque origin.
 */
export const FRAME_SCRIPT = `
onmessage = ({ source, data: script, ports: [news] }) => {
  if (source !== parent) return;
  news.postMessage("heard");
  try {
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    const { port1, port2 } = new MessageChannel();
    worker.onmessage = ({ data: aliveOrRefused }) => {
      worker.onmessage = null;
      news.postMessage(aliveOrRefused, [port1]);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      news.postMessage(event.message ? { died: event.message } : "refused");
    };
    worker.postMessage(null, [port2]);
  } catch {
    news.postMessage("refused");
  }
};
`;
