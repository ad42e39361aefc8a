import { collectGarbage } from "#platform";
import type { Driver } from "./driver.js";
import type { MemoryReservation } from "./generated/glue.js";

/** Charges data that a front end stores outside the engine to a session's `maxMemoryBytes`. */
export class MemoryReservations {
  readonly #driver: Driver;
  readonly #reservations = new Map<number, MemoryReservation>();
  readonly #owners = new Map<number, WeakRef<object>>();
  readonly #collectedOwners = new FinalizationRegistry<number>((id) => this.release(id));
  #lastId = 0;

  constructor(driver: Driver) {
    this.#driver = driver;
  }

  /**
   * Returns the reservation's id. Throws `OUT_OF_MEMORY` if `bytes` do not fit the budget. With an
   * `owner`, the reservation is also released when that is garbage-collected.
   */
  reserve(bytes: number, owner?: object): number {
    const driver = this.#driver;
    const reservation = driver.ask((engine) =>
      driver.runtime.call((wasm) => new wasm.MemoryReservation(engine, bytes)),
    );
    const id = ++this.#lastId;
    this.#reservations.set(id, reservation);
    if (owner) {
      this.#owners.set(id, new WeakRef(owner));
      this.#collectedOwners.register(owner, id);
    }
    return id;
  }

  /** Does nothing if the reservation has been released or the session is closed. */
  release(id: number): void {
    const { runtime } = this.#driver;
    const reservation = this.#reservations.get(id);
    this.#reservations.delete(id);
    this.#owners.delete(id);
    if (reservation && !runtime.trap) runtime.call(() => reservation.free());
  }

  /** The garbage collector does not know of the budget, so call this before failing for lack of it. */
  releaseUnreachable(): void {
    if (this.#owners.size > 0) collectGarbage();
    for (const [id, owner] of this.#owners) if (!owner.deref()) this.release(id);
  }

  releaseAll(): void {
    for (const id of this.#reservations.keys()) this.release(id);
  }
}
