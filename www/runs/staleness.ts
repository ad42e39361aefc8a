// Whether a result still describes what Run would execute now.
import type { JobRequest } from "../sandbox/protocol.js";

const listFormat = new Intl.ListFormat("en-GB");

/** Returns what differs between the two requests, such as "the code and the settings", if anything. */
export function describeEdits(
  executed: JobRequest | undefined,
  latest: JobRequest | undefined,
): string | undefined {
  if (!executed || !latest) return undefined;
  const edits = [
    executed.code !== latest.code && "the code",
    !hasSameOptions(executed.options, latest.options) && "the settings",
    !hasSameInputs(executed, latest) && "the inputs",
  ].filter((edit) => edit !== false);
  return edits.length > 0 ? listFormat.format(edits) : undefined;
}

export function hasSameOptions(a: object, b: object): boolean {
  const serialize = (options: object): string => JSON.stringify(Object.entries(options).sort());
  return serialize(a) === serialize(b);
}

/** Compares blobs by identity: an input keeps its blob until it is chosen again. */
function hasSameInputs(a: JobRequest, b: JobRequest): boolean {
  return (
    a.mainInputName === b.mainInputName &&
    a.inputs.size === b.inputs.size &&
    [...a.inputs].every(([name, blob]) => b.inputs.get(name) === blob)
  );
}
