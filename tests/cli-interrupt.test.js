// After Ctrl-C, the exit code agrees with what is on the disk.
import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { project } from "./support/cli.js";

const PART_COUNT = 20_000;

const SAVING_JOBS = {
  "job.py": `from pyspark import SparkContext
SparkContext().range(${PART_COUNT}, numSlices=${PART_COUNT}).saveAsTextFile("out")`,
  "job.mjs": `export default ({ sparkContext: sc }) =>
    sc.range(0, ${PART_COUNT}, 1, ${PART_COUNT}).saveAsTextFile("out");`,
};

/** Its 3,000 tasks take 30 s in all. */
const SLOW_JOBS = {
  "job.py": `import time
from pyspark import SparkContext
SparkContext().range(3000, numSlices=3000).map(lambda _: time.sleep(0.01)).saveAsTextFile("out")`,
  "job.mjs": `const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  export default ({ sparkContext: sc }) => sc.range(0, 3000, 1, 3000).map(block).saveAsTextFile("out");`,
};

describe.each(Object.keys(SAVING_JOBS))("Ctrl-C in %s", { timeout: 120_000 }, (file) => {
  test.each([1, 3])("pressed %i time(s) during a save, lets it finish", async (pressCount) => {
    const { start, path } = project({ [file]: SAVING_JOBS[file] });
    const { child, done } = start("run", file, "-q");
    await expect
      .poll(() => existsSync(path("out/part-00010")), { interval: 1, timeout: 100_000 })
      .toBe(true);
    for (let press = 0; press < pressCount && !existsSync(path("out/part-15000")); press++) {
      child.kill("SIGINT");
      await sleep(30);
    }
    expect(await done).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("the job finished before Ctrl-C took effect"),
    });
    expect(readdirSync(path("out"))).toHaveLength(PART_COUNT + 1);
  });

  test("before a save, kills the job and leaves no directory", async () => {
    const { start, path } = project({ [file]: SLOW_JOBS[file] });
    const { child, says, done } = start("run", file);
    await says(/Stage 0 RUNNING/);
    await sleep(2000);
    child.kill("SIGINT");
    expect(await done).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("error: the job was interrupted"),
    });
    expect(existsSync(path("out"))).toBe(false);
  });
});
