export const Exit = { ok: 0, failed: 1, badInput: 2 } as const;
export type Exit = (typeof Exit)[keyof typeof Exit];

/** Bad usage or input. Its message says it all, so it is shown without a stack. */
export class InputError extends Error {}

/** Calls the SDK with what the user gave. `where` starts the message if that is refused. */
export async function asInput<T>(where: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const { name, code, message } = Object(error);
    if (name !== "DaglingError" || code === "ENGINE") throw error;
    throw new InputError(where ? `${where}: ${message}` : message);
  }
}
