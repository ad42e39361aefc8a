// Validates the value that a JavaScript job returns, for the command and the Worker alike.

/** Throws if `result` is an RDD. The test is structural, as a job may import a second copy of the SDK. */
export function assertNotRdd(result: unknown): void {
  if (Object(result)[Symbol.toStringTag] === "RDD")
    throw new TypeError(
      "the job returned an RDD, which has no records until an action runs; return the result of an action, such as collect() or count()",
    );
}
