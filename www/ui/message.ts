// Apart from format.ts because a Worker uses it, and lit cannot load in one.
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error's name and message, in any language. */
const NAMED_ERROR = /^(?:Caused by: )?(?<headline>[\w.]*(?:Error|Exception): .*)/gm;
/** The line after a Python traceback's frames. Its exception can have any name, and no message. */
const AFTER_PYTHON_FRAMES =
  /^(?<margin>(?: +\| )?) {2}File ".*\n(?:\k<margin> {4}.*\n)*(?: {2}\[Previous line .*\n)?\k<margin>(?<headline>[^\s|].*)/gm;

/** The line that names an error's root cause, which a traceback buries at the bottom; or else its first. */
export function rootCause(error: string): string {
  const matches = [...error.matchAll(NAMED_ERROR), ...error.matchAll(AFTER_PYTHON_FRAMES)];
  const last = matches.sort((a, b) => a.index - b.index).at(-1);
  return last?.groups?.headline ?? error.split("\n", 1)[0];
}

/** An attempt's error in a line: where it failed and, if that stops short of saying, why. */
export function gist(error = ""): string {
  const [first] = error.split("\n", 1);
  return first.endsWith(":") && first !== error ? `${first} ${rootCause(error)}` : first;
}
