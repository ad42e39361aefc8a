// node scripts/lessons/generate.js: writes the lessons' public inputs and answers.
// node scripts/lessons/generate.js FOLDER SEED: writes a hidden case for each lesson into FOLDER.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromRoot } from "../lib/run.js";
import { LESSON_DATA } from "./data.js";

/** @type {(seed: string) => import("./data.js").Dice} */
function dice(seed) {
  let rolls = 0;
  return (below) =>
    createHash("sha256").update(`${seed} ${rolls++}`).digest().readUInt32BE() % below;
}

/** @type {(folder: string, files: Record<string, string[]>) => void} */
function writeLines(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, lines] of Object.entries(files))
    writeFileSync(join(folder, name), `${lines.join("\n")}\n`);
}

const [answers, seed] = process.argv.slice(2);
if (answers && !seed) {
  console.error("Give a seed after the folder: any word that students cannot guess.");
  process.exit(2);
}

for (const [name, make] of Object.entries(LESSON_DATA)) {
  const { files, answer } = make(dice(`${name} ${seed ?? ""}`));
  if (answers) {
    writeLines(join(answers, name, "hidden", "1"), { ...files, "expected.txt": answer });
    continue;
  }
  const folder = fromRoot("www/public/lessons", name);
  const lesson = JSON.parse(readFileSync(join(folder, "lesson.json"), "utf8"));
  for (const check of lesson.checks) if (check.output) check.output = answer;
  writeLines(folder, { ...files, "lesson.json": [JSON.stringify(lesson, null, 2)] });
}
