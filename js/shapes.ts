const kept: object[] = [];

/**
 * Keeps an instance alive for good. When the last instance of a class is collected, V8 drops its
 * shape and all the code optimised for it, so a job that followed a pause would start cold.
 */
export function keepShape(instance: object): void {
  kept.push(instance);
}
