import { createSession } from "dagling";

/** Tasks per vertex, and partitions per RDD: one for each of a default session's containers. */
export const PARALLELISM = 4;

/**
 * Runs `work` in a new session. Making and closing it count as dagling's time, and nothing that it
 * held is left to weigh on a peer's garbage collection.
 */
export async function inSession(work, options) {
  const session = await createSession(options);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}

/** Runs a DAG, and resolves to its client if it succeeds. */
export async function runDag(session, dag) {
  const client = session.submitDAG(dag);
  const { state, diagnostics } = await client.waitForCompletion();
  if (state !== "SUCCEEDED") throw new Error(`${dag.name} ended ${state}: ${diagnostics}`);
  return client;
}
