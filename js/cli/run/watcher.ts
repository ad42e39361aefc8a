// Follows the DAGs of a session, whoever submits them.

import {
  type DAGClient,
  type DAGStatus,
  DaglingError,
  type Session,
  type SessionEvent,
} from "dagling";
import { isEnd, isRddJob } from "../../dags.js";
import { statusWithCounters } from "../status.js";

export interface Display {
  /** Something has happened to a DAG that is still going. */
  changed(client: DAGClient, event: SessionEvent): void;
  ended(client: DAGClient, status: DAGStatus): void;
  close(): void;
}

export interface Outcome {
  /** In the order of their submission. */
  dags: DAGStatus[];
  /** The first that did not succeed, and that no action threw for. */
  failure: DAGStatus | undefined;
  /** How many were killed and forgotten before the engine had its first turn with them. */
  unstarted: number;
}

export class Watcher {
  readonly #session: Session;
  readonly #display: Display;
  readonly #unfinished = new Map<string, DAGClient>();
  readonly #ended = new Map<string, DAGStatus>();
  /** An RDD action throws when its DAG fails, so the job has heard of it. */
  readonly #ofActions = new Set<string>();
  #unstarted = 0;

  /** A job that `holdsThread` gives timers no turn, so its attempts are what keep a display moving. */
  constructor(session: Session, display: Display, holdsThread = false) {
    this.#session = session;
    this.#display = display;
    session.listen((event) => this.#hear(event), holdsThread);
  }

  #hear(event: SessionEvent): void {
    if (!("dagId" in event)) return;
    if (event.type === "dag" && event.state === "SUBMITTED") this.#follow(event.dagId);
    const client = this.#unfinished.get(event.dagId);
    if (!client) return;
    if (event.type === "dag" && isEnd(event.state) && client.getDAGStatus().isCompleted)
      this.#end(client);
    else this.#display.changed(client, event);
  }

  #follow(id: string): void {
    try {
      this.#unfinished.set(id, this.#session.getDAGClient(id));
    } catch (error) {
      // Events come late, and the job may have closed the session or purged the DAG since.
      if (!(error instanceof DaglingError)) throw error;
      this.#unstarted++;
    }
  }

  #end(client: DAGClient): void {
    const status = statusWithCounters(client);
    this.#unfinished.delete(status.id);
    this.#ended.set(status.id, status);
    if (status.state !== "SUCCEEDED" && isRddJob(client)) this.#ofActions.add(status.id);
    this.#display.ended(client, status);
  }

  /** Those that are still going. */
  statuses(): DAGStatus[] {
    return [...this.#unfinished.values()].map((client) => client.getDAGStatus());
  }

  /** Returns whether there was a DAG to kill. */
  killUnfinished(): boolean {
    const clients = [...this.#unfinished.values()];
    for (const client of clients) client.tryKillDAG();
    return clients.length > 0;
  }

  /** Settles when no DAG is left running. */
  async drained(): Promise<void> {
    // The engine tells of what the job has just submitted on its next turn.
    await new Promise(setImmediate);
    for (const client of this.#unfinished.values()) await client.waitForCompletion();
  }

  /** Closes the session, which kills what is unfinished. */
  close(): void {
    this.#session.close();
    for (const client of this.#unfinished.values()) this.#end(client);
    this.#display.close();
  }

  /** Of the DAGs that have ended. */
  outcome(): Outcome {
    const dags = [...this.#ended.values()].sort(
      (a, b) => a.id.length - b.id.length || (a.id < b.id ? -1 : 1),
    );
    return {
      dags,
      failure: dags.find(({ id, state }) => state !== "SUCCEEDED" && !this.#ofActions.has(id)),
      unstarted: this.#unstarted,
    };
  }
}
