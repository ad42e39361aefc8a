import { loadHistory, type SavedRun, type StatusClient } from "dagling";
import { asInput, Exit, InputError } from "../exit.js";
import type { ReportFlags } from "../flags.js";
import { count, counterLines, indent, summary, time, toJson } from "../format.js";
import { readJson } from "../input.js";
import { planOutputs } from "../output.js";
import { statusWithCounters } from "../status.js";
import { table } from "../table.js";
import { oneLine, print } from "../terminal.js";
import { openViewer } from "../viewer.js";

interface InfoFlags extends ReportFlags {
  at?: number;
  filter?: string;
  logs?: boolean;
}

export async function info(file: string, flags: InfoFlags): Promise<Exit> {
  const data = (await readJson(file)) as SavedRun;
  if (Object(data).format === undefined)
    throw new InputError(`${file} is not a saved run; \`dagling run --history FILE\` writes one`);
  const history = await asInput(file, () => loadHistory(data));
  const outputs = planOutputs(flags, [file]);
  const viewer = flags.ui ? await openViewer(file, flags.port) : undefined;

  const atMs = Math.min(flags.at ?? history.endMs, history.endMs);
  const moment = history.at(atMs);
  const filter = flags.filter ?? "";
  const { total } = await asInput("--filter", () => moment.listDAGs({ filter }));
  const { dags } = moment.listDAGs({ filter, len: total });
  const clients = dags.reverse().map(({ id }) => moment.getDAGClient(id));
  const containersLaunched = history
    .getContainerEvents()
    .filter((event) => event.change === "launched" && event.atMs <= atMs).length;

  if (flags.json) {
    print(toJson({ atMs, containersLaunched, dags: clients.map((dag) => details(dag, flags)) }, 2));
  } else {
    const launches = `${count(containersLaunched, "container")} launched`;
    print(`${oneLine(file)} at ${time(atMs)} (modelled): ${count(total, "DAG")}, ${launches}`);
    for (const client of clients) print(describe(client, flags));
  }
  for (const output of outputs) output.write({ saved: () => data, opened: () => history });
  await viewer?.show(data);
  return Exit.ok;
}

function details(client: StatusClient, { logs }: InfoFlags) {
  const status = statusWithCounters(client);
  const stages = client.getStages();
  const attempts = stages.flatMap(({ name: vertex }) =>
    client
      .getTriedTasks(vertex)
      .flatMap(({ index: task, attempts }) =>
        attempts.map((attempt, number) => ({ vertex, task, attempt: number, ...attempt })),
      )
      .filter((attempt) => attempt.reason || attempt.cause || (logs && attempt.logs.length > 0)),
  );
  return { ...status, stages, attempts };
}

function describe(client: StatusClient, flags: InfoFlags): string[] {
  const { stages, attempts, ...status } = details(client, flags);
  const vertices = table(
    ["VERTEX", "STATE", "TASKS", "DONE", "SHUFFLE READ", "SHUFFLE WRITE"],
    stages.map(({ name, tasks, skipped, shuffleReadRecords, shuffleWriteRecords }) => {
      const { state, progress } = client.getVertexStatus(name);
      const shuffled = [shuffleReadRecords, shuffleWriteRecords];
      return [name, skipped ? "SKIPPED" : state, tasks, progress.succeededTaskCount, ...shuffled];
    }),
  );
  const eventful = table(
    ["VERTEX", "TASK", "ATTEMPT", "STATE", "WHY"],
    attempts
      .filter(({ reason, cause }) => reason || cause)
      .map(({ vertex, task, attempt, state, cause, reason }) => {
        return [vertex, task, attempt, cause ? `${state} (${cause})` : state, reason?.text ?? ""];
      }),
  );
  const logs = (flags.logs ? attempts : []).flatMap(({ vertex, task, attempt, logs }) =>
    logs.map((line) => indent(`${oneLine(vertex)}, task ${task}, attempt ${attempt}: ${line}`)),
  );
  const counters = flags.counters ? counterLines(status.counters) : [];
  return [[summary(status), ...vertices], eventful, status.diagnostics.map(indent), logs, counters]
    .filter((lines) => lines.length > 0)
    .flatMap((lines) => ["", ...lines]);
}
