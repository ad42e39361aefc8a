import { existsSync } from "node:fs";
import { basename } from "node:path";
import { type History, loadHistory, type SavedRun } from "dagling";
import { allDags } from "../../dags.js";
import { asInput, Exit, InputError } from "../exit.js";
import type { SessionFlags } from "../flags.js";
import { count, time } from "../format.js";
import { readJson } from "../input.js";
import { endingOf, loadJob } from "../jobs/index.js";
import { claimAll, type Kind, OutputFile } from "../output.js";
import type { Format, Look, Subject } from "../render/subject.js";
import { execute, openSession } from "../run/execute.js";
import { Folders } from "../run/folders.js";
import { printResult } from "../run/result.js";
import { Transcript } from "../run/transcript.js";
import { complain, print, reserveStdout, tell, warn } from "../terminal.js";

interface RenderFlags extends SessionFlags, Look {
  output?: string;
  format?: Format;
  dag?: number;
  at?: number;
  quiet?: boolean;
}

type Flag = keyof RenderFlags;
type Run = Pick<Subject, "history" | "printed" | "error">;

const FORMATS: Record<string, Format | undefined> = {
  ".svg": "svg",
  ".mmd": "mermaid",
  ".mermaid": "mermaid",
  ".dot": "dot",
  ".gv": "dot",
  ".html": "html",
  ".htm": "html",
};

/** The flags that each kind of output has no use for. */
const UNUSED: Record<Format | "timeline", [noun: string, ...flags: Flag[]]> = {
  svg: ["a graph", "width"],
  timeline: ["a timeline", "unfold", "down"],
  mermaid: ["Mermaid", "timeline", "width", "theme"],
  dot: ["DOT", "timeline", "width", "theme"],
  html: ["an HTML report", "timeline", "width", "unfold", "down"],
};

const DRAWING: Kind<string> = {
  flag: "output",
  noun: "a drawing of dagling's",
  opening: /^(<!doctype html>\s*)?(<!--|%%|\/\/) Drawn by dagling/,
  text: (drawn) => `${drawn}\n`,
};

export async function render(file: string, args: string[], flags: RenderFlags): Promise<Exit> {
  const format = formatOf(flags);
  const [noun, ...unused] = UNUSED[format === "svg" && flags.timeline ? "timeline" : format];
  refuse(flags, unused, noun);
  const outputs = flags.output === undefined ? [] : [new OutputFile(DRAWING, flags.output)];
  const claim = (inputs: string[]): void => void claimAll(outputs, inputs);

  const data = endingOf(file) === ".json" ? await readJson(file) : undefined;
  let run: Run;
  if (Object(data).format === "dagling-run") {
    refuse(
      flags,
      ["containers", "seed", "options", "fault"],
      "a saved run, which is not run again",
    );
    if (args.length > 0) throw new InputError("a saved run takes no arguments");
    claim([file]);
    const saved = new Folders(file).outOfRun(data as SavedRun);
    run = { history: await asInput(file, () => loadHistory(saved)) };
  } else run = await runJob(file, args, flags, claim);

  const ms = Math.min(flags.at ?? Number.POSITIVE_INFINITY, run.history.endMs);
  const ids = dagsBy(run.history, ms);
  const dagId = flags.dag ? ids.find((id) => id.endsWith(`_${flags.dag}`)) : ids.at(-1);
  if (!dagId) {
    const by = flags.at === undefined ? "" : ` by ${time(ms)}`;
    const wanted = flags.dag ? `there is no DAG ${flags.dag}` : "there is nothing to draw";
    const why = `${wanted}: ${file} has ${count(ids.length, "DAG")}${by}`;
    if (!run.error) throw new InputError(why);
    const { output } = flags;
    complain(output && existsSync(output) ? `${why}, so ${output} is left as it was` : why);
    return Exit.failed;
  }
  if (ids.length > 1 && !flags.dag && !flags.quiet && !flags.timeline && format !== "html")
    tell(`This is the last of ${ids.length} DAGs. --dag N draws another.`);

  const { draw } = await import("../render/index.js");
  const drawn = await draw(format, { ...run, name: basename(file), ms, dagId, warn }, flags);
  if (outputs.length > 0) outputs[0].write(drawn);
  else print(drawn);
  return run.error ? Exit.failed : Exit.ok;
}

function formatOf({ format, output }: RenderFlags): Format {
  const chosen = format ?? (output === undefined ? "svg" : FORMATS[endingOf(output)]);
  if (chosen) return chosen;
  const endings = Object.keys(FORMATS).join(", ");
  throw new InputError(
    `cannot tell a format from ${output}: end it in one of ${endings}, or give --format`,
  );
}

function refuse(flags: RenderFlags, unused: Flag[], noun: string): void {
  const given = unused.find((flag) => flags[flag] !== undefined);
  if (given) throw new InputError(`--${given} does not apply to ${noun}`);
}

/** Oldest first. */
function dagsBy(history: History, ms: number): string[] {
  return allDags(history.at(ms))
    .map(({ id }) => id)
    .reverse();
}

async function runJob(
  file: string,
  args: string[],
  flags: RenderFlags,
  claim: (inputs: string[]) => void,
): Promise<Run> {
  const session = await openSession(flags, true);
  const feed = session.followHistory();
  reserveStdout();
  const transcript = new Transcript();
  const quit = (): void => {
    complain("the job ended the process, so nothing was drawn");
    process.exitCode = Exit.failed;
  };
  const job = await loadJob(file, args);
  claim(job.inputs);
  const folders = new Folders(file);
  process.on("exit", quit);
  const { verdict, result } = await execute(file, job, session, flags).finally(() =>
    process.off("exit", quit),
  );
  let { error } = verdict;
  try {
    printResult(result, (lines) => transcript.add(`${lines}\n`));
  } catch (thrown) {
    error = `cannot print the job's result: ${Object(thrown).message}`;
  }
  if (error) complain(error);
  return {
    history: await asInput(file, () => loadHistory(folders.outOfRun(feed.next()))),
    printed: folders.outOfOutput(transcript.text),
    error: error && folders.outOfError(error),
  };
}
