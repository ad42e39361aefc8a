// Marks as text, as Gradescope's results.json and as CSV. All three quote students, as plain text.

import { stringify } from "csv-stringify/sync";
import { indent } from "../format.js";
import { oneLine } from "../terminal.js";
import type { Mark } from "./mark.js";

export function toText({ submission, score, most, problem, checks }: Mark): string {
  const lines = checks.map(
    ({ name, passed, message }) => `${passed ? "pass" : "FAIL"}  ${name}. ${message}`,
  );
  return `${oneLine(submission)}: ${score}/${most}\n${indent(problem ?? lines.join("\n"))}`;
}

export function toGradescope({ score, problem, checks }: Mark): string {
  const results = {
    score,
    output: problem,
    output_format: "text",
    test_output_format: "text",
    test_name_format: "text",
    tests: checks.map(({ name, passed, message, score, most }) => ({
      name,
      score,
      max_score: most,
      status: passed ? "passed" : "failed",
      output: message,
    })),
  };
  return JSON.stringify(results, undefined, 2);
}

export function toCsv(marks: Mark[]): string {
  const head = ["submission", "score", "max_score", ...marks[0].checks.map(({ name }) => name)];
  const rows = marks.map(({ submission, score, most, problem, checks }) => {
    const failures = checks.filter(({ passed }) => !passed);
    const notes = problem ?? failures.map(({ name, message }) => `${name}. ${message}`).join("\n");
    return [submission, score, most, ...checks.map((check) => check.score), notes];
  });
  // Without the mark, Excel takes names for the system's old encoding.
  return stringify([[...head, "notes"], ...rows], { bom: true, escape_formulas: true, eof: false });
}
