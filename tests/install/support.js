// What the tests of installs share: folders outside the checkout, and a user's environment.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { fromRoot, root } from "../../scripts/lib/run.js";

/** Without what npm and Vitest have added, which a user's shell would not have. */
const USER_ENV = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(?!config_(registry|cache|userconfig)$)|VITEST|NODE_(ENV|PATH)$)/.test(name),
  ),
);

/** Gives a function that makes an empty folder, which goes when the file's tests end. */
export function useFolders() {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "dagling-install-")));
  afterAll(() => rmSync(top, { recursive: true, force: true }));
  return (name) => mkdirSync(join(top, name), { recursive: true });
}

/** Gives a function that runs a command in `cwd`, and resolves to its stdout. */
export const shellIn =
  (cwd, env = {}) =>
  async (command, ...args) => {
    const options = { cwd, env: { ...USER_ENV, ...env }, maxBuffer: 1 << 28 };
    const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout;
  };

/** Commits the checkout's files, as they are now, to a new repository in `folder`. */
export async function commitCheckoutTo(folder) {
  const listed = await shellIn(root)("git", "ls-files", "-zco", "--exclude-standard");
  for (const path of listed.split("\0").filter((path) => path && existsSync(fromRoot(path))))
    cpSync(fromRoot(path), join(folder, path), { verbatimSymlinks: true });
  const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
  const git = (...args) => shellIn(folder)("git", ...settings.flatMap((s) => ["-c", s]), ...args);
  await git("init");
  await git("add", ".");
  await git("commit", "--no-verify", "--message", "The checkout");
  return folder;
}
