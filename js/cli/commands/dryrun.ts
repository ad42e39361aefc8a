import { createSession, type DryRun } from "dagling";
import { asInput, Exit } from "../exit.js";
import { type SessionFlags, toSessionOptions } from "../flags.js";
import { count, time, toJson } from "../format.js";
import { DagFile } from "../jobs/dag.js";
import { table } from "../table.js";
import { oneLine, print } from "../terminal.js";

export async function dryrun(
  file: string,
  flags: SessionFlags & { json?: boolean },
): Promise<Exit> {
  const session = await asInput("", () => createSession(toSessionOptions(flags)));
  const plan = await (await DagFile.read(file)).use(session, (dag) => session.dryRun(dag));
  print(flags.json ? toJson(plan, 2) : describe(plan, session.getMetrics().totalSlots));
  return Exit.ok;
}

function describe(plan: DryRun, slots: number): string {
  const size = [count(plan.vertices.length, "vertex", "vertices"), count(plan.totalTasks, "task")];
  const vertices = table(
    ["VERTEX", "TASKS", "WAVES", "CONTAINER GROUP"],
    plan.vertices.map((vertex) => [vertex.name, vertex.tasks, vertex.waves, vertex.containerGroup]),
  );
  const edges = table(
    ["FROM", "TO", "MOVEMENT", "KIND"],
    plan.edges.map(({ from, to, movement, wide, ordered, combined }) => [
      from,
      to,
      movement,
      `${wide ? "wide" : "narrow"}${ordered ? ", ordered" : ""}${combined ? ", combined" : ""}`,
    ]),
  );
  return [
    `${oneLine(plan.name)}: ${size.join(", ")} on ${count(slots, "slot")}`,
    vertices.join("\n"),
    edges.join("\n"),
    `Critical path: ${oneLine(plan.criticalPath.join(" -> "))}, ${time(plan.criticalPathMs)} (modelled, without launches and records)`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
