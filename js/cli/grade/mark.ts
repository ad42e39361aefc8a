// Marks one submission: finds its code, runs it on each case, and applies the lesson's checks.

import { loadHistory } from "dagling";
import { type CheckResult, checkRun, type Lesson } from "dagling/lessons";
import type { Case } from "./cases.js";
import { FORGED, type Limits, runSandboxed } from "./sandbox.js";
import { readSubmission, type Submission } from "./submission.js";

export interface Mark {
  submission: string;
  score: number;
  most: number;
  /** Why it could not be checked, which scores zero. */
  problem?: string;
  checks: (CheckResult & { score: number; most: number })[];
}

const MOST_DETAILS = 4000;
const ON_HIDDEN = "On a hidden input: ";

/** A check earns its points only if it passes on every case. */
export async function mark(submission: string, cases: Case[], limits: Limits): Promise<Mark> {
  const { lesson } = cases[0];
  const source = readSubmission(submission, lesson.language);
  if (typeof source === "string") return zero(submission, lesson, source);
  let results: CheckResult[] = [];
  for (const each of cases) {
    const found = await runCase(source, each, limits);
    const prefix = each.hidden ? ON_HIDDEN : "";
    if (typeof found === "string") return zero(submission, lesson, prefix + found);
    results = found.map((result, index) => {
      const earlier = results[index];
      const isNews = !earlier || (earlier.passed && !result.passed);
      return isNews ? { ...result, message: prefix + result.message } : earlier;
    });
  }
  return tally(submission, lesson, results);
}

/** A string says why the run cannot be checked. */
async function runCase(
  source: Submission,
  { lesson, files, hidden }: Case,
  limits: Limits,
): Promise<CheckResult[] | string> {
  const { language, options } = lesson;
  const outcome = await runSandboxed({ ...source, language, options, files }, limits);
  if ("reason" in outcome) {
    const { reason, details } = outcome;
    return details && !hidden ? `${reason}\n${details.slice(-MOST_DETAILS).trimEnd()}` : reason;
  }
  const { output, report } = outcome;
  const history = await loadHistory(report.history).catch(() => undefined);
  if (!history) return FORGED;
  try {
    if (history.at().listDAGs().total !== report.jobs)
      return "Some of its jobs were purged, so they cannot be checked.";
    const results = checkRun(lesson, { output, history, hidden });
    if (!hidden || !report.printedResult || results.every(({ passed }) => passed)) return results;
    // An expected.txt that `dagling run` wrote ends with the result that the solution returned.
    const withResult = checkRun(lesson, {
      output: `${output}\n${report.printedResult}`,
      history,
      hidden,
    });
    return results.map((result, index) => (result.passed ? result : withResult[index]));
  } catch {
    return FORGED;
  } finally {
    history.close();
  }
}

function zero(submission: string, lesson: Lesson, problem: string): Mark {
  const message = "Not checked.";
  const results = lesson.checks.map(({ name }) => ({ name, passed: false, message }));
  return { ...tally(submission, lesson, results), problem };
}

function tally(submission: string, lesson: Lesson, results: CheckResult[]): Mark {
  const checks = results.map((result, index) => {
    const most = lesson.checks[index].points;
    return { ...result, score: result.passed ? most : 0, most };
  });
  // Rounded, so that points of 0.1 and 0.2 make 0.3.
  const total = (key: "score" | "most"): number =>
    Number(checks.reduce((sum, check) => sum + check[key], 0).toFixed(6));
  return { submission, score: total("score"), most: total("most"), checks };
}
