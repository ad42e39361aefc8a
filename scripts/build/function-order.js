// Puts like functions side by side. gzip sees only the last 32 kB, and the compiler's order leaves
// most of a function's relatives further off than that.

/** Functions are compared by the runs of this many bytes that they share. */
const RUN_BYTES = 6;
/** A shared run is worth half as much for every this many bytes since it was last seen. */
const HALF_LIFE = 16_000;
const CODE_SECTION = 10;

/**
 * The module with its functions named so that wasm-opt's `--reorder-functions-by-name` orders them.
 * @param {Buffer<ArrayBuffer>} wasm a module without names
 */
export function namedInOrder(wasm) {
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm));
  const first = imports.filter(({ kind }) => kind === "function").length;
  const names = order(bodiesOf(wasm)).map((index, place) => ({ index, place }));
  const entries = names
    .sort((a, b) => a.index - b.index)
    .flatMap(({ index, place }) => [
      ...leb128(first + index),
      ...text(`${place}`.padStart(6, "0")),
    ]);
  const functionNames = [1, ...sized([...leb128(names.length), ...entries])];
  return Buffer.concat([wasm, Buffer.from([0, ...sized([...text("name"), ...functionNames])])]);
}

/**
 * Each next function is the one that has the largest share of its runs in recent ones. A rare run
 * counts for more, as a common one is near at hand in any order.
 * @param {Buffer[]} bodies
 */
function order(bodies) {
  const functions = bodies.map((body, index) => ({ index, body, weight: 1, recent: 0 }));
  /** @type {Map<number, { users: typeof functions, seenAt: number }>} */
  const runs = new Map();
  const runsOf = functions.map((user) =>
    distinctRuns(user.body).map((bytes) => {
      const run = runs.get(bytes) ?? { users: [], seenAt: Number.NEGATIVE_INFINITY };
      runs.set(bytes, run);
      run.users.push(user);
      return run;
    }),
  );
  for (const { users } of runs.values())
    if (users.length > 1) for (const user of users) user.weight += users.length ** -0.5;

  const fade = (/** @type {number} */ bytes) => 0.5 ** (bytes / HALF_LIFE);
  const left = [...functions];
  let position = 0;
  return functions.map(() => {
    const next = left.reduce((a, b) => (b.recent / b.weight > a.recent / a.weight ? b : a));
    left.splice(left.indexOf(next), 1);
    position += next.body.length;
    const kept = fade(next.body.length);
    for (const other of left) other.recent *= kept;
    for (const run of runsOf[next.index] ?? []) {
      const regained = (1 - fade(position - run.seenAt)) * run.users.length ** -0.5;
      for (const user of run.users) user.recent += regained;
      run.seenAt = position;
    }
    return next.index;
  });
}

/** @param {Buffer} body */
function distinctRuns(body) {
  const length = body.length - RUN_BYTES + 1;
  return [...new Set(Array.from({ length }, (_, at) => body.readUIntLE(at, RUN_BYTES)))];
}

/** @param {Buffer} wasm */
function bodiesOf(wasm) {
  let at = 8;
  /** @type {() => number} */
  const number = () => {
    const byte = wasm.readUInt8(at++);
    return byte < 128 ? byte : byte - 128 + 128 * number();
  };
  const part = () => {
    const length = number();
    at += length;
    return wasm.subarray(at - length, at);
  };
  while (number() !== CODE_SECTION) part();
  number();
  return Array.from({ length: number() }, part);
}

/** @type {(number: number) => number[]} */
const leb128 = (number) =>
  number < 128 ? [number] : [(number & 127) | 128, ...leb128(number >> 7)];

/** @param {number[]} bytes */
const sized = (bytes) => [...leb128(bytes.length), ...bytes];

/** @param {string} name */
const text = (name) => sized([...Buffer.from(name)]);
