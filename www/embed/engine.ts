// The wasm's bindings and the sandbox. They download with the wasm, apart from the viewer.
import { loadAssets, loadEngine, useFiles } from "../sandbox/assets.js";
import "../sandbox/job-run.js";
import type { Example } from "./card.js";
import { FILES } from "./files.js";

useFiles(FILES);

/** Starts the large downloads while the stage is on its way. The run tells of any that fails. */
export function prefetch({ isSaved, language }: Example): void {
  const loading = isSaved
    ? loadEngine()
    : loadAssets(language === "python" ? "python" : "javascript");
  loading.catch(() => {});
}
