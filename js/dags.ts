// Questions about a session's DAGs that the command, the view and the pages all ask.

import type { StatusClient } from "./client.js";
import type { DagList, DagState, DagSummary, ListOptions } from "./generated/glue.js";

/** A session, or a moment of its history. */
interface Listing {
  listDAGs(options?: ListOptions): DagList;
  getDAGClient(id: string): StatusClient;
}

/** Newest first, as `listDAGs` gives a page of them. */
export function allDags(session: Pick<Listing, "listDAGs">): DagSummary[] {
  return session.listDAGs({ len: session.listDAGs({ len: 1 }).total || 1 }).dags;
}

export function isEnd(state: DagState): boolean {
  return ["SUCCEEDED", "FAILED", "KILLED", "ERROR"].includes(state);
}

export function isRddJob(client: StatusClient): boolean {
  return client.getStages()[0]?.operators !== undefined;
}

/**
 * The first DAG that ended badly with no word to the job, which may have gone on to print or return
 * as if all were well. An RDD action throws, so its failure is the job's to report.
 */
export function firstQuietFailure(session: Listing): StatusClient | undefined {
  return allDags(session)
    .filter(({ state }) => isEnd(state) && state !== "SUCCEEDED")
    .map(({ id }) => session.getDAGClient(id))
    .findLast((client) => !isRddJob(client));
}
