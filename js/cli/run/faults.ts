// Reports the faults that never triggered, as a run that passed without them has not tested them.

import type { DAGStatus, Fault, FaultStatus, Session } from "dagling";
import { faultText } from "../flags.js";
import { count } from "../format.js";
import { oneLine } from "../terminal.js";

const MISS = /^Fault (.*?) did nothing: (.*)/s;
const NO_OUTPUT_EDGE = "the vertex writes to no edge";

/** Whether a DAG's diagnostic says that a fault found no target in it. */
export const isMiss = (diagnostic: string): boolean => MISS.test(diagnostic);

export interface UntriggeredFault {
  message: string;
  /** False if it names a DAG, vertex, task, output or container that the run did not have. */
  hasTarget: boolean;
}

/** `dags` are all that the session ran. */
export function listUntriggeredFaults(session: Session, dags: DAGStatus[]): UntriggeredFault[] {
  const { containersLaunched } = session.getMetrics();
  return session
    .getFaults()
    .filter(({ state }) => state !== "struck")
    .map((status) => {
      const { fault, problem } = status;
      const missingTarget = describeMissingTarget(status, dags, containersLaunched);
      const reason = missingTarget ?? problem ?? describeUnmetTrigger(fault);
      return {
        message: oneLine(`fault ${faultText(fault)} never struck: ${reason}`),
        hasTarget: missingTarget === undefined,
      };
    });
}

function describeMissingTarget(
  { fault, problem }: FaultStatus,
  allDags: DAGStatus[],
  containerCount: number,
): string | undefined {
  const dags = allDags.filter(({ id }) => fault.dag === undefined || id.endsWith(`_${fault.dag}`));
  if (dags.length === 0) return `the job ran ${count(allDags.length, "DAG")}`;
  if (fault.kind === "kill-container") {
    if (problem || fault.container < containerCount) return problem;
    return `there is no container ${fault.container}; ${containerCount} were launched, numbered from 0`;
  }
  if (!("vertex" in fault)) return undefined;
  if (problem === NO_OUTPUT_EDGE) return problem;
  const { kind, vertex, task } = fault;
  const taskCounts = dags.flatMap((dag) => dag.vertexProgress[vertex]?.totalTaskCount ?? []);
  if (taskCounts.some((taskCount) => task < taskCount)) return undefined;
  if (taskCounts.length > 0)
    return `vertex "${vertex}" has ${count(Math.max(...taskCounts), "task")}, so there is no task ${task}`;
  // The engine's diagnostic suggests a similar name.
  const diagnostic = dags
    .flatMap(({ diagnostics }) => diagnostics.map((line) => MISS.exec(line)))
    .find((miss) => miss?.[1] === `${kind} on task ${task} of "${vertex}"`);
  return diagnostic?.[2] ?? `unknown vertex "${vertex}"`;
}

function describeUnmetTrigger(fault: Fault): string {
  const dag = fault.dag === undefined ? "" : ` in DAG ${fault.dag}`;
  if ("at" in fault) return `the job ended before its moment came${dag}`;
  return fault.kind === "random" ? `no attempt${dag} drew it` : `no such attempt ran${dag}`;
}
