// Finds the lines of a job's source that an error or a stage is about.
import type { StageStatus } from "dagling";
import type { JobRequest } from "../sandbox/protocol.js";
import { type Take, wasKilled } from "./runs.js";

export interface SourceMarks {
  /** Whether the run is of this very code. Line numbers mean nothing once that has changed. */
  ran: boolean;
  marked: number[];
  error: string | undefined;
  errorLine: number | undefined;
}

export function sourceMarks(
  take: Take | undefined,
  code: string,
  stage: StageStatus | undefined,
): SourceMarks {
  const request = take?.job?.request.code === code ? take.job.request : undefined;
  const error = wasKilled(take) ? undefined : take?.job?.outcome?.error;
  return {
    ran: request !== undefined,
    marked: stage && request ? stageLines(stage, request) : [],
    error,
    errorLine: error && request ? errorLine(error, request) : undefined,
  };
}

/** The innermost of the user's frames: JavaScript lists it first, and Python last. */
function errorLine(error: string, { file, code, language }: JobRequest): number | undefined {
  // A file is looked for by the first action that needs it, and the mistake is where it is named.
  const missing = /Input path does not exist: .*\/([^/\n]+)$/m.exec(error)?.[1];
  const lines = code.split("\n");
  const namingLines = lines.filter(
    (line) => missing && !/^\s*(#|\/\/)/.test(line) && line.split(/["'`/]/).includes(missing),
  );
  const naming = namingLines.find((line) => /Files?\(/.test(line)) ?? namingLines[0];
  if (naming !== undefined) return lines.indexOf(naming) + 1;
  if (language === "json") {
    const line = /^\S+ is not JSON at line (\d+)/.exec(error)?.[1];
    const vertex = /vertex "([^"]+)"/i.exec(error)?.[1];
    return line ? Number(line) : vertex ? declarations(code, vertex)[0] : undefined;
  }
  const after = (mark: string): number[] =>
    error
      .split(mark)
      .slice(1)
      .map((rest) => Number.parseInt(rest, 10));
  // A failed operator is named with its own line, and its cause may have a more exact one.
  const cause = error.slice(Math.max(error.lastIndexOf("Caused by:"), 0));
  const frame = cause
    .split("\n")
    .find((line) => /^\s+at |@/.test(line) && line.includes(`${file}:`));
  const inFrame = Number.parseInt(frame?.split(`${file}:`)[1] ?? "", 10);
  return after(`${file}", line `).at(-1) || inFrame || after(`${file}:`)[0] || undefined;
}

/** An RDD stage's operators, or else where a vertex is declared. */
function stageLines(stage: StageStatus, { file, code }: JobRequest): number[] {
  if (!stage.operators?.length) return declarations(code, stage.name);
  return stage.operators.flatMap((operator) =>
    operator.line && operator.file?.endsWith(file) ? [operator.line] : [],
  );
}

function declarations(code: string, vertex: string): number[] {
  return code
    .split("\n")
    .flatMap((line, index) =>
      /\bname"?:\s*["'`]([^"'`]*)/.exec(line)?.[1] === vertex ? [index + 1] : [],
    );
}
