// A hosted lab that is replaced by another build, with its real Service Worker.
import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { writeBuildManifest } from "../../scripts/build/site.js";
import { serve } from "../../scripts/lib/serve.js";
import { button } from "./helpers.js";
import {
  alertText,
  arrived,
  editor,
  openSecondTab,
  outputShows,
  pick,
  runToEnd,
  useLab,
  write,
} from "./lab-helpers.js";

const open = useLab();
const TEST_TIMEOUT_MS = 300_000;
const buildsDirectory = mkdtempSync(join(tmpdir(), "dagling-builds-"));
const getBuildPath = (...names) => join(buildsDirectory, ...names);

const ADD_TO_ZIP = `import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "a") as archive:
    archive.writestr("build_marker.py", f"NAME = '{sys.argv[2]}'")`;

/** Copies the site, and marks its wasm, its Python library and its scripts with the letter `name`. */
function createBuild(name) {
  cpSync("dist/www", getBuildPath(name), { recursive: true });
  const customSection = Buffer.from(`\0\x07\x05build${name}`);
  appendFileSync(getBuildPath(name, "embed/dagling.wasm"), customSection);
  execFileSync("python3", [
    "-c",
    ADD_TO_ZIP,
    getBuildPath(name, "embed/python/python_stdlib.zip"),
    name,
  ]);
  // A real build changes the hash in the name of each script.
  const scripts = readdirSync(getBuildPath(name, "assets"));
  for (const path of ["index.html", ...scripts.map((script) => `assets/${script}`)]) {
    const rename = (text) =>
      scripts.reduce(
        (result, script) => result.replaceAll(script, script.replace(/\.js$/, `${name}.js`)),
        text,
      );
    writeFileSync(getBuildPath(name, path), rename(readFileSync(getBuildPath(name, path), "utf8")));
    renameSync(getBuildPath(name, path), getBuildPath(name, rename(path)));
  }
  writeBuildManifest(getBuildPath(name));
}

/** Creates a build whose Service Worker is that of release 64c8c78, which serves its own wasm to any page. */
function createReleaseBuild(name) {
  createBuild(name);
  const path = getBuildPath(name, "service-worker.js");
  const [siteDeclaration] = readFileSync(path, "utf8").split("\n", 1);
  const source = readFileSync("tests/fixtures/lab-64c8c78/service-worker.js", "utf8");
  writeFileSync(path, `${siteDeclaration}\n${source}`);
}

beforeAll(() => {
  createBuild("A");
  createBuild("B");
  createReleaseBuild("R");
});
afterAll(() => rmSync(buildsDirectory, { recursive: true }));

/** Serves the build `name` under a subpath, and opens it. */
async function openBuild(name, serviceWorkers = "allow") {
  const root = mkdtempSync(getBuildPath("host-"));
  const deploy = (name) => {
    rmSync(join(root, "lab"), { force: true });
    symlinkSync(getBuildPath(name), join(root, "lab"));
  };
  deploy(name);
  const server = await serve(root, { headers: { "cache-control": "no-store" } });
  let closing;
  const goOffline = () => {
    closing ??= server.close();
    return closing;
  };
  onTestFinished(goOffline);
  const page = await open("logo.svg", { serviceWorkers });
  page.context().setDefaultTimeout(120_000);
  await page.context().addInitScript(() => {
    const { compile } = WebAssembly;
    WebAssembly.compile = (bytes) => {
      globalThis.wasmBuild = String.fromCharCode(new Uint8Array(bytes).at(-1));
      return compile(bytes);
    };
  });
  await page.goto(`${server.url}lab/`);
  return { page: await arrived(page), deploy, goOffline };
}

const waitUntilReadyOffline = (page) => page.getByText("Ready offline", { exact: true }).waitFor();

async function startPythonJob(page) {
  await pick(page, "Example", "example:word-count.py", "word-count.py");
  await write(
    page,
    `import build_marker
from pyspark import SparkContext
print("library", build_marker.NAME, SparkContext.getOrCreate().range(3).count())`,
  );
  await button(page, "Run").click();
}

/** Runs a Python job, and checks that the script, the wasm and the library are all of build `name`. */
async function expectBuild(page, name) {
  await startPythonJob(page);
  await outputShows(page, `library ${name} 3`);
  const builds = await page.evaluate(() => [
    document.querySelector("script[src]").src.at(-4),
    wasmBuild,
  ]);
  expect(builds).toEqual([name, name]);
}

const listCachedUrls = (page) =>
  page.evaluate(async () => {
    const names = await caches.keys();
    const keys = await Promise.all(names.map(async (name) => (await caches.open(name)).keys()));
    return keys.flat().map(({ url }) => url);
  });

test(
  "after an upgrade each tab keeps to one build, and the new one runs Python offline",
  async () => {
    const { page: oldTab, deploy, goOffline } = await openBuild("A");
    await waitUntilReadyOffline(oldTab);
    deploy("B");
    const newTab = await arrived(await openSecondTab(oldTab));
    await waitUntilReadyOffline(newTab);
    await expectBuild(oldTab, "A");
    await expectBuild(newTab, "B");

    await newTab.close();
    await oldTab.reload();
    await waitUntilReadyOffline(oldTab);
    expect(await oldTab.evaluate(() => caches.keys())).toHaveLength(1);
    await goOffline();
    await oldTab.reload();
    await expectBuild(oldTab, "B");
    await waitUntilReadyOffline(oldTab);
  },
  TEST_TIMEOUT_MS,
);

test(
  "an upgrade that cannot be cached leaves the old build whole offline",
  async () => {
    const { page, deploy, goOffline } = await openBuild("A");
    await waitUntilReadyOffline(page);
    createBuild("C");
    rmSync(getBuildPath("C", "embed/python/python_stdlib.zip"));
    deploy("C");
    await page.reload();
    await arrived(page);
    await page.getByText("Not ready offline").waitFor();
    await goOffline();
    await page.reload();
    await expectBuild(page, "A");
  },
  TEST_TIMEOUT_MS,
);

test(
  "the first load after an upgrade from 64c8c78 works, and so do Python and lessons offline",
  async () => {
    const { page, deploy, goOffline } = await openBuild("R");
    await expect
      .poll(() => listCachedUrls(page), { timeout: 120_000, interval: 500 })
      .toContainEqual(expect.stringContaining("python_stdlib"));
    deploy("B");
    await page.reload();
    await arrived(page);
    expect(await page.evaluate(() => wasmBuild)).toBe("B");
    // A page of that release sends no digest, and must get its own build's files.
    const getUnversionedBuild = async () =>
      (await (await fetch("embed/dagling.wasm")).text()).at(-1);
    await goOffline();
    expect(await page.evaluate(getUnversionedBuild)).toBe("R");

    await page.reload();
    await expectBuild(page, "B");
    await pick(page, "Lesson", "lesson:reduce-and-group", "job.py");
    await runToEnd(page);
    await outputShows(page, "coast 9.23");
  },
  TEST_TIMEOUT_MS,
);

test(
  "with no Service Worker, a page that is older than the site asks for a reload",
  async () => {
    const { page, deploy } = await openBuild("A", "block");
    // A host that copies a build over the last one keeps the old scripts.
    createBuild("D");
    cpSync(getBuildPath("A", "assets"), getBuildPath("D", "assets"), { recursive: true });
    deploy("D");
    await startPythonJob(page);
    expect(await alertText(page)).toContain("the lab has been upgraded since this page was opened");
    await page.reload();
    await editor(page).waitFor();
    await expectBuild(page, "D");
  },
  TEST_TIMEOUT_MS,
);
