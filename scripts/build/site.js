// Builds the lab into dist/www, with a Service Worker that knows its files.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot, runPackage } from "../lib/run.js";
import { buildEmbed } from "./embed.js";
import { PYTHON_FOLDER } from "./python.js";

/** An instructor may change these, so they are no part of a build. */
const LESSON_FILES = /^lessons\//;
/** The page fetches these once it is up, as they are large. */
const PYTHON_FILES = /^assets\/python|^embed\/python\//;
/** The lab never requests these. */
const UNUSED_FILES = /^service-worker\.js$|^embed\/(?!dagling\.wasm$|python\/)|\.map$|\/NOTICE$/;
const BUILD_TAG = /<meta name="dagling-build"[^>]*>/;

/** @param {string | Buffer} bytes */
const digest = (bytes) => `sha256-${createHash("sha256").update(bytes).digest("base64")}`;

/** Removes what is in `folder`, but for Python, which is built before the site. */
function clear(/** @type {string} */ folder) {
  for (const path of readdirSync(fromRoot(folder)).map((name) => `${folder}/${name}`)) {
    if (PYTHON_FOLDER.startsWith(`${path}/`)) clear(path);
    else if (path !== PYTHON_FOLDER) rmSync(fromRoot(path), { recursive: true });
  }
}

export async function buildSite() {
  clear("dist/www");
  await runPackage("vite", ["build", "--logLevel", "warn"]);
  writeBuildManifest(fromRoot("dist/www"));
  await buildEmbed();
}

/**
 * Identifies the build in `siteDirectory` by its contents. Writes its version and file digests into
 * index.html, and writes the Service Worker that caches it.
 * @param {string} siteDirectory
 */
export function writeBuildManifest(siteDirectory) {
  const resolvePath = (/** @type {string} */ path) => join(siteDirectory, path);
  const paths = readdirSync(siteDirectory, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(resolvePath(path)).isFile())
    .filter((path) => !LESSON_FILES.test(path) && !UNUSED_FILES.test(path))
    .sort();
  const digests = paths.map((path) => [path, digest(readFileSync(resolvePath(path)))]);
  const workerSource = readFileSync(fromRoot("www/page/service-worker.js"), "utf8");
  const version = digest(String(digests) + workerSource);
  const selectDigests = (/** @type {RegExp} */ pattern) =>
    Object.fromEntries(digests.filter(([path]) => pattern.test(path)));

  // The names in assets/ contain a hash. Those in embed/ do not, so the page checks their digests.
  const build = JSON.stringify({ version, digests: selectDigests(/^embed\//) });
  const page = readFileSync(resolvePath("index.html"), "utf8");
  const tag = `<meta name="dagling-build" content='${build}' />`;
  writeFileSync(resolvePath("index.html"), page.replace(BUILD_TAG, tag));

  const site = {
    version,
    first: paths.filter((path) => !PYTHON_FILES.test(path)),
    python: paths.filter((path) => PYTHON_FILES.test(path)),
    digests: selectDigests(/^(assets|embed)\//),
  };
  writeFileSync(
    resolvePath("service-worker.js"),
    `const SITE = ${JSON.stringify(site)};\n${workerSource}`,
  );
}
