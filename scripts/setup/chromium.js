import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import { runPackage, ScriptError, which } from "../lib/run.js";
import { canInstallSystemPackages, installSystemPackages } from "./apt.js";

const COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const ADVICE = "Install Chromium or Chrome, and put it on PATH or name it in CHROME_PATH.";

/** The path of a Chromium, which is installed first if there is none. */
export async function ensureChromium() {
  const path = findChromium() ?? (await installChromium().then(findChromium));
  if (!path) throw new ScriptError(`Chromium is still missing after its install. ${ADVICE}`);
  return path;
}

function findChromium() {
  const chosen = process.env.CHROME_PATH;
  if (chosen && !existsSync(chosen)) {
    throw new ScriptError(`CHROME_PATH is ${chosen}, which does not exist`);
  }
  return chosen || [...COMMANDS.map(which), chromium.executablePath()].find(isFile);
}

/** @param {string | undefined} path */
const isFile = (path) => path !== undefined && existsSync(path);

/** From Debian where we may install system packages, else Playwright's build in the user's cache. */
async function installChromium() {
  console.error("Installing Chromium for the browser tests");
  try {
    if (canInstallSystemPackages()) await installSystemPackages("chromium", "chromium-driver");
    else await runPackage("playwright-core", ["install", "--no-shell", "chromium"]);
  } catch (error) {
    if (error instanceof ScriptError) error.message += `. ${ADVICE}`;
    throw error;
  }
}
