// Has the Service Worker keep the site, so that it works without a network.
import { html, nothing, type TemplateResult } from "lit";
import { fetchOk } from "../sandbox/downloads.js";
import { icon } from "../ui/icons.js";
import { activateLatestWorker, BUILD, fetchBuildFile } from "./build.js";
import { PYTHON_URLS } from "./files.js";
import { listLessonPaths, loadLesson } from "./lessons.js";
import type { Choice } from "./pickers.js";

/** Long enough for the first run, and the editor, to have the connection to themselves. */
const EXTRAS_AFTER_MS = 3000;

const STATE_LABELS = {
  saving: "Saving for offline use…",
  ready: "Ready offline",
  "ready-without-python": "Ready offline, without Python",
  unavailable: "Not ready offline",
} as const;
export type OfflineState = keyof typeof STATE_LABELS;

export function renderOfflineState(state: OfflineState | undefined): TemplateResult {
  return html`<p class="offline">${state === "ready" ? icon("check") : nothing}${state ? STATE_LABELS[state] : nothing}</p>`;
}

export async function keepOffline(
  lessons: readonly Choice[],
  onStateChange: (state: OfflineState) => void,
): Promise<void> {
  // Absent on a plain http host.
  if (!navigator.serviceWorker) return onStateChange("unavailable");
  onStateChange("saving");
  try {
    onStateChange(await fillCache(lessons));
  } catch (error) {
    console.warn("dagling could not keep all of itself for use offline:", error);
    onStateChange("unavailable");
  }
}

async function fillCache(lessons: readonly Choice[]): Promise<OfflineState> {
  const registration = await navigator.serviceWorker.register("service-worker.js");
  if (!(await activateLatestWorker(registration))) return "unavailable";
  await new Promise((resolve) => setTimeout(resolve, EXTRAS_AFTER_MS));
  // The worker caches what it serves, so this requests what the first load leaves out.
  await fetchOk("lessons/index.json").catch(() => {});
  const loaded = await Promise.allSettled(
    lessons.map(({ id }) => loadLesson(id.replace("lesson:", ""))),
  );
  const lessonPaths = loaded.flatMap((result) =>
    result.status === "fulfilled" && result.value.lesson
      ? listLessonPaths(result.value.lesson)
      : [],
  );
  if (lessons.length > 0) lessonPaths.push("lessons/index.json");
  // `fetch` rejects with a `TypeError`. Any other error means that the lesson itself is invalid.
  if (loaded.some((result) => result.status === "rejected" && result.reason instanceof TypeError))
    return "unavailable";
  const savesData = (navigator as { connection?: { saveData?: boolean } }).connection?.saveData;
  if (!savesData) await downloadPython().catch(() => {});

  const { port1, port2 } = new MessageChannel();
  const reply = Promise.withResolvers<{ hasLab: boolean; hasPython: boolean }>();
  port1.onmessage = ({ data }) => reply.resolve(data);
  registration.active?.postMessage({ version: BUILD.version, lessonPaths }, [port2]);
  const { hasLab, hasPython } = await reply.promise;
  if (!hasLab) return "unavailable";
  return hasPython ? "ready" : "ready-without-python";
}

async function downloadPython(): Promise<void> {
  for (const url of PYTHON_URLS) await (await fetchBuildFile(url)).blob();
}
