// Python jobs that allocate many times the memory cap in total, and hold little of it at once.
import { describe, expect, test } from "vitest";
import { withContext } from "../python/support.js";
import { BIN, project } from "../support/cli.js";
import { capped } from "./capped.js";

const runCapped = (body, megabytes) =>
  capped([BIN, "run", "job.py", "-q"], {
    cwd: project({ "job.py": withContext(body) }).path(""),
    megabytes,
    seconds: 120,
  });

describe("Python", { timeout: 300_000 }, () => {
  test("frees each task's copy of its globals", async () => {
    const script = `
TABLE = {key: str(key % 10) * 10_000 for key in range(1000)}
def get_text(key):
    return TABLE[key]
def get_length(key):
    return len(get_text(key))
print(sc.parallelize(range(400), 400).map(get_length).sum())`;
    expect(await runCapped(script, 1024)).toMatchObject({ ending: 0, stdout: "4000000\n" });
  });

  test("frees dropped broadcasts", async () => {
    const script = `
for _ in range(400):
    model = sc.broadcast(b"m" * 10_000_000)
    sc.parallelize([1, 2]).map(lambda n: (n, len(model.value))).reduceByKey(max).count()
print("done")`;
    expect(await runCapped(script, 1024)).toMatchObject({ ending: 0, stdout: "done\n" });
  });

  test("raises MemoryError at 2 GiB of heap, and still runs jobs", async () => {
    const script = `
blocks = []
try:
    while True:
        blocks.append(bytes(100_000_000))
except MemoryError:
    print(18 <= len(blocks) <= 21)
del blocks[-2:]
print(sc.range(100_000).map(lambda n: (n, 1)).partitionBy(4).count())
bytes(1_000_000_000)`;
    const { stdout, stderr } = await runCapped(script, 5000);
    expect(stdout).toBe("True\n100000\n");
    expect(stderr).toContain("MemoryError: Python's heap is limited to 2 GiB");
  });
});
