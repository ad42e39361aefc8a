// Writes a history in Chrome's trace event format, from status calls alone.

import type { StatusClient } from "./client.js";
import { allDags } from "./dags.js";
import type { AttemptStatus, ContainerEvent } from "./generated/glue.js";
import type { History } from "./history.js";

export interface TraceEvent {
  name: string;
  /** A span, an instant, or the name or order of a lane. */
  ph: "X" | "i" | "M";
  pid: number;
  tid: number;
  cat?: "dag" | "attempt" | "container";
  /** Microseconds on the session clock, as is `dur`. */
  ts?: number;
  dur?: number;
  s?: "t";
  args: Record<string, unknown>;
}

export interface ChromeTrace {
  traceEvents: TraceEvent[];
  displayTimeUnit: "ms";
}

type Lane = Pick<TraceEvent, "pid" | "tid">;

const DAGS_PID = 1;
const CONTAINERS_PID = 2;

/** JSON data that Perfetto opens: a lane for each DAG, and one for each container slot. */
export function toChromeTrace(history: History): ChromeTrace {
  const trace = new Trace(history.getContainerEvents(), history.endMs);
  for (const { id } of allDags(history.at()).reverse()) {
    trace.addDag(runsOf(history, id));
  }
  return { traceEvents: trace.finish(), displayTimeUnit: "ms" };
}

/** One run of a DAG as it was last seen. What was still going then had ended by `untilMs`. */
interface Run {
  client: StatusClient;
  untilMs: number;
}

/** Newest first. A rerun wipes the status of the run before it, so that is read further back. */
export function runsOf(history: History, id: string): Run[] {
  let client = history.at().getDAGClient(id);
  let status = client.getDAGStatus();
  const runs = [{ client, untilMs: history.endMs }];
  let untilMs = status.startMs ?? history.endMs;
  while (status.run > 0) {
    const atMs = history.previousEventMs(untilMs);
    if (atMs === undefined || atMs < status.submitMs) break;
    const moment = history.at(atMs);
    // A listing replays nothing, and a status in the past replays everything up to it.
    if (moment.listDAGs({ filter: `id=${id}` }).dags[0].run < status.run) {
      client = moment.getDAGClient(id);
      status = client.getDAGStatus();
      runs.push({ client, untilMs });
    }
    untilMs = Math.min(atMs, status.startMs ?? atMs);
  }
  return runs;
}

class Trace {
  readonly #events: TraceEvent[] = [];
  readonly #metadata = [
    metadata({ pid: DAGS_PID, tid: 0 }, "process_name", { name: "DAGs (modelled time)" }),
    metadata({ pid: CONTAINERS_PID, tid: 0 }, "process_name", {
      name: "Containers (modelled time)",
    }),
  ];
  /** Each container's place among those alive, which a later container takes over. */
  readonly #places = new Map<number, number>();
  readonly #slots = new Map<string, { place: number; slot: number; lane: Lane }>();
  /** Perfetto wants a thread's number to be unique, and apart from those of processes. */
  #nextTid = CONTAINERS_PID + 1;

  constructor(containers: ContainerEvent[], endMs: number) {
    const launching = new Map<number, ContainerEvent>();
    for (const event of containers) {
      const { container, change, group, atMs } = event;
      this.#places.set(container, event.lane);
      const launch = launching.get(container);
      if (launch) this.#addLaunch(launch, atMs);
      launching.delete(container);
      if (change === "launched") launching.set(container, event);
      else if (change !== "ready") {
        this.#events.push({
          name: `container ${container} ${change}`,
          cat: "container",
          ph: "i",
          s: "t",
          ts: microseconds(atMs),
          ...this.#slot(container, 0),
          args: { container, group },
        });
      }
    }
    for (const launch of launching.values()) this.#addLaunch(launch, endMs);
  }

  #addLaunch({ container, group, atMs }: ContainerEvent, untilMs: number): void {
    this.#events.push({
      name: `launch container ${container}`,
      cat: "container",
      ...span(atMs, untilMs),
      ...this.#slot(container, 0),
      args: { container, group },
    });
  }

  #slot(container: number, slot: number): Lane {
    const place = this.#places.get(container) ?? container;
    const key = `${place} ${slot}`;
    let known = this.#slots.get(key);
    if (!known) {
      known = { place, slot, lane: { pid: CONTAINERS_PID, tid: this.#nextTid++ } };
      this.#slots.set(key, known);
    }
    return known.lane;
  }

  #name(lane: Lane, name: string): void {
    this.#metadata.push(
      metadata(lane, "thread_name", { name }),
      metadata(lane, "thread_sort_index", { sort_index: this.#metadata.length }),
    );
  }

  addDag(runs: Run[]): void {
    const lane = { pid: DAGS_PID, tid: this.#nextTid++ };
    // The attempts that a rerun keeps are in the status of both runs.
    const seen = new Set<string>();
    for (const { client, untilMs } of runs) {
      const { id, name, run, state, startMs, endMs, diagnostics } = client.getDAGStatus();
      if (client === runs[0]?.client) this.#name(lane, id);
      if (startMs !== undefined) {
        const args = { id, run, state, diagnostics };
        this.#events.push({ name, cat: "dag", ...span(startMs, endMs ?? untilMs), ...lane, args });
      }
      for (const vertex of client.getStages()) {
        for (const { index, attempts } of client.getTriedTasks(vertex.name)) {
          for (const attempt of attempts) {
            const key = `${attempt.id} ${attempt.startMs}`;
            if (!seen.has(key)) this.#addAttempt(attempt, vertex.name, index, id, untilMs);
            seen.add(key);
          }
        }
      }
    }
  }

  #addAttempt(
    { id, state, cause, reason, container, slot, startMs, endMs, ...report }: AttemptStatus,
    vertex: string,
    task: number,
    dag: string,
    untilMs: number,
  ): void {
    if (startMs === null || container === null) return;
    this.#events.push({
      // Viewers colour by name, so a vertex's tasks look alike and its wasted attempts stand out.
      name: cause ? `${vertex} (${state})` : vertex,
      cat: "attempt",
      ...span(startMs, endMs ?? untilMs),
      ...this.#slot(container, slot ?? 0),
      args: {
        id,
        dag,
        vertex,
        task,
        container,
        state,
        ...(cause && { cause, diagnostics: report.diagnostics }),
        ...(reason && { reason: reason.text }),
        counters: report.counters,
      },
    });
  }

  finish(): TraceEvent[] {
    const slots = [...this.#slots.values()].sort((a, b) => a.place - b.place || a.slot - b.slot);
    for (const { place, slot, lane } of slots) this.#name(lane, `Lane ${place}, slot ${slot}`);
    // An attempt that was rejected takes no time, and comes before the one that took its slot.
    this.#events.sort((a, b) => (a.ts ?? 0) - (b.ts ?? 0) || (a.dur ?? 0) - (b.dur ?? 0));
    return [...this.#metadata, ...this.#events];
  }
}

const microseconds = (ms: number): number => Math.round(ms * 1000);

/** Both ends are rounded first: spans on one lane may touch, but must not overlap. */
function span(startMs: number, endMs: number): Pick<TraceEvent, "ph" | "ts" | "dur"> {
  const ts = microseconds(startMs);
  return { ph: "X", ts, dur: microseconds(endMs) - ts };
}

function metadata(lane: Lane, name: string, args: TraceEvent["args"]): TraceEvent {
  return { name, ph: "M", ...lane, args };
}
