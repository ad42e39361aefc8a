import { createAsyncContext } from "#platform";
import type { Driver } from "./driver.js";
import { enterUserCode, type Failure, isThenable, toFailure } from "./failure.js";
import type { Wasm } from "./runtime.js";

/** The processor or commit that started the code that is running now. */
export const currentWork = createAsyncContext<HostedWork>();

/** A processor or a commit that the engine has asked JavaScript to run. */
export class HostedWork {
  /** `finished` once its code has returned; `aborted` if the engine stopped it before that. */
  state: "running" | "finished" | "aborted" = "running";
  /** The check for a nearly full stack is worth its cost only while user code can cause a call. */
  isCalledByUser = true;

  constructor(
    readonly driver: Driver,
    readonly handle: number,
  ) {}

  call<T>(code: (wasm: Wasm, handle: number) => T): T {
    const { runtime } = this.driver;
    const use = (wasm: Wasm): T => code(wasm, this.handle);
    return this.isCalledByUser ? runtime.callFromTask(use) : runtime.call(use);
  }

  /** Runs `code`, sync or async, and tells the engine how it ended. */
  run(code: () => unknown): void {
    // A trap inside a task leaves the step that called it running on.
    if (this.driver.runtime.trap) return;
    let failure: Failure | undefined;
    try {
      const result = enterUserCode(code);
      if (isThenable(result)) {
        this.#finishLater(result);
        return;
      }
    } catch (thrown) {
      failure = this.explain(thrown);
    }
    this.#finish(failure);
  }

  /** Ends it with `failure` while its code is still pending. */
  abort({ message, fatal }: Failure): void {
    if (this.state !== "running") return;
    this.state = "aborted";
    this.driver.runtime.call((wasm) => wasm.finishAttempt(this.handle, message, fatal));
  }

  protected explain(thrown: unknown): Failure {
    return toFailure(thrown);
  }

  /** Called when the code turns out to be async. */
  protected onAsync(_result: Promise<unknown>): void {}

  /** Hands over whatever is still buffered. */
  protected flush(): void {}

  #finishLater(result: PromiseLike<unknown>): void {
    const finish = (failure?: Failure): void => {
      this.#finish(failure);
      this.driver.wake();
    };
    const promise = Promise.resolve(result);
    promise.then(
      () => finish(),
      (thrown) => finish(this.explain(thrown)),
    );
    this.onAsync(promise);
  }

  #finish(ownFailure: Failure | undefined): void {
    if (this.state !== "running" || this.driver.runtime.trap) return;
    let failure = ownFailure;
    this.isCalledByUser = false;
    try {
      this.flush();
    } catch (thrown) {
      failure ??= this.explain(thrown);
    }
    this.state = "finished";
    if (this.driver.runtime.trap) return;
    this.driver.runtime.call((wasm) =>
      wasm.finishAttempt(this.handle, failure?.message, failure?.fatal ?? false),
    );
  }
}
