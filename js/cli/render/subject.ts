import type { History } from "dagling";

export type Format = "svg" | "mermaid" | "dot" | "html";

/** Every output opens with it, in a comment, which is how a later one may replace it. */
export const SIGNATURE = "Drawn by dagling";

/** One DAG of a run, at one moment. */
export interface Subject {
  /** The name of the job's file, or the saved run's. */
  name: string;
  history: History;
  ms: number;
  dagId: string;
  /** The job's stdout and result. A saved run has none. */
  printed?: string;
  error?: string | undefined;
  /** Says that something is left out. */
  warn(message: string): void;
}

export interface Look {
  timeline?: boolean;
  unfold?: boolean;
  down?: boolean;
  width?: number;
  theme?: "light" | "dark";
}
