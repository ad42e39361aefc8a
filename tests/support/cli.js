// Runs the built `dagling` command as a user would, in a scratch folder.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { fromRoot } from "../../scripts/lib/run.js";

export const BIN = fromRoot(JSON.parse(readFileSync(fromRoot("package.json"), "utf8")).bin.dagling);

export const wordCount = (source = ["to be or", "not to be"]) => ({
  name: "wordcount",
  vertices: [
    { name: "Tokenizer", parallelism: 2, source, processor: { builtin: "tokenize" } },
    { name: "Summation", parallelism: 1, processor: { builtin: "sum" } },
  ],
  edges: [{ from: "Tokenizer", to: "Summation", movement: "scatter-gather", ordered: true }],
});

export const WORD_COUNTS = '["be",2]\n["not",1]\n["or",1]\n["to",2]\n';

/** A job that waits for a DAG of one vertex, whose processor is this source code. */
export const jobWith = (processor) => `export default async (session) => {
  const vertices = [{ name: "Only", parallelism: 2, processor: ${processor} }];
  await session.submitDAG({ name: "one", vertices }).waitForCompletion();
};`;

/** `files` maps names to text, bytes or JSON data. The folder goes when the test ends. */
export function project(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "dagling-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(path(name), isRaw ? content : JSON.stringify(content));
  }

  function start(...args) {
    const child = spawn(process.execPath, [BIN, ...args], { cwd: folder });
    onTestFinished(() => void child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        seen[stream] += text;
      });
    }
    const done = once(child, "close").then(([code, signal]) => ({ code, signal, ...seen }));
    /** The match, once stderr has it. */
    async function says(pattern) {
      while (!pattern.test(seen.stderr)) {
        const ended = await Promise.race([done, once(child.stderr, "data").then(() => false)]);
        if (ended && !pattern.test(seen.stderr)) throw new Error(`no ${pattern} in ${seen.stderr}`);
      }
      return pattern.exec(seen.stderr);
    }
    return { child, done, says };
  }

  const read = (name) => readFileSync(path(name), "utf8");
  return { path, read, start, dagling: (...args) => start(...args).done };
}
