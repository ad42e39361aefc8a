export type { DAGClient, StatusClient, StatusOptions } from "./client.js";
export type {
  Builtin,
  Counter,
  DAG,
  Edge,
  Key,
  Output,
  TaskContext,
  Vertex,
  VertexGroup,
} from "./dag/types.js";
export { DaglingError, type ErrorCode, FatalError } from "./errors.js";
export { preview } from "./failure.js";
export type { Fault, FaultStatus } from "./faults.js";
export { type FileEntry, type Files, readDirectory } from "./files/files.js";
export { type FileContents, MemoryFiles } from "./files/memory.js";
export type { ReadOptions, SaveOptions, TextFileOptions } from "./files/rdd.js";
export type {
  At,
  AttemptCause,
  AttemptReason,
  AttemptState,
  AttemptStatus,
  AutoParallelism,
  Cause as SweepCause,
  ContainerEvent,
  Costs,
  Counters,
  DagList as DAGList,
  DagState as DAGState,
  DagStatus as DAGStatus,
  DagSummary as DAGSummary,
  DryRun,
  GraphEdge,
  GraphStatus,
  GraphVertex,
  ListOptions,
  MemoryUsage,
  Movement,
  Notice as SessionEvent,
  Operator,
  Perturb,
  Progress,
  Queue,
  Rerun as RerunOptions,
  Samples,
  Sla,
  SlaEvent,
  StageStatus,
  StatusOption,
  TaskState,
  TaskStatus,
  VertexState,
  VertexStatus,
} from "./generated/glue.js";
export { History, type HistoryMoment, loadHistory, type SavedRun } from "./history.js";
export type { Accumulator } from "./rdd/accumulator.js";
export type { Broadcast } from "./rdd/broadcast.js";
export type { SparkContext } from "./rdd/context.js";
export { HashPartitioner, type Partitioner } from "./rdd/partitioner.js";
export type { RDD } from "./rdd/rdd.js";
export type { StatCounter } from "./rdd/stats.js";
export { useWasm } from "./runtime.js";
export {
  createSession,
  type HistoryFeed,
  type Metrics,
  type Session,
  type SessionOptions,
} from "./session.js";
export { type ChromeTrace, type TraceEvent, toChromeTrace } from "./trace.js";
