// Serves the lab when there is no network. The build puts `SITE` in front of this file.
// @ts-nocheck: the globals of a Service Worker clash with those of the page.
//
// Each build has a cache of its own, and a new worker takes over as soon as that is complete. It can
// then control pages of other builds, so a request identifies the file that its page needs: by the
// hash in its name, or by its `integrity`.

/** Caches belong to an origin, which may hold several labs. */
const CACHE_PREFIX = `dagling ${registration.scope} `;
const CACHE_NAME = CACHE_PREFIX + SITE.version;
const NETWORK_TIMEOUT_MS = 4000;

const getPath = (url) => url.slice(registration.scope.length).replace(/[?#].*/, "") || "index.html";

/** The names in embed/ are the same in every build, so their keys include the digest. */
function getCacheKey(path, integrity) {
  return integrity && path.startsWith("embed/") ? `${path}?${encodeURIComponent(integrity)}` : path;
}

async function listCacheNames() {
  return (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX));
}

async function findInAnyBuild(key, options) {
  for (const cacheName of await listCacheNames()) {
    const response = await caches.match(key, { ...options, cacheName });
    if (response) return response;
  }
  return undefined;
}

async function download(path, integrity) {
  // With `integrity`, it rejects a file that is truncated or belongs to another build.
  const response = await fetch(path, { cache: "no-cache", integrity });
  // A browser refuses a redirected response for a page, and some hosts redirect index.html.
  return new Response(response.body, response);
}

/** A full disk costs the offline copy, and not the response. */
async function tryToCache(key, response) {
  try {
    if (response.ok) await (await caches.open(CACHE_NAME)).put(key, response.clone());
  } catch {}
  return response;
}

async function serveImmutable(path, integrity) {
  const key = getCacheKey(path, integrity);
  return (await findInAnyBuild(key)) ?? tryToCache(key, await download(path, integrity));
}

/** For what a host may edit, such as a lesson, and for the page, which selects the build. */
async function serveNetworkFirst(path) {
  const cached = await caches.match(path, { cacheName: CACHE_NAME });
  // Only `install` caches the page: a newer one would lack its files in this cache.
  const fresh = download(path).then((response) =>
    path === "index.html" ? response : tryToCache(path, response),
  );
  if (!cached) return fresh;
  const timeout = new Promise((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS, cached));
  const usable = fresh.then((response) => (response.status < 500 ? response : cached));
  return Promise.race([usable.catch(() => cached), timeout]);
}

/**
 * For a request in embed/ that has no `integrity`. An embed loads its scripts from the network, so it
 * needs the network's wasm. A lab page that does not send digests needs its own build's cached file.
 */
async function serveUnversioned({ request, clientId }, path) {
  const client = await clients.get(clientId);
  if (!client || getPath(client.url) !== "index.html") return fetch(request);
  return (await findInAnyBuild(path)) ?? Response.error();
}

async function precacheFile(cache, path) {
  const integrity = SITE.digests[path];
  const key = getCacheKey(path, integrity);
  const response = (integrity && (await findInAnyBuild(key))) || (await download(path, integrity));
  if (path === "index.html" && !(await response.clone().text()).includes(SITE.version))
    throw new Error(`index.html does not belong to build ${SITE.version}`);
  if (response.ok) await cache.put(key, response);
}

/** What worked offline before an upgrade still does once this build has taken over. */
async function precacheBuild() {
  const hadPython = await findInAnyBuild("embed/python/pyodide.mjs", { ignoreSearch: true });
  const previousNames = (await listCacheNames()).filter((name) => name !== CACHE_NAME);
  const cache = await caches.open(CACHE_NAME);
  const paths = [...SITE.first, ...(hadPython ? SITE.python : [])];
  await Promise.all(paths.map((path) => precacheFile(cache, path)));
  // Oldest first, so that the newest copy of a lesson is written last.
  for (const name of previousNames) {
    const previous = await caches.open(name);
    for (const request of await previous.keys())
      if (getPath(request.url).startsWith("lessons/"))
        await cache.put(request, await previous.match(request));
  }
}

/** Only when the page that asks is the only one, as a page of another build still needs its files. */
async function deleteOtherCaches() {
  const windows = await clients.matchAll({ includeUncontrolled: true });
  const labPages = windows.filter(
    ({ url }) => url.startsWith(registration.scope) && getPath(url) === "index.html",
  );
  if (labPages.length > 1 || registration.installing || registration.waiting) return;
  for (const name of await listCacheNames()) if (name !== CACHE_NAME) await caches.delete(name);
}

async function areAllCached(paths) {
  const keys = paths.map((path) => getCacheKey(path, SITE.digests[path]));
  const responses = await Promise.all(
    keys.map((key) => caches.match(key, { cacheName: CACHE_NAME })),
  );
  return responses.every(Boolean);
}

addEventListener("install", (event) => event.waitUntil(precacheBuild().then(() => skipWaiting())));

addEventListener("activate", (event) => event.waitUntil(clients.claim()));

// A page of build `version` asks what is cached. `lessonPaths` are the files of its lessons.
addEventListener("message", (event) => {
  const { version, lessonPaths } = event.data;
  const reply = async () => {
    if (version === SITE.version) await deleteOtherCaches();
    const hasLab = await areAllCached([...SITE.first, ...lessonPaths]);
    event.ports[0].postMessage({ hasLab, hasPython: await areAllCached(SITE.python) });
  };
  event.waitUntil(reply());
});

addEventListener("fetch", (event) => {
  const { method, url, integrity } = event.request;
  if (method !== "GET" || !url.startsWith(registration.scope)) return;
  const path = getPath(url);
  if (path.startsWith("assets/")) event.respondWith(serveImmutable(path, SITE.digests[path]));
  else if (path.startsWith("embed/") && integrity)
    event.respondWith(serveImmutable(path, integrity));
  else if (Object.hasOwn(SITE.digests, path)) event.respondWith(serveUnversioned(event, path));
  else if (SITE.first.includes(path) || path.startsWith("lessons/"))
    event.respondWith(serveNetworkFirst(path));
});
