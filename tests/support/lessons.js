// Runs code for a lesson in this process, with one Python for all the runs of a test file.
import { readFileSync } from "node:fs";
import { createSession, loadHistory } from "dagling";
import { checkRun, parseLesson, parseLessonIndex } from "dagling/lessons";
import { loadPython } from "dagling/python";
import { fromRoot } from "../../scripts/lib/run.js";

const read = (...path) => readFileSync(fromRoot(...path), "utf8");
const LESSONS = "www/public/lessons";

export const NAMES = parseLessonIndex(read(LESSONS, "index.json"));

let loading;

export function openLesson(name) {
  const lesson = parseLesson(read(LESSONS, name, "lesson.json"));
  const filesIn = (...folder) =>
    new Map(lesson.inputs.map((file) => [file, read(...folder, file)]));
  const output = [read("answers", name, "hidden/1/expected.txt")];
  const checks = lesson.checks.map((check) => (check.output ? { ...check, output } : check));
  return {
    starter: read(LESSONS, name, lesson.starter),
    solution: read("answers", name, lesson.starter.replace("starter", "solution")),
    check: (code) => check(lesson, filesIn(LESSONS, name), code),
    checkHidden: (code) => check({ ...lesson, checks }, filesIn("answers", name, "hidden/1"), code),
  };
}

async function check(lesson, files, code) {
  const session = await createSession({ ...lesson.options, files });
  const output = await (lesson.language === "python" ? runPython : runModule)(session, code, files);
  const history = await loadHistory(session.exportHistory());
  session.close();
  return checkRun(lesson, { output, history });
}

async function runPython(session, code, files) {
  loading ??= loadPython();
  const python = await loading;
  for (const [name, text] of files) python.files.write(name, text);
  const { error, stdout } = python.run(session, code);
  if (error) throw new Error(error);
  return stdout;
}

async function runModule(session, code) {
  const lines = [];
  const main = new Function("console", code.replace("export default", "return"));
  await main({ log: (line) => lines.push(line) })(session);
  return lines.join("\n");
}
