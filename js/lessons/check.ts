// Judges a run by a lesson's checks. Each message says what was seen and what is wanted.

import type { History, Operator } from "dagling";
import { type Bounds, type Check, type Lesson, toLines } from "./lesson.js";
import { counter, type Facts, MEASURES, type Measure, readFacts } from "./measures.js";
import { CACHING } from "./names.js";

export interface LessonRun {
  /** What the job printed. */
  output: string;
  history: History;
  /** Not read: a job is judged by what it did, however it was spelled. */
  source?: string;
  /** Whether the inputs are secret. If so, no message quotes anything that could hold them. */
  hidden?: boolean;
}

export interface CheckResult {
  name: string;
  passed: boolean;
  message: string;
}

/** The last is set if the lesson's hint would mislead. */
type Finding = [passed: boolean, message: string, needsNoHint?: boolean];

/** A stage lists only this many of its operators. */
const MOST_OPERATORS = 200;
const MOST_QUOTED = 120;

/** One result for each of the lesson's checks, in order. */
export function checkRun(lesson: Lesson, run: LessonRun): CheckResult[] {
  const facts = readFacts(run.history);
  const trouble = whyUnfit(facts);
  const findings = lesson.checks.map((check) => ({ check, finding: judge(check, facts, run) }));
  // Doing nothing meets most limits, so they count only beside the right answer.
  const isWrong = lesson.checks.some((check) => "output" in check && !hasAnswer(check, run.output));
  return findings.map(({ check: { name, hint }, finding: [passed, message, needsNoHint] }) => {
    if (trouble) return { name, passed: false, message: trouble };
    if (!passed)
      return { name, passed, message: hint && !needsNoHint ? `${message} ${hint}` : message };
    if (!isWrong) return { name, passed, message };
    return { name, passed: false, message: `${message} This counts once the answer is right.` };
  });
}

function whyUnfit({ jobs }: Facts): string | undefined {
  if (jobs.length === 0)
    return "No job ran. Nothing runs until you call an action, such as collect(), or submit a DAG.";
  if (jobs.some(({ id }, index) => Number(id.slice(id.lastIndexOf("_") + 1)) !== index + 1))
    return "Some jobs were purged from the run, so it cannot be judged.";
  const index = jobs.findIndex(({ state }) => state !== "SUCCEEDED");
  return jobs[index] && `Job ${index + 1} is ${jobs[index].state}. Every job must succeed.`;
}

function judge(check: Check, facts: Facts, { output, hidden = false }: LessonRun): Finding {
  if ("measure" in check) return judgeAmount(MEASURES[check.measure], check, facts);
  if ("counter" in check) return judgeAmount(counter(check.counter), check, facts);
  if ("banned" in check) return judgeBanned(check.banned, facts, hidden);
  if ("required" in check) return judgeRequired(check.required, facts);
  const [seen, wanted] = [toLines(output), toLines(check.output.join("\n"))];
  const mismatch = (check.anyOrder ? firstStray : firstDifference)(seen, wanted);
  if (!mismatch) return [true, "The job printed the right answer."];
  // A right answer with an extra line, as from debugging, is not the mistake that a hint is about.
  if (hasAnswer(check, output))
    return [false, hidden ? "The job printed extra lines beside the answer." : mismatch, true];
  return [false, hidden ? "The job printed a wrong answer." : mismatch];
}

/** Whether `output` has every line that `check` expects, whatever other lines it has. */
function hasAnswer(check: { output: string[]; anyOrder?: boolean }, output: string): boolean {
  const [printed, expected] = [toLines(output), toLines(check.output.join("\n"))];
  if (check.anyOrder) for (const lines of [printed, expected]) lines.sort();
  let matchedCount = 0;
  for (const line of printed) if (line === expected[matchedCount]) matchedCount++;
  return matchedCount === expected.length;
}

function judgeAmount({ label, of }: Measure, { atLeast, atMost }: Bounds, facts: Facts): Finding {
  const seen = of(facts);
  const wanted = (): string => {
    if (atLeast === undefined) return `at most ${figure(atMost)}`;
    if (atMost === undefined) return `at least ${figure(atLeast)}`;
    return atLeast === atMost ? figure(atMost) : `from ${figure(atLeast)} to ${figure(atMost)}`;
  };
  const passed = seen >= (atLeast ?? seen) && seen <= (atMost ?? seen);
  return [passed, `${label}: ${figure(seen)}. Wanted: ${wanted()}.`];
}

function findOperator(names: string[], { stages }: Facts): Operator | undefined {
  const all = stages.flatMap(({ operators = [] }) => operators);
  const named = all.find(({ name }) => names.includes(name));
  const caching = names.find((name) => CACHING.includes(name));
  if (named || !caching) return named;
  // The line is that of the operator that made the RDD, and not of the call that cached it.
  const cached = all.find(({ cached }) => cached);
  return cached && { ...cached, name: caching, line: undefined };
}

function judgeBanned(names: string[], facts: Facts, hidden: boolean): Finding {
  const found = findOperator(names, facts);
  if (found) {
    const place = found.line && !hidden ? `, on line ${found.line}` : "";
    return [false, `The job ran ${found.name}${place}. Wanted: no ${names.join(" or ")}.`];
  }
  if (facts.stages.some(({ operators = [] }) => operators.length >= MOST_OPERATORS))
    return [false, `A stage has too many operators to check. Wanted: under ${MOST_OPERATORS}.`];
  return [true, `No stage ran ${names.join(" or ")}.`];
}

function judgeRequired(names: string[], facts: Facts): Finding {
  const found = findOperator(names, facts);
  if (found) return [true, `The job ran ${found.name}.`];
  return [false, `No stage ran ${names.join(" or ")}. Wanted: one that does.`];
}

function firstDifference(seen: string[], wanted: string[]): string | undefined {
  for (const [index, line] of wanted.entries()) {
    const printed = seen[index];
    if (printed === line) continue;
    const found = printed === undefined ? "missing" : quote(printed);
    return `Line ${index + 1} of the output is ${found}. Wanted: ${quote(line)}.`;
  }
  const extra = seen[wanted.length];
  return extra && `The output goes on with ${quote(extra)}. Wanted: no more lines.`;
}

function firstStray(seen: string[], wanted: string[]): string | undefined {
  const owed = new Map<string, number>();
  for (const line of wanted) owed.set(line, (owed.get(line) ?? 0) + 1);
  for (const line of seen) owed.set(line, (owed.get(line) ?? 0) - 1);
  const [missing, stray] = [1, -1].map((sign) => [...owed].find(([, n]) => n * sign > 0)?.[0]);
  if (stray && missing) return `The output has ${quote(stray)}. Wanted: ${quote(missing)}.`;
  if (stray) return `The output has an extra ${quote(stray)}. Wanted: no more lines.`;
  return missing && `The output lacks a line. Wanted: ${quote(missing)}.`;
}

const figure = (amount = 0): string => amount.toLocaleString("en");

const quote = (line: string): string =>
  JSON.stringify(line.length > MOST_QUOTED ? `${line.slice(0, MOST_QUOTED)}…` : line);
