import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

/** A WeakRef keeps its target until the current task ends, and finalizers run in a later one. */
export async function collectGarbage() {
  await setImmediate();
  gc();
  await setImmediate();
}
