/** A value that follows the code that `run` starts. */
export interface AsyncContext<T> {
  /** If false, the value is lost at an `await`, unless `resume` settles the awaited promise. */
  readonly followsEveryAwait: boolean;
  get(): T | undefined;
  run<R>(value: T | undefined, code: () => R): R;
  /** Calls `resolve`, whose promise belongs to the code that was started with `value`. */
  resume(value: T, resolve: () => void): void;
}
