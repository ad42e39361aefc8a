// Records keep the properties that are not array items, or are rejected.
import { deepStrictEqual } from "node:assert";
import { createSession } from "dagling";
import { describe, expect, test } from "vitest";

const { sparkContext } = await createSession();
const createRecords = (create) => Array.from({ length: 100 }, create);

/** Each copies the records that `create` makes. */
const ROUTES = {
  parallelize: (create) => sparkContext.parallelize(createRecords(create)),
  "a cache": (create) => sparkContext.range(0, 100).map(create).cache(),
  "a shuffle": (create) =>
    sparkContext
      .range(0, 100)
      .map((n) => [n, create()])
      .partitionBy(2)
      .values(),
  "a broadcast": (create) => {
    const broadcast = sparkContext.broadcast(createRecords(create));
    return sparkContext.range(0, 100).map((n) => broadcast.value[n]);
  },
};

describe.each(Object.entries(ROUTES))("%s", (_, copy) => {
  test.each([
    ["a regex match", () => " a=1".match(/(?<key>\w)=(?<value>\d)/)],
    ["a match that looks like a pair", () => "a".match(/(?<key>\w)/)],
    ["a match with indices", () => /(?<key>\w)=/d.exec("a=1")],
    ["an array's named properties", () => Object.assign([1, 2], { columns: ["x"] })],
    ["a Buffer", () => Buffer.from("text")],
  ])("keeps %s", async (_, create) => {
    deepStrictEqual(await copy(create).collect(), createRecords(create));
  });

  test("rejects a symbol key", async () => {
    const collect = async () => copy(() => ({ [Symbol("id")]: 1 })).collect();
    await expect(collect()).rejects.toThrow("an object with the key Symbol(id)");
  });
});

test("a match is rejected as a key", async () => {
  const matches = sparkContext.parallelize(["a"]).map((text) => text.match(/a/));
  await expect(matches.distinct().count()).rejects.toThrow("the key is a regex match");
});

test("the matches of a long text do not each copy it", async () => {
  const matches = sparkContext
    .parallelize(["word ".repeat(100_000)])
    .flatMap((text) => text.matchAll(/(?<word>\w+)/g))
    .repartition(1)
    .cache();
  expect(await matches.map(({ index, groups }) => [index, groups.word]).max()).toEqual([
    499_995,
    "word",
  ]);
  await expect(matches.map(({ input }) => input).count()).rejects.toThrow("longer than 4096");
});
