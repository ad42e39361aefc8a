// What the engine says of one DAG at the playhead. Nothing here works a status out for itself.
import type {
  DAGStatus,
  GraphEdge,
  GraphVertex,
  History,
  StageStatus,
  StatusClient,
} from "dagling";
import type { State } from "../ui/state.js";

export interface Moment {
  readonly ms: number;
  readonly client: StatusClient;
  readonly status: DAGStatus;
  readonly vertices: readonly Vertex[];
  readonly edges: readonly GraphEdge[];
}

export interface Vertex extends GraphVertex {
  readonly stage: StageStatus;
}

/** A vertex, or one of its tasks. With none, the DAG itself is selected. */
export interface Selection {
  readonly vertex: string;
  readonly task?: number;
}

export function readMoment(history: History, ms: number, dagId: string): Moment {
  const client = history.at(ms).getDAGClient(dagId);
  const { vertices, edges } = client.getGraph();
  const stages = client.getStages();
  return {
    ms,
    client,
    status: client.getDAGStatus(),
    vertices: vertices.map((vertex, index) => ({ ...vertex, stage: stages[index] })),
    edges,
  };
}

/** `wanted` if it has been submitted by then; else the oldest that is running; else the newest. */
export function dagToShow(history: History, ms: number, wanted?: string): string | undefined {
  const session = history.at(ms);
  const nth = (filter: string, offset: number): string | undefined =>
    session.listDAGs({ filter, offset, len: 1 }).dags[0]?.id;
  if (wanted && nth(`id=${wanted}`, 1)) return wanted;
  const { total } = session.listDAGs({ filter: "status=RUNNING", len: 1 });
  return total > 0 ? nth("status=RUNNING", total) : nth("", 1);
}

export function shownState(vertex: Vertex): State {
  return vertex.stage.skipped ? "SKIPPED" : vertex.state;
}

/** A stage with an operator on `line`: one that ran, if there is one, and in the earliest of `dagIds`. */
export function stageOnLine(
  history: History,
  dagIds: readonly string[],
  line: number,
): { dag: string; vertex: string } | undefined {
  let skipped: { dag: string; vertex: string } | undefined;
  for (const dag of dagIds) {
    for (const stage of history.at().getDAGClient(dag).getStages()) {
      if (!stage.operators?.some((operator) => operator.line === line)) continue;
      if (!stage.skipped) return { dag, vertex: stage.name };
      skipped ??= { dag, vertex: stage.name };
    }
  }
  return skipped;
}
