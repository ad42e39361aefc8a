// The built-in processors, and text sources.
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openSession, outputOf, PLAIN_COSTS, range, runAlone, single } from "./support/dag.js";

/** Built-ins in a row, named by their position. */
function row(source, builtins, edge = {}, parallelism = 1) {
  return {
    vertices: builtins.map((builtin, index) => ({
      name: `${index}`,
      parallelism,
      source: index === 0 ? source : undefined,
      processor: { builtin },
    })),
    edges: range(builtins.length - 1).map((index) => ({
      from: `${index}`,
      to: `${index + 1}`,
      movement: "scatter-gather",
      ...edge,
    })),
  };
}
const lastOutput = async (dag) =>
  (await outputOf(await openSession(), dag, dag.vertices.at(-1).name)).flat();

test.each([{}, { ordered: true }, { ordered: true, combine: "sum" }])(
  "word count over %j equals a plain count",
  async (edge) => {
    const words = range(30_000).map((n) => `${"wé😀".repeat(n % 4)}${(n * n) % 997}`);
    const text = words.map((word, n) => word + [" ", "\t", "  ", "\f", "\n"][n % 5]).join("");
    const expected = new Map();
    for (const word of words) expected.set(word, (expected.get(word) ?? 0) + 1);
    const counts = await lastOutput(row({ text }, ["tokenize", "sum"], edge, 3));
    expect(counts).toHaveLength(expected.size);
    expect(Object.fromEntries(counts)).toEqual(Object.fromEntries(expected));
  },
);

test("sum adds bigints of any length and sign", async () => {
  const term = fc.oneof(
    fc.bigInt(),
    fc.constantFrom(0n, 1n, -1n, 999_999_999n, -(10n ** 9n), 10n ** 18n, -(10n ** 18n)),
  );
  const groups = await fc.sample(fc.array(term, { minLength: 1, maxLength: 5 }), {
    numRuns: 2000,
    seed: 1,
  });
  const pairs = groups.flatMap((terms, key) => terms.map((value) => [key, value]));
  const sums = await lastOutput(row(pairs, ["identity", "sum"], { combine: "sum" }, 3));
  expect(new Map(sums)).toEqual(
    new Map(groups.map((terms, key) => [key, terms.reduce((a, b) => a + b)])),
  );
});

test("tokenize splits at ASCII white space only", async () => {
  const pairs = await lastOutput(row([" a\u00a0b\u3000c \t d,e "], ["tokenize"]));
  expect(pairs.map(String)).toEqual(["a\u00a0b\u3000c,1", "d,e,1"]);
});

test("swap and identity sort words by their counts", async () => {
  const dag = row(["b a b c b a"], ["tokenize", "sum", "swap", "identity"], { ordered: true });
  expect((await lastOutput(dag)).map(String)).toEqual(["1,c", "2,a", "3,b"]);
});

test("lines pass through identity to tokenize", async () => {
  expect(await lastOutput(row(["a a"], ["identity", "tokenize", "sum"]))).toEqual([["a", 2]]);
});

test("a built-in writes to all its edges", async () => {
  const dag = row([["k", 2]], ["identity", "sum", "swap"]);
  dag.edges[1].from = "0";
  const { client } = await runAlone(dag);
  expect(["0", "1", "2"].map((name) => client.getOutput(name)[0])).toEqual([
    [],
    [["k", 2]],
    [[2, "k"]],
  ]);
});

test("sleep takes session time and passes its records on", async () => {
  const dag = single({ builtin: "sleep", ms: 86_400_000 }, { source: [1] });
  const { client, status } = await runAlone(dag, { costs: PLAIN_COSTS });
  expect([status.endMs, client.getOutput("A")]).toEqual([86_400_100, [[1]]]);
});

test.each([
  ["tokenize", [1], /tokenize needs lines of text, but was given 1/],
  ["sum", ["a"], /needs \[key, value\] pairs, but its source has "a"/],
  ["sum", [["a", "1"]], /sum cannot add "1"/],
  ["swap", [["a", new Date(0)]], /key/],
])("%s refuses %j", async (builtin, source, message) => {
  expect((await runAlone(row(source, [builtin]))).status.diagnostics[0]).toMatch(message);
});

describe("text", () => {
  const bytes = (text) => new TextEncoder().encode(text);
  const linesOf = (text, parallelism) => lastOutput(row({ text }, ["identity"], {}, parallelism));

  test.each([
    "é one\n\ntwo\n",
    "é one\n\ntwo",
    "é one\r\n\r\ntwo\r\n",
    "é one\r\rtwo\r",
    "\ufeffé one\r\n\r\ntwo",
  ])("%j has the same three lines, as a string or as bytes", async (text) => {
    const inLargerBuffer = Buffer.from(`xx${text}yy`).subarray(2, -2);
    for (const form of [text, bytes(text), bytes(text).buffer, inLargerBuffer])
      for (const parallelism of [1, 2, 5])
        expect(await linesOf(form, parallelism)).toEqual(["é one", "", "two"]);
  });

  test("empty text has no lines", async () => {
    for (const text of ["", "\ufeff", bytes("")]) expect(await linesOf(text)).toEqual([]);
  });

  test("bytes that are not UTF-8 become U+FFFD, as in Hadoop", async () => {
    expect(await linesOf(Uint8Array.of(0x61, 0xff, 0x62))).toEqual(["a\ufffdb"]);
  });
});
