// `dagling/embed`: the loader as a module. On a server it does nothing.
import { start } from "./start.js";
import type { DaglingRun } from "./types.js";

export type { DaglingRun };

if (typeof document !== "undefined")
  start(
    () => import("./viewer.js"),
    // A module has no `currentScript`.
    [...document.scripts].find(({ src }) => src === import.meta.url),
  );

declare global {
  interface HTMLElementTagNameMap {
    "dagling-run": DaglingRun;
  }
}
