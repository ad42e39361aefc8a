import { createSession, type SessionOptions } from "dagling";
import type { SweepOptions, SweepReport } from "dagling/testing";
import { asInput, Exit } from "../exit.js";
import { type SessionFlags, toSessionOptions } from "../flags.js";
import { indent, toJson } from "../format.js";
import { loadJob } from "../jobs/index.js";
import { endingOf } from "../run/ending.js";
import { AnswerReader } from "../sweep/answer.js";
import { contrast } from "../sweep/contrast.js";
import { StdoutCapture } from "../sweep/printed.js";
import { complain, print } from "../terminal.js";
import { describeThrown } from "../thrown.js";

interface SweepFlags extends SessionFlags, Pick<SweepOptions<unknown>, "runs" | "vary"> {
  json?: boolean;
}

export async function sweep(file: string, args: string[], flags: SweepFlags): Promise<Exit> {
  const { runs, vary, seed, json } = flags;
  const session = toSessionOptions(flags);
  (await asInput("", () => createSession(session))).close();
  const capture = new StdoutCapture();
  const job = await loadJob(file, args, true);
  const testing = await import("dagling/testing");

  const reader = new AnswerReader(job, capture, testing.sameAnswer);
  const ending = await endingOf(() =>
    testing.sweep((session) => reader.readAnswer(session), { runs, vary, seed, session }),
  );
  if (ending.how === "returned") {
    const report = addLimitations(ending.result, [...reader.limitations]);
    print(json ? toJson(asData(report)) : describe(report, file, args));
    return report.ok ? Exit.ok : Exit.failed;
  }
  // Before the first run, only an option can be at fault.
  if (ending.how === "threw" && reader.runCount === 0)
    await asInput("", () => Promise.reject(ending.error));
  const error =
    ending.how === "threw"
      ? describeThrown(ending.error)
      : "the job was waiting for something that would never happen";
  if (json) print(toJson({ ok: false, error }));
  complain(`cannot sweep ${file}: ${error}`);
  return Exit.failed;
}

function addLimitations(report: SweepReport<unknown>, added: string[]): SweepReport<unknown> {
  if (!report.ok || added.length === 0) return report;
  const summary = report.inconclusive
    ? report.message
    : report.message.replace(/\.$/, ", but the sweep is inconclusive.");
  return {
    ...report,
    message: [summary, ...added].join(" "),
    inconclusive: true,
    limitations: [...report.limitations, ...added],
  };
}

function asData(report: SweepReport<unknown>): unknown {
  if (report.ok || !("error" in report.counterexample)) return report;
  const error = describeThrown(report.counterexample.error);
  return { ...report, counterexample: { ...report.counterexample, error } };
}

function describe(report: SweepReport<unknown>, file: string, args: string[]): string[] {
  if (report.ok) {
    const { message, limitations } = report;
    const summary = message.slice(0, message.length - limitations.join(" ").length).trimEnd();
    return [summary, ...limitations.map(indent)];
  }
  const { counterexample } = report;
  const replay = replayCommand(file, args, counterexample.options);
  return [report.message, ...contrast(counterexample), "To see it again:", `  ${replay}`];
}

function replayCommand(file: string, args: string[], options: SessionOptions): string {
  const quoted = (word: string): string =>
    /^[\w./=:,@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const rest = args.length > 0 ? ["--", ...args] : [];
  return ["dagling", "run", file, "--options", toJson(options), ...rest].map(quoted).join(" ");
}
