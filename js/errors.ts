export type ErrorCode =
  | "INVALID_DAG"
  | "BAD_INPUT"
  | "ILLEGAL_STATE"
  | "COUNTER_LIMIT"
  | "OUT_OF_MEMORY"
  | "CLOSED"
  /** A combiner, partitioner or route failed, or the job of an RDD action did. */
  | "TASK_FAILED"
  | "FATAL"
  /** The wasm module could not be loaded, or has trapped. */
  | "ENGINE";

/** A call that dagling refused. `code` says what kind of trouble it is. */
export class DaglingError extends Error {
  override name = "DaglingError";
  /** @internal For `INVALID_DAG`: the DAG has a wrong key, value or name, not only a broken rule. */
  declare isMalformed?: boolean;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Throw it from a processor to fail the task at once, without a retry. */
export class FatalError extends Error {
  override name = "FatalError";
}
