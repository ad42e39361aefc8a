// A Worker on the page's own origin can use the site's storage, and its server with the reader's
// cookies. This takes all that away before a job's code runs.

/** A list of what stays, so that what browsers add later goes too. */
const HARMLESS = new Set(
  `globalThis self undefined NaN Infinity Object Function Array Number Boolean String Symbol BigInt
  Date RegExp Promise Proxy Reflect JSON Math Intl Temporal Map Set WeakMap WeakSet WeakRef Iterator
  FinalizationRegistry DisposableStack AsyncDisposableStack Error AggregateError EvalError RangeError
  ReferenceError SuppressedError SyntaxError TypeError URIError ArrayBuffer DataView Atomics
  parseFloat parseInt isFinite isNaN decodeURI decodeURIComponent encodeURI encodeURIComponent escape
  unescape atob btoa WebAssembly console constructor WorkerGlobalScope DedicatedWorkerGlobalScope
  location origin crypto performance structuredClone queueMicrotask clearTimeout
  clearInterval MessageChannel TextEncoder TextDecoder URL URLSearchParams Blob Response
  AbortController AbortSignal DOMException onerror onunhandledrejection`.split(/\s+/),
);
const TIMERS = ["setTimeout", "setInterval"];
const TYPED_ARRAY = /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/;

function refuse(): never {
  throw new EvalError("a job cannot make JavaScript from text here");
}

export function disarm(): void {
  const { userAgent, language, languages } = navigator;
  for (let scope: object = self; scope !== Object.prototype; scope = Object.getPrototypeOf(scope))
    for (const name of Object.getOwnPropertyNames(scope)) {
      if (TIMERS.includes(name)) Reflect.set(scope, name, forFunctions(Reflect.get(scope, name)));
      else if (!HARMLESS.has(name) && !TYPED_ARRAY.test(name)) Reflect.deleteProperty(scope, name);
    }
  Object.assign(globalThis, { navigator: { userAgent, language, languages } });

  // Text that became JavaScript would have `import()`, which is syntax and cannot be deleted.
  Reflect.deleteProperty(URL, "createObjectURL");
  for (const kind of [() => {}, async () => {}, function* () {}, async function* () {}])
    Object.defineProperty(Object.getPrototypeOf(kind), "constructor", { value: refuse });
  Object.assign(globalThis, { Function: Object.assign(refuse, { prototype: Function.prototype }) });
}

/** A timer also takes text to run. */
function forFunctions(timer: (...values: unknown[]) => number): typeof timer {
  return (task, ...rest) => (typeof task === "function" ? timer(task, ...rest) : refuse());
}
