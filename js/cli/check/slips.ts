// `fails` is for a job that demonstrates a failure, and must not hide an authoring error. Errors are
// classified by code or class, never by the wording of a message.

/** An undefined name or module is an authoring error wherever it is raised. */
const NAME_ERROR_CLASSES = new Set([
  "ReferenceError",
  "NameError",
  "UnboundLocalError",
  "ImportError",
  "ModuleNotFoundError",
]);

/** Errors in the job's source. An `INVALID_DAG`, such as a cycle, may be what the page demonstrates. */
const SOURCE_ERROR_CODES = new Set(["INVALID_JOB", "MALFORMED_DAG"]);

/** A record can cause these in a task, so they count only if no DAG has failed. */
const DRIVER_ERROR_CLASSES = new Set([
  "SyntaxError",
  "IndentationError",
  "TabError",
  "AttributeError",
  "TypeError",
]);

/** The errors that the driver's own code did not raise: they relay a task's, or report its DAG's state. */
const RELAYED_ERROR_CODES = new Set(["TASK_FAILED", "ILLEGAL_STATE"]);

export interface JobFailure {
  /** What `getErrorType` returned in the Worker. */
  errorType: string | undefined;
  /** The rendered error. A Python exception and a task's error cross to the driver only in this form. */
  trace: string;
  hasFailedDag: boolean;
}

/** The class names in a trace, in which JavaScript and Python both print an error as `Class: message`. */
function parseErrorClasses(trace: string): string[] {
  const headers = trace.matchAll(/(?:^|: )(?:\w+\.)*([A-Z]\w*(?:Error|Exception))(?=:|$)/gm);
  return Array.from(headers, ([, className]) => className);
}

/** The class of the exception that ended a Python script: the header after the last frame. */
function parseRaisedClass(trace: string): string | undefined {
  const lines = trace.split("\n");
  const lastFrameIndex = lines.findLastIndex((line) => line.startsWith('  File "'));
  return lines
    .slice(lastFrameIndex + 1)
    .find((line) => /^\w/.test(line))
    ?.split(":", 1)[0];
}

export function isSlip({ errorType, trace, hasFailedDag }: JobFailure): boolean {
  if (errorType && SOURCE_ERROR_CODES.has(errorType)) return true;
  const isRelayed = errorType === undefined || RELAYED_ERROR_CODES.has(errorType);
  const errorClasses = isRelayed ? parseErrorClasses(trace) : [errorType];
  if (errorClasses.some((className) => NAME_ERROR_CLASSES.has(className))) return true;
  return !hasFailedDag && DRIVER_ERROR_CLASSES.has(errorType ?? parseRaisedClass(trace) ?? "");
}
