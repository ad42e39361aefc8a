import type {
  DAGStatus,
  Fault,
  History,
  RerunOptions,
  SavedRun,
  Session,
  StageStatus,
} from "dagling";

/** `<dagling-view>`. */
export interface DaglingView extends HTMLElement {
  /** A session to watch, with the DAGs it has and those to come. Setting it clears `history`. */
  session: Session | null | undefined;
  /** A `History`, which may still be growing, or exported data. Setting it clears `session`. */
  history: History | SavedRun | string | null | undefined;
  /** The DAG on show. Set it to keep to one, once that is submitted; clear it to follow what runs. */
  dagId: string | undefined;
  /** 1 plays a run in five seconds, whatever its modelled length. */
  speed: number;
  /** Shows the buttons that break things. The host answers their `dagling-act` events. */
  interactive: boolean;
  /** Leaves out the inspector, for two runs side by side. */
  compact: boolean;
  /** The direction of the graph's edges. By default it depends on the space available. */
  direction: "horizontal" | "vertical" | undefined;
  /** The timeline extends at least to this time, so that two views can share a scale. */
  timelineEndMs: number | undefined;
  /** Set it just before `history`: the new run plays on from there, and the selection stays. */
  resumeAtMs: number | undefined;
  /** On the session clock. */
  readonly playheadMs: number;
  /** Plays on, or from the start if the playhead is at the end. */
  play(): void;
  pause(): void;
  /** Pauses at a time on the session clock. `Infinity` is the end. */
  seek(ms: number): void;
  /** Selects a stage with an operator on that source line, in any DAG. False if there is none. */
  selectLine(line: number): boolean;
}

/** The `detail` of a `dagling-change` event: what the view now shows. */
export interface ViewChange {
  playheadMs: number;
  /** Whether the playhead has caught up with the history. */
  atEnd: boolean;
  status: DAGStatus | undefined;
  /** The vertex that is selected, or whose task is. */
  stage: StageStatus | undefined;
}

/** The `detail` of a `dagling-act` event: what to add when the job is run again. */
export type ViewAct = { fault: Fault } | { rerun: { dag: number; options: RerunOptions } };
