// The build that this page belongs to. A page never runs a file of another build.
import { fetchOk } from "../sandbox/downloads.js";

interface Build {
  readonly version: string;
  /** Of the files whose names are the same in every build, by path. */
  readonly digests: Readonly<Record<string, string>>;
}

const buildTag = document.querySelector<HTMLMetaElement>('meta[name="dagling-build"]');
export const BUILD: Build = { version: "", digests: {}, ...JSON.parse(buildTag?.content ?? "{}") };

const SITE_URL = new URL(".", document.baseURI);

/** Fetches this build's copy of `url`. If the site no longer has it, the error says to reload. */
export async function fetchBuildFile(url: string): Promise<Response> {
  const integrity = BUILD.digests[new URL(url, SITE_URL).pathname.slice(SITE_URL.pathname.length)];
  try {
    return await fetchOk(url, integrity);
  } catch (cause) {
    if (await isSuperseded())
      throw new Error("the lab has been upgraded since this page was opened: reload it", { cause });
    if (!integrity || !navigator.serviceWorker?.controller) throw cause;
  }
  // The Service Worker of an earlier build can answer with its own copy, until it is replaced.
  const registration = await navigator.serviceWorker.getRegistration();
  if (registration && !(await activateLatestWorker(registration))) {
    await registration.unregister();
    throw new Error("the offline copy of the lab could not be upgraded: reload the page");
  }
  return fetchOk(url, integrity);
}

/** Whether the site now serves another build. False if it cannot be reached. */
async function isSuperseded(): Promise<boolean> {
  try {
    const page = await (await fetchOk(SITE_URL)).text();
    return page.includes("dagling") && !page.includes(BUILD.version);
  } catch {
    return false;
  }
}

/** Installs the site's current Service Worker, if it is new. Returns false if that fails. */
export async function activateLatestWorker(
  registration: ServiceWorkerRegistration,
): Promise<boolean> {
  // It rejects when there is no network.
  if (!registration.installing) await registration.update().catch(() => {});
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  while (worker && worker.state !== "activated" && worker.state !== "redundant")
    await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
  return worker?.state === "activated";
}
