// Changes to JSON-like data that mostly keep its shape, so that they get past the first checks.

const NUMBERS = [0, 1, 2, 3, 5, 0.5, -1, 1000, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, 1e300];
const TEXTS = ["", "__proto__", "constructor", "a=b;c", "\0", "\ud800", "🦀".repeat(99), "<b>"];
const OTHERS = [null, true, 1, "1", [], {}, [[]], [0, 0]];

/** Every `[owner, key]` in `data`. */
function placesIn(data, places = []) {
  if (typeof data !== "object" || data === null) return places;
  for (const key of Object.keys(data)) {
    places.push([data, key]);
    placesIn(data[key], places);
  }
  return places;
}

export const copy = (data) => JSON.parse(JSON.stringify(data));

/** Makes one change inside `data`. Texts and parts are taken from `donor`, which is sound. */
export function damage(random, data, donor, others = OTHERS) {
  const [owner, key] = random.pick(placesIn(data)) ?? [];
  if (!owner) return;
  const old = owner[key];
  const alike = () => {
    const places = placesIn(donor).filter(([parent, name]) => typeof parent[name] === typeof old);
    const named = places.filter(([, name]) => name === key);
    const [parent, name] = random.pick(named.length > 0 && !random.oneIn(4) ? named : places) ?? [];
    return parent ? copy(parent[name]) : old;
  };
  const kind = random.below(12);
  if (kind === 0) owner[key] = structuredCopy(random.pick(others));
  else if (kind === 1) Array.isArray(owner) ? owner.splice(key, 1) : delete owner[key];
  else if (kind === 2 && Array.isArray(owner)) owner.splice(key, 0, alike());
  else if (typeof old === "number") owner[key] = random.pick([...NUMBERS, old + 1, old - 1]);
  else if (typeof old === "string") owner[key] = random.oneIn(3) ? random.pick(TEXTS) : alike();
  else owner[key] = typeof old === "boolean" ? !old : alike();
}

/** A later change may land inside it. */
const structuredCopy = (value) => (typeof value === "object" ? structuredClone(value) : value);

/** Cuts, repeats or overwrites a few characters. */
export function damageText(random, text, strays) {
  const at = random.below(text.length + 1);
  const rest = text.slice(at + random.pick([0, 1, 1, 4, text.length]));
  return text.slice(0, at) + random.pick(["", text.slice(at, at + 3), ...strays]) + rest;
}
