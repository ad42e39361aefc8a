// Runs the JavaScript programs in examples/ as a user would.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fromRoot } from "../scripts/lib/run.js";

function linesOf(example, ...args) {
  const options = { cwd: fromRoot("."), encoding: "utf8", stdio: "pipe" };
  return execFileSync(process.execPath, [`examples/${example}`, ...args], options)
    .trimEnd()
    .split("\n");
}

test("word-count.mjs equals a plain count", () => {
  const counts = new Map();
  for (const word of readFileSync(fromRoot("LICENSE"), "utf8").trim().split(/\s+/))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const expected = Array.from(counts, (pair) => pair.join("\t"));
  expect(linesOf("word-count.mjs", "LICENSE").sort()).toEqual(expected.sort());
});

test("broadcast-join.mjs gets one answer from both plans", () => {
  expect(linesOf("broadcast-join.mjs")).toEqual([
    "shuffle join: revenue 90000, 9003 records over wide edges",
    "broadcast join: revenue 90000, 12 records over wide edges",
  ]);
});

test("lost-container.mjs recovers and rewinds", () => {
  expect(linesOf("lost-container.mjs").join("\n")).toMatch(
    /^SUCCEEDED.*output was lost with container 1.*619 ms, 4 tasks.*620 ms, 2 tasks/s,
  );
});
