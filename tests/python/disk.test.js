// What a script writes under `dagling run` reaches the disk, or fails.
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { withContext } from "./support.js";

const SAVE_SCRIPT = withContext(`import sys\nsc.parallelize(["a"], 1).saveAsTextFile(sys.argv[1])`);

test("new files follow the umask, and existing files keep their mode", async () => {
  const { dagling, path } = project({
    "existing.txt": "",
    "job.py": withContext(`
import os
sc.parallelize(["a"], 1).saveAsTextFile("out")
for name in ("new.txt", "existing.txt"):
    open(name, "w").close()
os.umask(0o077)
open("private.txt", "w").close()`),
  });
  const getMode = (name) => statSync(path(name)).mode & 0o777;
  const existingMode = getMode("existing.txt");
  const previousMask = process.umask(0o027);
  onTestFinished(() => void process.umask(previousMask));
  expect((await dagling("run", "job.py")).code).toBe(0);
  const names = ["out", "out/part-00000", "new.txt", "private.txt", "existing.txt"];
  expect(names.map(getMode)).toEqual([0o750, 0o640, 0o640, 0o600, existingMode]);
});

test.runIf(existsSync("/dev/shm"))("a save under /dev/shm is on the disk", async () => {
  const directory = mkdtempSync("/dev/shm/dagling-");
  onTestFinished(() => rmSync(directory, { recursive: true }));
  await project({ "job.py": SAVE_SCRIPT }).dagling("run", "job.py", `${directory}/out`);
  expect(readFileSync(`${directory}/out/part-00000`, "utf8")).toBe("a\n");
});

test("a save in a new top-level directory is on the disk, or fails", async () => {
  const directory = `/dagling-test-${process.pid}`;
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const { code } = await project({ "job.py": SAVE_SCRIPT }).dagling(
    "run",
    "job.py",
    `${directory}/out`,
  );
  // Only a privileged user may create it.
  expect(existsSync(`${directory}/out/_SUCCESS`)).toBe(code === 0);
  if (process.getuid() !== 0) expect(code).toBe(1);
});

test("a write to a directory that is not mounted fails", async () => {
  const script = `
for path in ("/lib/new.txt", "/dev/new.txt", "/new.txt"):
    try:
        open(path, "w")
    except OSError as error:
        print(error.strerror)
open("/dev/null", "w").write("discarded")`;
  const { code, stdout } = await project({ "job.py": script }).dagling("run", "job.py");
  expect([code, stdout]).toEqual([0, "Read-only file system\n".repeat(3)]);
});
