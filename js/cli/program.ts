// The commands and their flags. A command's code starts only once it is chosen.

import { Command, Option } from "commander";
import { version } from "../../package.json";
import { Exit } from "./exit.js";
import { addFault, FAULT_HELP, jsonObject, list, milliseconds, wholeNumber } from "./flags.js";
import { ENDINGS } from "./jobs/index.js";
import { printable } from "./terminal.js";

const JOB_FILE = `a job file: ${ENDINGS}`;
const JOB_ARGS = "for the job; put -- before any that starts with a dash";

const MAIN_HELP = `
Examples:
  dagling run wordcount.json --counters
  dagling run job.mjs --fault kill-container:container=0,at=50% --history run.json
  dagling info run.json --ui
  dagling sweep job.mjs

Exit codes: 0 success, 1 the job or check failed, 2 bad usage or input.`;

const RUN_HELP = `
A .json file is a DAG, and a .py file a PySpark script. A .mjs or .js file has a
default export, async (session, args) => result. The job's output goes to
stdout, and progress to stderr. Times are modelled. Ctrl-C kills the job, and
still writes its files.
${FAULT_HELP}`;

const SWEEP_HELP = `
Runs the job again and again, with other partitions, other orders of values and
faults. If an answer differs from the plain run's, it says why, prints a command
that replays it, and exits with 1. The answer is the job's result, or what it
prints if it returns nothing, and the files that it saves. If something could
not be varied or compared, the sweep is inconclusive, and says what.`;

const RENDER_HELP = `
Examples:
  dagling render job.py -o graph.svg
  dagling render job.py --timeline --fault kill-container:container=0,at=50% -o timeline.svg
  dagling render run.json --format mermaid
  dagling render job.mjs -o report.html

What the job prints goes to stderr, and into an HTML report. A job that fails is
still drawn, and the exit code is then 1.`;

function sessionOptions(command: Command): Command {
  return command
    .optionsGroup("Session:")
    .option("--containers <n>", "the most containers alive at once (default: 4)", wholeNumber(1))
    .option("--seed <n>", "the seed of everything random (default: 0)", wholeNumber(0))
    .option("--options <json>", `any session options, such as '{"speculation":true}'`, jsonObject);
}

function reportOptions(command: Command): Command {
  return command
    .optionsGroup("Reports:")
    .option("--counters", "print each DAG's counters")
    .option("--json", "print one JSON report, and nothing else, on stdout")
    .option("--trace <file>", "write a Chrome trace, which Perfetto opens")
    .option("--ui", "serve the viewer on 127.0.0.1 until Ctrl-C")
    .addOption(
      new Option("--port <n>", "the viewer's port (default: a free one)")
        .argParser(wholeNumber(0, 65535))
        .implies({ ui: true }),
    );
}

