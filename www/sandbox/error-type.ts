import { DaglingError } from "dagling";
import { Mistake, RunFailure } from "./job.js";

/**
 * Identifies the kind of a job's error independently of its message. The result is `INVALID_JOB` if
 * the job could not be loaded, `MALFORMED_DAG`, the `code` of any other `DaglingError`, or a class
 * name. It is undefined if the error exists only as a rendered traceback, or is not an `Error`.
 */
export function getErrorType(thrown: unknown): string | undefined {
  if (thrown instanceof RunFailure) return getErrorType(thrown.cause);
  if (thrown instanceof Mistake) return "INVALID_JOB";
  if (thrown instanceof DaglingError) return thrown.isMalformed ? "MALFORMED_DAG" : thrown.code;
  return thrown instanceof Error ? String(thrown.name) : undefined;
}
