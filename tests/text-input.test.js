// Compression, record delimiters and globs. tests/python/scripts/text_input.py has Spark's results.
import { gunzipSync, gzipSync } from "node:zlib";
import { createSession } from "dagling";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { project, WORD_COUNTS, wordCount } from "./support/cli.js";

async function openSession(files, options) {
  const session = await createSession({ files, ...options });
  onTestFinished(() => session.close());
  return { session, sc: session.sparkContext };
}

test.each(["gzip", "bzip2", "deflate"])("%s output is read back", async (compression) => {
  const { sc } = await openSession({});
  const lines = Array.from({ length: 30_000 }, (_, index) => `línea ${index}`);
  await sc.parallelize(lines, 2).saveAsTextFile("out", { compression });
  expect(await sc.textFile("out", 5).collect()).toEqual(lines);
  expect((await sc.wholeTextFiles("out").values().collect()).join("")).toBe(
    `${lines.join("\n")}\n`,
  );
});

test("gzip is interchangeable with zlib's", async () => {
  const { session, sc } = await openSession({ "a.GZ": gzipSync("\ufeffa\r\nb") });
  await sc.textFile("a.GZ").saveAsTextFile("out", { compression: "gzip" });
  expect(gunzipSync(session.files.read("/out/part-00000.gz", 0, 1000)).toString()).toBe("a\nb\n");
});

test("a record that decompresses past maxMemoryBytes is rejected", async () => {
  const files = { "a.gz": gzipSync(Buffer.alloc(1 << 24, "x")) };
  const { sc } = await openSession(files, { maxMemoryBytes: 1 << 20 });
  for (const rdd of [sc.textFile("a.gz"), sc.wholeTextFiles("a.gz")])
    await expect(rdd.count()).rejects.toThrow("a record of /a.gz does not fit maxMemoryBytes");
});

test("every record is read once, for any delimiter and any number of splits", async () => {
  const createText = (constraints) =>
    fc.string({ unit: fc.constantFrom("a", "\n", "\r", "é"), ...constraints });
  const { session, sc } = await openSession({});
  let fileCount = 0;
  const property = fc.asyncProperty(
    createText({ maxLength: 40, size: "max" }),
    fc.option(createText({ minLength: 1, maxLength: 3 }), { nil: undefined }),
    fc.integer({ min: 1, max: 50 }),
    async (text, delimiter, minPartitions) => {
      const path = `/${fileCount++}.txt`;
      session.files.write(path, text);
      const expected = text.split(delimiter ?? /\r\n|\r|\n/);
      if (expected.at(-1) === "") expected.pop();
      expect(await sc.textFile(path, { delimiter, minPartitions }).collect()).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([undefined, "\r\n"])("the delimiter %j may span two reads", async (delimiter) => {
  const records = Array.from({ length: 200_000 }, (_, index) => "x".repeat(index % 2));
  const text = records.join("\r\n");
  const { sc } = await openSession({ "a.txt": text, "a.gz": gzipSync(text) });
  for (const path of ["a.txt", "a.gz"])
    expect(await sc.textFile(path, { delimiter }).collect()).toEqual(records);
});

test("globs match characters, and subdirectories are read on request", async () => {
  const { sc } = await openSession({ "in/Müller": "1", "in/M😀ller": "2", "in/sub/other": "3" });
  expect(await sc.textFile("in/M?ller").collect()).toEqual(["1", "2"]);
  expect(await sc.wholeTextFiles("in").values().collect()).toEqual(["1", "2"]);
  expect(await sc.textFile("in", { recursive: true }).collect()).toEqual(["1", "2", "3"]);
});

test("invalid options are named", async () => {
  const { sc } = await openSession({ "a.txt": "a" });
  expect(() => sc.textFile("a.txt", { delimeter: ";" })).toThrow(/one of the options .*delimiter/);
  expect(() => sc.textFile("a.txt", { delimiter: 1 })).toThrow("a string as delimiter, not 1");
  await expect(sc.textFile("a.txt", { delimiter: "" }).count()).rejects.toThrow(
    "must not be empty",
  );
  await expect(sc.range(0, 1).saveAsTextFile("out", { compression: "zip" })).rejects.toThrow(
    'compression must be "gzip", "bzip2" or "deflate", got "zip"',
  );
});

test("a DAG file's source may be compressed", async () => {
  const { dagling } = project({
    "words.gz": gzipSync("to be or\nnot to be\n"),
    "damaged.gz": "text",
    "dag.json": wordCount({ file: "words.gz" }),
    "damaged.json": wordCount({ file: "damaged.gz" }),
  });
  expect(await dagling("run", "dag.json")).toMatchObject({ code: 0, stdout: WORD_COUNTS });
  expect((await dagling("run", "damaged.json")).stderr).toContain("damaged.gz is damaged");
});
