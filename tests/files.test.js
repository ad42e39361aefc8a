// Text files in and out of RDDs, on the disk and in memory. The layouts are those of PySpark 4.3.0.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createSession, MemoryFiles, readDirectory } from "dagling";
import { describe, expect, onTestFinished, test } from "vitest";

async function open(options) {
  const session = await createSession({ defaultParallelism: 2, ...options });
  onTestFinished(() => session.close());
  return { session, sc: session.sparkContext };
}

async function inMemory(contents, options) {
  return { ...(await open({ files: contents, ...options })), root: "" };
}

async function onDisk(contents, options) {
  const root = fs.mkdtempSync(join(tmpdir(), "dagling-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const [path, bytes] of Object.entries(contents)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), bytes);
  }
  return { ...(await open(options)), root };
}

const MONTHS = {
  "data/2024-01.txt": "jan 1\njan 2\n",
  "data/2024-02.txt": "feb 1\n",
  "data/2024-03.txt": "mar 1\nmar 2\nmar 3\nmar 4\nmar 5\nmar 6\nmar 7\nmar 8\n",
  "data/notes.md": "note\n",
  "data/_meta.txt": "skipped\n",
  "data/.hidden.txt": "skipped too\n",
};

describe.each([
  ["in memory", inMemory],
  ["on the disk", onDisk],
])("%s", (_, setUp) => {
  test("a line that starts on a cut goes to the earlier split", async () => {
    const { sc, root } = await setUp({ "even.txt": "aaa\nbbb\nccc\nddd\n" });
    const layout = (count) => sc.textFile(`${root}/even.txt`, count).glom().collect();
    expect(await layout(2)).toEqual([["aaa", "bbb", "ccc"], ["ddd"]]);
    expect(await layout(4)).toEqual([["aaa", "bbb"], ["ccc"], ["ddd"], []]);
    expect(await layout(5)).toEqual([["aaa"], ["bbb"], ["ccc"], ["ddd"], [], []]);
    expect(await layout(100)).toHaveLength(16);
  });

  test.each([
    ["data", [2, 1, 6, 2, 1]],
    ["data/", [2, 1, 6, 2, 1]],
    ["data/*.txt", [2, 1, 6, 2]],
    ["data/2024-0[12].txt", [2, 0, 1]],
    ["data/2024-0?.txt", [2, 1, 6, 2]],
    ["data/{notes.md,2024-03.txt}", [5, 3, 1]],
    ["{data/notes.md,data/2024-03.txt}", [5, 3, 1]],
    ["d*/../data/./notes.md", [1, 0, 0]],
    ["d*", [2, 1, 6, 2, 1]],
  ])("the path %s", async (path, sizes) => {
    const { sc, root } = await setUp(MONTHS);
    const partitions = await sc.textFile(`${root}/${path}`).glom().collect();
    expect(partitions.map((lines) => lines.length)).toEqual(sizes);
  });

  test("a comma list keeps its order, and file: is accepted", async () => {
    const { sc, root } = await setUp(MONTHS);
    const lines = sc.textFile(`file://${root}/data/notes.md,file:${root}/data/2024-01.txt`);
    expect(await lines.collect()).toEqual(["note", "jan 1", "jan 2"]);
  });

  test("a name that exists may hold commas and brackets", async () => {
    const { sc, root } = await setUp({ "a, b [1]/c.txt": "c", "a, b [1]/!d.txt": "d" });
    expect(await sc.textFile(`${root}/a, b [1]`).collect()).toEqual(["d", "c"]);
    const other = await setUp({ "[1]/c.txt": "c", "[1]/!d.txt": "d" });
    expect(await other.sc.textFile(`${other.root}/[1]/!*`).collect()).toEqual(["d"]);
  });

  test("an empty file has no partitions", async () => {
    const { sc, root } = await setUp({ "empty.txt": "", "newline.txt": "\n" });
    expect(sc.textFile(`${root}/empty.txt`).getNumPartitions()).toBe(0);
    expect(await sc.textFile(`${root}/empty.txt`).collect()).toEqual([]);
    expect(await sc.textFile(`${root}/newline.txt`).glom().collect()).toEqual([[""]]);
  });

  test.each([
    ["nope.txt", /Input path does not exist: .*\/nope\.txt$/],
    ["*.nothing", /Input path does not exist: .*\/\*\.nothing$/],
    ["a.txt/b", /Input path does not exist/],
    ["_a.txt", /names that start with _ or \. are skipped/],
    ["nested", /Not a file: .*nested\/inner/],
    ["a.gz", /cannot decompress .*a\.gz: /],
    ["a.ZST", /a\.ZST uses \.zst compression, which is not supported/],
    ["[a", /Illegal file pattern \[a/],
    ["wide.txt", /wide\.txt is UTF-16; save it as UTF-8/],
  ])("%s is refused at the action", async (path, message) => {
    const { sc, root } = await setUp({
      "a.txt": "a",
      "_a.txt": "a",
      "a.gz": "a",
      "a.ZST": "a",
      "nested/inner/a.txt": "a",
      "wide.txt": Buffer.from("\ufeffa\n", "utf16le"),
    });
    const lines = sc.textFile(`${root}/${path}`).map((line) => line);
    await expect(lines.count()).rejects.toThrow(message);
    expect(await sc.textFile(`${root}/a.txt`).collect()).toEqual(["a"]);
  });

  test("whole files keep their mark and line endings, and share partitions", async () => {
    const contents = { "n/a": "\ufeffa\r\n", "n/b": "", "n/c": "c", "n/d": "dddddd", "n/_e": "e" };
    const { sc, root } = await setUp(contents);
    const pair = (name) => [`file:${root}/n/${name}`, contents[`n/${name}`]];
    expect(await sc.wholeTextFiles(`${root}/n`).glom().collect()).toEqual([
      [pair("a"), pair("b"), pair("c")],
      [pair("d")],
    ]);
  });

  test("a save makes its parents, a part for each partition and _SUCCESS", async () => {
    const { session, sc, root } = await setUp({});
    await sc.parallelize(["é", ["a", 1], { n: [1n] }], 4).saveAsTextFile(`${root}/new/out`);
    expect(readDirectory(session.files, `${root}/new/out`)).toEqual({
      _SUCCESS: "",
      "part-00000": "",
      "part-00001": "é\n",
      "part-00002": "(a,1)\n",
      "part-00003": '{"n":["1"]}\n',
    });
    expect(await sc.textFile(`${root}/new/out`).count()).toBe(3);
  });

  test("a save never overwrites, even if the path appears while it runs", async () => {
    const { session, sc, root } = await setUp({ "old/keep.txt": "mine" });
    const save = (word, path) => sc.parallelize([word], 1).saveAsTextFile(`${root}/${path}`);
    await expect(save("a", "old")).rejects.toThrow(/old already exists/);
    await expect(save("a", "old/keep.txt")).rejects.toThrow(/keep\.txt already exists/);
    expect(session.listDAGs().total).toBe(0);
    expect(readDirectory(session.files, `${root}/old`)).toEqual({ "keep.txt": "mine" });
    const [first, second] = await Promise.allSettled([save("a", "out"), save("b", "out")]);
    expect(first.status).toBe("fulfilled");
    expect(second.reason.message).toMatch(/out already exists/);
    expect(readDirectory(session.files, `${root}/out`)["part-00000"]).toBe("a\n");
  });

  test("a failed or killed job leaves nothing", async () => {
    const faults = [{ kind: "kill-dag", dag: 2, at: { progress: 0.5 } }];
    const { session, sc, root } = await setUp({}, { containers: 1, faults });
    const numbers = sc.range(0, 4, 1, 4);
    const failing = numbers.map((n) => (n < 3 ? n : n.x.y));
    await expect(failing.saveAsTextFile(`${root}/new/out`)).rejects.toThrow(/partition 3/);
    await expect(numbers.saveAsTextFile(`${root}/new/out`)).rejects.toThrow(/KILLED/);
    expect(session.files.list(`${root}/`)).toEqual([]);
  });

  test("retried tasks save each record once", async () => {
    const { sc, root } = await setUp({}, { faults: [{ kind: "random", rate: 0.6 }] });
    await sc.range(0, 100, 1, 8).saveAsTextFile(`${root}/out`);
    const saved = await sc.textFile(`${root}/out`).map(Number).collect();
    expect(saved).toEqual(Array.from({ length: 100 }, (_, n) => n));
  });
});

test("wherever the cuts fall, every line is read once", async () => {
  const long = "x".repeat(700);
  const text = `\ufeffa\r\n\r\né😀\rb\n\n${long}\r\n\ufeffc\r\r\nlast`;
  const { sc } = await inMemory({ text, bad: Uint8Array.of(97, 0xff, 10, 0xc3) });
  for (const count of [1, 2, 3, 5, 7, 50, 180, 240, 360, 1000]) {
    const lines = await sc.textFile("text", count).collect();
    expect(lines).toEqual(["a", "", "é😀", "b", "", long, "\ufeffc", "", "last"]);
  }
  expect(await sc.textFile("bad").collect()).toEqual(["a\ufffd", "\ufffd"]);
});

test("a task reads only its split, and take reads less", async () => {
  const lines = Array.from({ length: 100_000 }, (_, n) => `line ${n}`);
  const text = lines.join("\r\n");
  let bytesRead = 0;
  class Metered extends MemoryFiles {
    read(...args) {
      const bytes = super.read(...args);
      bytesRead += bytes.length;
      return bytes;
    }
  }
  const { sc } = await open({ files: new Metered({ text }) });
  expect(await sc.textFile("text", 8).collect()).toEqual(lines);
  expect(bytesRead).toBeLessThan(text.length * 1.02);
  bytesRead = 0;
  expect(await sc.textFile("text").first()).toBe("line 0");
  expect(bytesRead).toBeLessThan(text.length / 10);
});

test("a write that fails takes the earlier parts with it", async () => {
  class Full extends MemoryFiles {
    write(path, bytes) {
      if (path.endsWith("part-00001")) throw new Error("the disk is full");
      super.write(path, bytes);
    }
  }
  const { session, sc } = await open({ files: new Full() });
  await expect(sc.range(0, 4).saveAsTextFile("out")).rejects.toThrow(/\/out: the disk is full/);
  expect(session.files.list("/")).toEqual([]);
});

test("a kill that arrives during the commit undoes it", async () => {
  class Killing extends MemoryFiles {
    write(path, bytes) {
      super.write(path, bytes);
      session.getDAGClient(session.listDAGs().dags[0].id).tryKillDAG();
    }
  }
  const { session, sc } = await open({ files: new Killing() });
  await expect(sc.range(0, 4).saveAsTextFile("out")).rejects.toThrow(/KILLED/);
  expect(session.files.list("/")).toEqual([]);
});

test("the lineage is Spark's", async () => {
  const { sc } = await inMemory({ "a.txt": "a\nb\n" });
  expect(sc.textFile("a.txt").toDebugString()).toBe(
    "(2) a.txt MapPartitionsRDD[1]\n |  a.txt HadoopRDD[0]",
  );
});

test("bad options, paths and interfaces are named", async () => {
  await expect(createSession({ files: "data" })).rejects.toThrow(/contents by its path/);
  await expect(createSession({ files: { a: 1 } })).rejects.toThrow(/"a" needs a string or bytes/);
  await expect(createSession({ files: { read() {} } })).rejects.toThrow(/lacks the methods/);
  const { sc } = await inMemory(new Map([["a", "x".repeat(5000)]]), { maxMemoryBytes: 2000 });
  expect(() => sc.textFile(3)).toThrow("textFile needs a path, not 3");
  expect(() => sc.textFile("a", 0)).toThrow(/whole number of partitions/);
  await expect(sc.textFile("").count()).rejects.toThrow(/not the path of a local file/);
  await expect(sc.range(0, 1).saveAsTextFile("s3a://b/c")).rejects.toThrow(/not the path of a/);
  await expect(sc.textFile("a").count()).rejects.toThrow(/does not fit maxMemoryBytes/);
  await expect(sc.wholeTextFiles("a").count()).rejects.toThrow(/does not fit maxMemoryBytes/);
  const files = Object.assign(new MemoryFiles({ a: "a" }), { read: async () => new Uint8Array() });
  const lines = (await open({ files })).sc.textFile("a");
  await expect(lines.count()).rejects.toThrow("files.read must not return a promise");
});
