import { existsSync } from "node:fs";
import { join } from "node:path";
import { getInstalledBrowsers } from "@puppeteer/browsers";
import { cache, runPackage, ScriptError, which } from "../lib/run.js";
import { canInstallSystemPackages, installSystemPackages } from "./apt.js";

const COMMANDS = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];
const DOWNLOAD_DIRECTORY = join(cache, "browsers");
const ADVICE = "Install Firefox, and put it on PATH or name it in FIREFOX_PATH.";

/** The path of a stock Firefox, which is installed first if there is none. */
export async function ensureFirefox() {
  const path = (await findFirefox()) ?? (await installFirefox().then(findFirefox));
  if (!path) throw new ScriptError(`Firefox is still missing after its install. ${ADVICE}`);
  return path;
}

async function findFirefox() {
  const configuredPath = process.env.FIREFOX_PATH;
  if (configuredPath && !existsSync(configuredPath))
    throw new ScriptError(`FIREFOX_PATH is ${configuredPath}, which does not exist`);
  if (configuredPath) return configuredPath;
  const downloads = await getInstalledBrowsers({ cacheDir: DOWNLOAD_DIRECTORY });
  return [...COMMANDS.map(which), ...downloads.map(({ executablePath }) => executablePath)].find(
    (path) => path !== undefined && existsSync(path),
  );
}

/** Installs Debian's package when running as root, and otherwise Mozilla's build in the user's cache. */
async function installFirefox() {
  console.error("Installing Firefox for the browser tests");
  try {
    if (canInstallSystemPackages()) await installSystemPackages("firefox-esr");
    else await runPackage("browsers", ["install", "firefox@esr", "--path", DOWNLOAD_DIRECTORY]);
  } catch (error) {
    if (error instanceof ScriptError) error.message += `. ${ADVICE}`;
    throw error;
  }
}
