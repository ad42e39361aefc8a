// The status of a job, reduced to what PySpark's `StatusTracker` reports.

import type { Session } from "dagling";
import { describeCall } from "../rdd/call.js";

interface JobStatus {
  succeeded: boolean;
  stages: {
    vertexName: string;
    callSite: string;
    taskCount: number;
    completedCount: number;
    failedCount: number;
  }[];
}

/** Returns `null` if the session has purged the DAG. */
export function describeJob(session: Session, dagId: string): JobStatus | null {
  if (session.listDAGs({ filter: `id=${dagId}` }).total === 0) return null;
  const client = session.getDAGClient(dagId);
  const { state, vertexProgress } = client.getDAGStatus();
  const stages = client.getStages().map(({ name, tasks, skipped, operators }) => {
    const { name: operator = name, file, line } = operators?.at(-1) ?? {};
    return {
      vertexName: name,
      callSite: describeCall({ name: operator, file: file ?? undefined, line: line ?? undefined }),
      taskCount: tasks,
      completedCount: skipped ? 0 : (vertexProgress[name]?.succeededTaskCount ?? 0),
      failedCount: vertexProgress[name]?.failedTaskAttemptCount ?? 0,
    };
  });
  return { succeeded: state === "SUCCEEDED", stages };
}
