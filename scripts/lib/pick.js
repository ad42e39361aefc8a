import { ScriptError } from "./run.js";

/**
 * The items that the command line names, one by one or by group, or all if it names none.
 * @template {{ name: string, group?: string }} T
 * @param {T[]} items
 * @param {string[]} names
 */
export function pick(items, names) {
  /** @param {T} item */
  const namesOf = ({ name, group }) => (group ? [group, name] : [name]);
  const known = new Set(items.flatMap(namesOf));
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined) {
    throw new ScriptError(`unknown name "${unknown}"; choose from ${[...known].join(", ")}`);
  }
  if (names.length === 0) return items;
  return items.filter((item) => namesOf(item).some((name) => names.includes(name)));
}
