import type { Client } from "../generated/glue.js";
import { plain } from "../plain.js";
import { type Call, describeCall } from "./call.js";

/** Why a job did not succeed. It leads with the user's own error, where Tez's diagnostics would bury it. */
export function describeFailure(client: Client, call: Call): { message: string; inTask: boolean } {
  const status = plain(client.dagStatus());
  const failed = Object.entries(status.vertexProgress).find(
    ([, progress]) => progress.failedTaskCount > 0,
  );
  const tasks = failed ? client.tasks(failed[0], true) : [];
  const attempts = tasks.find((task) => task.state === "FAILED")?.attempts ?? [];
  const last = attempts.findLast((attempt) => attempt.state === "FAILED");
  const job = `${status.id} (${describeCall(call)}) ${status.state}`;
  const message = last
    ? `${last.diagnostics.join("\n")}\n${job} after ${attempts.length} attempt(s) of that task`
    : `${job}: ${status.diagnostics.join("\n")}`;
  return { message, inTask: last !== undefined };
}
