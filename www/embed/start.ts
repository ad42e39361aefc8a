import { watchBlocks } from "./blocks.js";
import { type LoadViewer, makeRunElement } from "./element.js";
import type { Config } from "./types.js";

export function folderOf(name: keyof Config, script: HTMLElement | undefined): URL | undefined {
  const path = script?.dataset[name] ?? window.daglingConfig?.[name];
  return path === undefined
    ? undefined
    : new URL(path.replace(/[^/]$/, "$&/") || ".", document.baseURI);
}

export function start(loadViewer: LoadViewer, script: HTMLElement | undefined): void {
  // Some sites run their scripts again each time they navigate.
  if (customElements.get("dagling-run")) return;
  customElements.define("dagling-run", makeRunElement(loadViewer, folderOf("files", script)));
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", watchBlocks);
  else watchBlocks();
}
