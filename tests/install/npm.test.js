// The npm package as users get it: packed, or built from git, and used from an empty folder.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { fromRoot, root, which } from "../../scripts/lib/run.js";
import { outputShows, runToEnd } from "../browser/lab-helpers.js";
import { launchBrowser, serveFolder } from "../support/browser.js";
import { commitCheckoutTo, shellIn, useFolders } from "./support.js";

const COUNTS = '[["be",2],["not",1],["or",1],["to",2]]';
const PYTHON_COUNTS = "[('be', 2), ('not', 1), ('or', 1), ('to', 2)]\n";
const COUNT = 'import("./count.js").then(({ counts }) => console.log(JSON.stringify(counts)))';

const newFolder = useFolders();
const tool = (name) => fromRoot("node_modules/.bin", name);

/** A PATH with no Rust and no Python. */
const BARE = { PATH: newFolder("bin") };
for (const name of ["node", "npm", "sh"]) fs.symlinkSync(which(name), join(BARE.PATH, name));

function newApp(name) {
  const folder = newFolder(name);
  fs.cpSync(fromRoot("tests/install/app"), folder, { recursive: true });
  fs.writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

/** The contents of each file of the package that an app has installed, by path. */
function installedIn(folder) {
  const top = join(folder, "node_modules/dagling");
  const paths = fs.readdirSync(top, { recursive: true }).sort();
  const files = paths.filter((path) => fs.statSync(join(top, path)).isFile());
  return new Map(files.map((path) => [path, fs.readFileSync(join(top, path))]));
}

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

const app = newApp("app");
const inApp = shellIn(app, BARE);
const DAGLING = join(app, "node_modules/.bin/dagling");
let tarball;
let shipped;

beforeAll(async () => {
  // What a `--fast` build, or one of an older commit, might have left.
  fs.mkdirSync(fromRoot("dist"), { recursive: true });
  for (const name of ["dagling.wasm", "left-over.js"]) fs.writeFileSync(fromRoot("dist", name), "");
  const packed = newFolder("packed");
  await shellIn(root)("npm", "pack", "--pack-destination", packed);
  tarball = join(packed, fs.readdirSync(packed)[0]);
  await inApp("npm", "install", "--offline", tarball);
  shipped = installedIn(app);
});

describe("the tarball", () => {
  test("holds a whole new optimised build, and no solution", () => {
    const wasm = new WebAssembly.Module(shipped.get("dist/dagling.wasm"));
    expect(WebAssembly.Module.customSections(wasm, "name")).toEqual([]);
    expect([...shipped.keys()].filter((path) => /left-over|solution/.test(path))).toEqual([]);
  });

  test("brings no other package, and holds no large file twice", () => {
    const installed = fs.readdirSync(join(app, "node_modules"));
    expect(installed.filter((name) => !name.startsWith("."))).toEqual(["dagling"]);
    const large = [...shipped].filter(([, bytes]) => bytes.length > 1e6);
    const digests = large.map(([, bytes]) => digest(bytes));
    const repeated = large.filter((_, index) => digests.indexOf(digests[index]) !== index);
    expect(repeated.map(([path]) => path)).toEqual([]);
  });

  test("names no folder of the machine that built it", async () => {
    const sysroot = /\/(\.rustup|\.cargo|\.cache)\/|lib\/rustlib/;
    const folders = [root, ...[...fs.readdirSync(homedir())].map((name) => join(homedir(), name))];
    const naming = [...shipped].filter(
      ([path, bytes]) =>
        folders.some((folder) => bytes.includes(folder)) ||
        // Pyodide's files name the folders of its own builders.
        (!/\/pyodide[^/]*$/.test(path) && sysroot.test(bytes.toString("latin1"))),
    );
    expect(naming.map(([path]) => path)).toEqual([]);
  });

  test.each(["dist", "dist/www", "dist/www/embed"])("credits what is bundled, in %s", (folder) => {
    const notices = String(shipped.get(`${folder}/THIRD-PARTY-NOTICES.txt`));
    const titles = notices.matchAll(/^(\S+) .*\d+\.\d+\.\d+ \(.*\)/gm);
    const named = new Set(Array.from(titles, ([, name]) => name));
    // One for each way in: the CLI, the view, a bundle in it, the lab, a Worker, wasm and Python.
    const bundled = "commander lit @dagrejs/graphlib @codemirror/view acorn petgraph pyodide";
    expect([...named]).toEqual(expect.arrayContaining([...bundled.split(" "), "cloudpickle"]));
    for (const unshipped of ["vitest", "proptest", "syn"]) expect(named).not.toContain(unshipped);
    expect(notices).toContain(fs.readFileSync(fromRoot("node_modules/lit/LICENSE"), "utf8").trim());
    expect(notices).toContain("Mozilla Public License Version 2.0");
  });

  test("passes publint, with warnings as errors", async () => {
    expect(await inApp(tool("publint"), "run", tarball, "--strict")).toContain("All good");
  });

  test("passes are-the-types-wrong, as a package of ES modules", async () => {
    // The settings leave out the wasm, which is no module and so has no types.
    const flags = ["--config-path", fromRoot(".attw.json"), "--no-definitely-typed"];
    expect(await inApp(tool("attw"), tarball, ...flags)).toMatch(/dagling\/view/);
  });

  test.each([
    ["node16", "node16"],
    ["bundler", "esnext"],
  ])("has types that strict TypeScript accepts, with %s resolution", async (resolution, module) => {
    const flags = `--module ${module} --moduleResolution ${resolution} --target es2022 --strict`;
    const checks = "--skipLibCheck false --exactOptionalPropertyTypes --noEmit";
    expect(await inApp(tool("tsc"), ...`${flags} ${checks} typed.ts`.split(" "))).toBe("");
  });
});

describe("in Node, with no Rust or Python,", () => {
  test("it counts words", async () => {
    expect(await inApp("node", "--eval", COUNT)).toBe(`${COUNTS}\n`);
  });

  test("every entry point can be imported, and required", async () => {
    const { exports } = JSON.parse(shipped.get("package.json"));
    const modules = Object.keys(exports).filter((path) => exports[path].types);
    const names = JSON.stringify(modules.map((path) => path.replace(".", "dagling")));
    await inApp("node", "--input-type=module", "-e", `for (const n of ${names}) await import(n)`);
    await inApp("node", "--input-type=commonjs", "-e", `for (const n of ${names}) require(n)`);
  });

  test("the command runs a PySpark script", async () => {
    expect(await inApp(DAGLING, "run", "count.py")).toBe(PYTHON_COUNTS);
  });

  test("the command draws a job, and checks a page", async () => {
    await inApp(DAGLING, "render", "count.py", "-o", "report.html");
    expect(fs.readFileSync(join(app, "report.html"), "utf8")).toContain("<dagling-view");
    expect(await inApp(DAGLING, "check", "index.html")).toContain("1 passed");
  });

  test("the command grades a lesson, with its hidden case", async () => {
    const marks = await inApp(DAGLING, "grade", "skew", fromRoot("answers/skew/solution.py"));
    expect(marks).toMatch(/solution\.py: ([1-9]\d*)\/\1\n/);
  });
});

describe("in Chromium,", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  async function visit(url) {
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.setDefaultTimeout(90_000);
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  async function serveApp(path) {
    const { url, close } = await serveFolder(app);
    onTestFinished(close);
    return url + path;
  }

  /** Starts a server, and resolves to the address that it prints. */
  async function start(command, ...args) {
    const env = { ...BARE, NO_COLOR: "1" };
    const child = spawn(command, args, { cwd: app, env, stdio: ["pipe", "pipe", "inherit"] });
    const ended = once(child, "close");
    onTestFinished(() => child.kill() && ended);
    for await (const text of child.stdout.iterator({ destroyOnReturn: false })) {
      const url = /http:\S+/.exec(text);
      if (url) return url[0];
    }
    throw new Error(`${command} ended before it served anything`);
  }

  async function expectCountAndView(url) {
    const page = await visit(url);
    expect(await page.locator("body > pre:not(:empty)").textContent()).toBe(COUNTS);
    await page
      .locator("dagling-graph")
      .getByRole("group", { name: /^Stage/ })
      .first()
      .waitFor();
    await page.locator("dagling-run").getByText("42", { exact: true }).waitFor();
    return page;
  }

  test("a script tag counts words, shows the view and runs an embed", async () => {
    await expectCountAndView(await serveApp("script-tag.html"));
  });

  test("so does Vite's dev server, which also leaves the embed's Python whole", async () => {
    const url = await start(tool("vite"), "--host", "127.0.0.1", "--port", "0");
    const embed = (await expectCountAndView(url)).locator("dagling-run");
    await embed.evaluate((element) => {
      element.code = "import pyspark\nprint(7 * 8)";
    });
    await embed.getByText("56", { exact: true }).waitFor();
  });

  test("so does Vite's build", async () => {
    await inApp(tool("vite"), "build");
    const { url, close } = await serveFolder(join(app, "dist"));
    onTestFinished(close);
    await expectCountAndView(url);
  });

  test("so does webpack's, where Python runs too once its folder is served", async () => {
    const output = { path: join(app, "webpack") };
    const config = { mode: "production", context: app, entry: "./main.js", output };
    const { errors, warnings } = (await promisify(webpack)(config)).toJson("errors-warnings");
    const isAboutSize = ({ message }) => /size limit|performance recommendations/.test(message);
    expect([...errors, ...warnings.filter((each) => !isAboutSize(each))]).toEqual([]);
    const page = await expectCountAndView(await serveApp("webpack.html"));
    const script = fs.readFileSync(join(app, "count.py"), "utf8");
    const printed = await page.evaluate(async (script) => {
      const python = await loadPython({ assets: "node_modules/dagling/dist/www/embed/python" });
      return python.run(session, script).stdout;
    }, script);
    expect(printed).toBe(PYTHON_COUNTS);
  });

  test("dagling lab counts words, and runs a Python lesson", async () => {
    const page = await visit(await start(DAGLING, "lab", "--port", "0"));
    await outputShows(page, "4747");
    await page.getByLabel("Lesson", { exact: true }).selectOption("lesson:reduce-and-group");
    await runToEnd(page);
    await outputShows(page, "coast 9.23");
  });
});

describe("from git,", () => {
  let repository;
  beforeAll(async () => {
    repository = await commitCheckoutTo(newFolder("repository"));
  });

  test("npm install builds the tarball's very files, which count words", async () => {
    const folder = newApp("from-git");
    await shellIn(folder)("npm", "install", `git+${pathToFileURL(repository)}`);
    expect(await shellIn(folder, BARE)("node", "--eval", COUNT)).toBe(`${COUNTS}\n`);
    const digests = (files) => [...files].map(([path, bytes]) => `${path} ${digest(bytes)}`);
    expect(digests(installedIn(folder))).toEqual(digests(shipped));
  });

  test("npm ci in a clone builds nothing", async () => {
    await shellIn(repository, BARE)("npm", "ci", "--omit=dev");
    expect(fs.existsSync(join(repository, "dist"))).toBe(false);
  });
});
