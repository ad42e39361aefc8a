import type { Session } from "dagling";
import { formatValue } from "../../js/console.js";
import type { ScratchFiles } from "../../js/testing/scratch.js";
import type { Job } from "./job.js";

const toLines = (text: string): string[] => (text ? text.trimEnd().split("\n") : []);

/**
 * Runs `job`, and returns its result and the lines that its driver printed. A correct task may print
 * anything, and twice, so tasks' distinct lines are the answer only if there is no other.
 */
export async function readSweepAnswer(job: Job, session: Session): Promise<unknown> {
  const printed = { driver: "", task: "" };
  let source: keyof typeof printed = "driver";
  session.driver.runTaskCode = (code) => {
    const outerSource = source;
    source = "task";
    try {
      return code();
    } finally {
      source = outerSource;
    }
  };
  const result = await job(session, (text, stream) => {
    if (stream === "stdout") printed[source] += text;
  });
  const lines = toLines(printed.driver);
  if (result !== undefined) return lines.length > 0 ? [result, ...lines] : result;
  const hasSavedFiles = (session.files as ScratchFiles).listSavedPaths().length > 0;
  return lines.length > 0 || hasSavedFiles ? lines : [...new Set(toLines(printed.task))];
}

/** Formats one run of a sweep: its `answer`, then each line of `savedFiles` after its file's path. */
export function formatSweepAnswer(
  answer: unknown,
  savedFiles: Record<string, string> = {},
): string {
  const answerLines = (Array.isArray(answer) ? answer : [answer]).map((part) => formatValue(part));
  const savedLines = Object.entries(savedFiles).flatMap(([path, text]) =>
    toLines(text).map((line) => `${path.slice(1)}: ${line}`),
  );
  return [...answerLines, ...savedLines].join("\n");
}
