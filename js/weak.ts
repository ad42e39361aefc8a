// JavaScript's garbage collector treats every object that wasm references as a root. The engine
// gets only weak references to a session's objects, so that a session that is dropped without
// `close()` can be collected, which frees its wasm memory.

import type { DagHost } from "./generated/glue.js";

/** The caller must keep `callback` alive for as long as calls to the result matter. */
export function createWeakCallback<Args extends unknown[]>(
  callback: (...args: Args) => void,
): (...args: Args) => void {
  const reference = new WeakRef(callback);
  return (...args) => reference.deref()?.(...args);
}

/** The session must keep `host` alive until its DAG is purged. */
export function createWeakDagHost(host: DagHost): DagHost {
  const reference = new WeakRef(host);
  const getHost = (): DagHost => reference.deref() as DagHost;
  return {
    source: (vertex) => getHost().source(vertex),
    run: (...args) => getHost().run(...args),
    commit: (...args) => getHost().commit(...args),
    accept: (...args) => getHost().accept(...args),
    hasOutput: () => getHost().hasOutput(),
    setOutputRetained: (isRetained) => getHost().setOutputRetained(isRetained),
    combiner: (edge) => getHost().combiner(edge),
    partition: (...args) => getHost().partition(...args),
    route: (...args) => getHost().route(...args),
  };
}