export async function runProgram(): Promise<Exit> {
  let exit: Exit = Exit.ok;
  const program = new Command("dagling")
    .description("Runs small DAGs in one process, on a real scheduler with real shuffles.")
    .version(version)
    .addHelpText("after", MAIN_HELP)
    .configureOutput({ outputError: (text, write) => write(printable(withHint(text))) })
    .exitOverride();
  const withHint = (error: string): string => {
    const command = program.commands.find((each) => each.name() === program.args[0]);
    if (command?.registeredArguments.at(-1)?.description !== JOB_ARGS) return error;
    return error.replace(/unknown option .*(?=\n$)/, "$&; if it is the job's, put -- before it");
  };

  const run = program
    .command("run")
    .description("run a DAG file or a job")
    .argument("<file>", JOB_FILE)
    .argument("[args...]", JOB_ARGS)
    .addHelpText("after", RUN_HELP)
    .action(async (file, args, flags) => {
      const onSpark = flags.spark !== undefined || flags.compare;
      exit = await (await (onSpark ? import("./spark.js") : import("./commands/run.js"))).run(
        file,
        args,
        flags,
      );
    });
  sessionOptions(run).option("--fault <fault>", "break something; can be repeated", addFault);
  reportOptions(run)
    .option("--history <file>", "save the run, for `dagling info` and the viewer")
    .option("-q, --quiet", "print no progress");
  run
    .optionsGroup("Real Spark, for a .py job:")
    .option("--spark <master>", "hand the file to your spark-submit instead")
    .option("--compare", "run it here and on Spark (default: local[2]), and show any difference");

  program
    .command("validate")
    .description("list every problem in DAG files")
    .argument("<files...>", "DAG files (.json)")
    .option("--json", "print the problems as JSON")
    .action(async (files, flags) => {
      exit = await (await import("./commands/validate.js")).validate(files, flags);
    });

  const dryrun = program
    .command("dryrun")
    .description("print a DAG's tasks, edges and critical path")
    .argument("<file>", "a DAG file (.json)")
    .option("--json", "print the plan as JSON")
    .action(async (file, flags) => {
      exit = await (await import("./commands/dryrun.js")).dryrun(file, flags);
    });
  sessionOptions(dryrun);

  const sweep = program
    .command("sweep")
    .description("find out whether a job's answer depends on luck")
    .argument("<file>", JOB_FILE)
    .argument("[args...]", JOB_ARGS)
    .option("--runs <n>", "how many varied runs to compare (default: 100)", wholeNumber(1))
    .option("--vary <list>", "some of partitioning,order,faults (default: all)", list)
    .option("--json", "print the report as JSON")
    .addHelpText("after", SWEEP_HELP)
    .action(async (file, args, flags) => {
      exit = await (await import("./commands/sweep.js")).sweep(file, args, flags);
    });
  sessionOptions(sweep);

  const info = program
    .command("info")
    .description("report on a saved run")
    .argument("<file>", "a file from `dagling run --history`")
    .option("--at <ms>", "as of this time on the session clock (default: the end)", milliseconds)
    .option("--filter <filter>", "only these DAGs, such as 'status=FAILED;name=wordcount'")
    .option("--logs", "print what each attempt logged")
    .action(async (file, flags) => {
      exit = await (await import("./commands/info.js")).info(file, flags);
    });
  reportOptions(info);

  const render = program
    .command("render")
    .description("draw a job's graph or timeline, or write its run as a web page")
    .argument("<file>", `${JOB_FILE}; or a saved run`)
    .argument("[args...]", JOB_ARGS)
    .option("-o, --output <file>", "write it there, and not to stdout")
    .addOption(
      new Option("--format <format>", "(default: by the ending of --output, or else svg)").choices([
        "svg",
        "mermaid",
        "dot",
        "html",
      ]),
    )
    .option("--timeline", "draw the timeline, and not the graph")
    .option("--dag <n>", "which DAG of the session (default: the last)", wholeNumber(1))
    .option("--at <ms>", "as of this time on the session clock (default: the end)", milliseconds)
    .option("--unfold", "draw every round of a loop")
    .option("--down", "draw the graph from top to bottom")
    .option("--width <px>", "the timeline's width (default: 800)", wholeNumber(320, 20_000))
    .addOption(
      new Option("--theme <theme>", "keep to one (default: the reader's)").choices([
        "light",
        "dark",
      ]),
    )
    .option("-q, --quiet", "print no progress")
    .addHelpText("after", RENDER_HELP)
    .action(async (file, args, flags) => {
      exit = await (await import("./commands/render.js")).render(file, args, flags);
    });
  sessionOptions(render).option("--fault <fault>", "break something; can be repeated", addFault);

  program
    .command("check")
    .description("run every marked code block in a docs tree")
    .argument("<paths...>", "folders or pages: Markdown, MDX, reStructuredText or HTML")
    .option("--files <folder>", "where the blocks' paths start (default: each page's folder)")
    .option("--timeout <seconds>", "the real time that a block may take", wholeNumber(1, 86400), 30)
    .option(
      "--jobs <n>",
      "how many to run at once (default: one for each core, up to 4)",
      wholeNumber(1),
    )
    .option("--json", "print the report as JSON")
    .action(async (paths, flags) => {
      exit = await (await import("./commands/check.js")).check(paths, flags);
    });

  program
    .command("lab")
    .description("serve the lab on 127.0.0.1 until Ctrl-C")
    .option("--port <n>", "the port (default: 4141, or else a free one)", wholeNumber(0, 65535))
    .option("--lessons <folder>", "serve these lessons in place of the built-in ones")
    .action(async (flags) => {
      exit = await (await import("./lab.js")).lab(flags);
    });

  program
    .command("grade")
    .description("mark submissions by a lesson's checks")
    .argument("<lesson>", "a lesson's folder, or the name of one of dagling's")
    .argument("<submissions...>", "job files, or directories that each hold a job and its modules")
    .option("--hidden <folder>", "hidden cases: a folder of inputs and expected.txt for each")
    .option("--timeout <seconds>", "the real time that a run may take", wholeNumber(1, 86400), 30)
    .option("--memory <mb>", "the memory that a run may use", wholeNumber(300, 1e6), 1000)
    .option("--jobs <n>", "how many to run at once (default: one for each core)", wholeNumber(1))
    .option("--gradescope", "print Gradescope's results.json, for one submission")
    .addOption(new Option("--csv", "print a row for each submission").conflicts("gradescope"))
    .action(async (lesson, submissions, flags) => {
      exit = await (await import("./commands/grade.js")).grade(lesson, submissions, flags);
    });

  await program.parseAsync();
  return exit;
}
