import { type History, loadHistory, type SavedRun, type Session } from "dagling";
import type { OutputFile } from "../output.js";
import { complain } from "../terminal.js";
import { Folders } from "./folders.js";

/** Follows a session's history. The function that it gives writes the files, and never waits. */
export async function record(
  file: string,
  session: Session,
  outputs: OutputFile[],
): Promise<() => SavedRun> {
  const folders = new Folders(file);
  const feed = session.followHistory();
  const history = await loadHistory(session.exportHistory());
  const save = (): SavedRun => {
    process.off("exit", saveOnExit);
    const saved = folders.outOfRun(feed.next());
    const opened = (): History => {
      history.append(saved);
      return history;
    };
    for (const output of outputs) output.write({ saved: () => saved, opened });
    return saved;
  };
  // For a job that calls `process.exit`.
  const saveOnExit = (): void => {
    try {
      if (session.getMetrics().dagsSubmitted > 0) save();
    } catch (error) {
      complain((error as Error).message);
      process.exitCode ||= 1;
    }
  };
  process.on("exit", saveOnExit);
  return save;
}
