import { createSession } from "dagling";
import { Exit, InputError } from "../exit.js";
import { toJson } from "../format.js";
import { DagFile, listProblems } from "../jobs/dag.js";
import { complain, print } from "../terminal.js";

export async function validate(files: string[], flags: { json?: boolean }): Promise<Exit> {
  const session = await createSession();
  const reports: { file: string; problems: string[] }[] = [];
  let exit: Exit = Exit.ok;
  for (const file of files) {
    try {
      const problems = (await DagFile.read(file)).problems(session);
      reports.push({ file, problems });
      if (problems.length > 0) exit ||= Exit.failed;
      if (!flags.json) print(problems.length ? listProblems(file, problems) : `${file} is valid`);
    } catch (error) {
      // One file that cannot be read does not hide the problems of the others.
      if (!(error instanceof InputError)) throw error;
      reports.push({ file, problems: [error.message] });
      exit = Exit.badInput;
      complain(error.message);
    }
  }
  if (flags.json) print(toJson(reports, 2));
  return exit;
}
