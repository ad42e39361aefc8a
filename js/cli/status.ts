import { type DAGStatus, DaglingError, type StatusClient } from "dagling";

/** Counters past their limits are left out, and the diagnostics say why. */
export function statusWithCounters(client: StatusClient): DAGStatus {
  try {
    return client.getDAGStatus(["GET_COUNTERS"]);
  } catch (error) {
    if (!(error instanceof DaglingError && error.code === "COUNTER_LIMIT")) throw error;
    const status = client.getDAGStatus();
    return { ...status, diagnostics: [...status.diagnostics, error.message] };
  }
}
