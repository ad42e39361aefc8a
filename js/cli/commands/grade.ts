import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { Exit, InputError } from "../exit.js";
import { readCases } from "../grade/cases.js";
import { mark } from "../grade/mark.js";
import { toCsv, toGradescope, toText } from "../grade/reports.js";
import type { Limits } from "../grade/sandbox.js";
import { oneLine, print, tell, warn } from "../terminal.js";

interface GradeFlags extends Limits {
  hidden?: string;
  jobs?: number;
  gradescope?: boolean;
  csv?: boolean;
}

export async function grade(lesson: string, paths: string[], flags: GradeFlags): Promise<Exit> {
  if (flags.gradescope && paths.length > 1)
    throw new InputError("--gradescope reports on one submission; for a class, use --csv");
  const cases = await readCases(lesson, flags.hidden);
  if (cases.length === 1)
    warn("without --hidden, a submission that just prints the lesson's answer is not caught");

  const inTurn = pLimit(flags.jobs ?? availableParallelism());
  const marking = paths.map((path) => inTurn(() => mark(path, cases, flags)));
  // In the order given, and as they come.
  const progress = async (): Promise<void> => {
    for await (const done of marking) {
      if (flags.csv) tell(`${oneLine(done.submission)}: ${done.score}/${done.most}`);
      else print(flags.gradescope ? toGradescope(done) : toText(done));
    }
  };
  const [marks] = await Promise.all([Promise.all(marking), progress()]);
  if (flags.csv) print(toCsv(marks));
  return Exit.ok;
}
