import { run, which } from "../lib/run.js";

export const canInstallSystemPackages = () => process.getuid?.() === 0 && Boolean(which("apt-get"));

/** @param {string[]} packageNames Debian packages */
export async function installSystemPackages(...packageNames) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  await run("apt-get", ["update", "-qq"], { env });
  await run("apt-get", ["install", "-y", "-qq", ...packageNames], { env });
}
