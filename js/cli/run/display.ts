// Progress on stderr: bars on a terminal, and otherwise plain lines.

import type { DAGClient, DAGStatus, SessionEvent, StatusClient } from "dagling";
import { isRddJob } from "../../dags.js";
import { count, counterLines, dagLabel, indent, progressText, summary, time } from "../format.js";
import { oneLine, tell } from "../terminal.js";
import { isMiss } from "./faults.js";
import type { Display } from "./watcher.js";

export interface DisplayFlags {
  counters?: boolean;
  quiet?: boolean;
}

/** What is said of a DAG that has ended: a headline, and then details. */
export type Epilogue = (client: DAGClient, status: DAGStatus) => string[];

export async function createDisplay({ counters, quiet }: DisplayFlags): Promise<Display> {
  const epilogue: Epilogue = (client, status) =>
    quiet && !counters && status.state === "SUCCEEDED"
      ? []
      : [
          summary(status),
          ...explain(client, status).map(indent),
          ...(counters ? counterLines(status.counters) : []),
        ];
  if (quiet) return { changed() {}, ended: (...dag) => tell(epilogue(...dag)), close() {} };
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return new Lines(epilogue);
  return new (await import("./bars.js")).Bars(epilogue);
}

/** The cause of a failure, once. Tez's diagnostics repeat it for each attempt, among much else. */
export function explain(client: StatusClient, { state, diagnostics }: DAGStatus): string[] {
  if (state === "KILLED") return [];
  if (state === "FAILED") {
    // An RDD action throws the cause to the job.
    if (isRddJob(client)) return [];
    for (const { name, state, taskStates } of client.getGraph().vertices) {
      const task = taskStates.search(/f/i);
      if (state !== "FAILED" || task < 0) continue;
      const { attempts } = client.getTask(name, task);
      const cause = attempts.findLast(({ state }) => state === "FAILED")?.diagnostics ?? [];
      const where = `${oneLine(name)} task ${task} failed after ${count(attempts.length, "attempt")}`;
      if (cause.length > 0) return [`${where}: ${cause.join("\n")}`];
    }
  }
  // Faults that missed are reported at the end, when it is known that no later DAG was meant.
  return diagnostics.filter((line) => !isMiss(line));
}

/** A line whenever a DAG or a vertex changes state, or an attempt goes wrong. */
class Lines implements Display {
  readonly #epilogue: Epilogue;
  readonly #labels = new WeakMap<DAGClient, string>();

  constructor(epilogue: Epilogue) {
    this.#epilogue = epilogue;
  }

  changed(client: DAGClient, event: SessionEvent): void {
    if (event.type === "dag") this.#labels.set(client, dagLabel(client.getDAGStatus()));
    const news = this.#news(client, event);
    if (!news) return;
    tell(`[${time(event.atMs).padStart(10)}] ${this.#labels.get(client)}: ${oneLine(news)}`);
  }

  #news(client: DAGClient, event: SessionEvent): string | undefined {
    switch (event.type) {
      case "dag":
        return event.state === "SUBMITTED" ? undefined : event.state;
      case "vertex": {
        if (event.state === "TERMINATING") return undefined;
        const { progress } = client.getVertexStatus(event.vertex);
        return `${event.vertex} ${event.state}, ${progressText(progress)}`;
      }
      case "attempt": {
        const { vertex, task, attempt, state, cause } = event;
        return cause ? `${vertex} task ${task} attempt ${attempt} ${state} (${cause})` : undefined;
      }
      case "breakpoint":
        return `breakpoint before ${event.vertex}`;
      default:
        return undefined;
    }
  }

  ended(client: DAGClient, status: DAGStatus): void {
    tell(this.#epilogue(client, status));
  }

  close(): void {}
}
