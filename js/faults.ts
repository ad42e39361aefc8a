import type { At, FaultState } from "./generated/glue.js";

interface OnAttempts {
  vertex: string;
  task: number;
  /** Which attempts it strikes; by default `[0]`. */
  attempts?: readonly number[];
}

/** Only a fault given to `inject` can do without `at`, and then it fires at once. */
interface Timed {
  at?: At;
}

/** Something that goes wrong on purpose. `dag` is a DAG's number in the session, from 1. */
export type Fault = { dag?: number } & (
  | ({ kind: "fail-attempt" | "reject-attempt" } & OnAttempts)
  | ({ kind: "slow-attempt"; ms: number } & OnAttempts)
  | ({ kind: "lose-output"; vertex: string; task: number } & Timed)
  | ({ kind: "kill-container"; container: number } & Timed)
  | ({ kind: "restart-master"; downMs: number } & Timed)
  | ({ kind: "kill-dag" | "suspend-dag" | "resume-dag" } & Timed)
  | { kind: "random"; rate: number }
);

export interface FaultStatus {
  fault: Fault;
  state: FaultState;
  /** Why it missed. */
  problem?: string;
}
