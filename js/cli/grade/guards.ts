// What a submission's process adds to Node's permission model. These catch the cheap tricks; code
// in the same process can get past them, as docs/lessons.md says.

const { getOwnPropertyDescriptor, ownKeys } = Reflect;

/** Removes the ready ways to signal another process, which Node allows. */
export function disarm(): void {
  for (const name of ["kill", "_kill", "_debugProcess", "getBuiltinModule", "binding"])
    Reflect.deleteProperty(process, name);
}

/** The run's history passes through these on its way out. */
const BUILT_INS = [Object, Object.prototype, Array, Array.prototype, Map, Map.prototype, JSON];

/** Gives a test of whether any method of the session, or of those built-ins, has been replaced. */
export function watchForChanges(session: object): () => boolean {
  const watched = [globalThis, Object.getPrototypeOf(session), ...BUILT_INS].flatMap((owner) =>
    (owner === globalThis ? ["Object", "Array", "Map"] : ownKeys(owner)).map((key) => ({
      owner,
      key,
      was: getOwnPropertyDescriptor(owner, key),
    })),
  );
  const ownCount = ownKeys(session).length;
  return () => {
    // An index, as an iterator could be one of the things that were replaced.
    for (let index = 0; index < watched.length; index++) {
      const { owner, key, was } = watched[index];
      const now = getOwnPropertyDescriptor(owner, key);
      if (now?.value !== was?.value || now?.get !== was?.get) return true;
    }
    return "toJSON" in [] || ownKeys(session).length !== ownCount;
  };
}
