// The numbers that a check can put limits on. Each is read from the run's history.

import type { ContainerEvent, DAGStatus, History, StageStatus, TaskStatus } from "dagling";
import { allDags } from "../dags.js";

interface Stage extends StageStatus {
  getTasks(): TaskStatus[];
}

export interface Facts {
  jobs: DAGStatus[];
  /** Of every job, without those that were skipped. */
  stages: Stage[];
  shuffleCount: number;
  containers: ContainerEvent[];
}

export function readFacts(history: History): Facts {
  const end = history.at();
  const clients = allDags(end)
    .map(({ id }) => end.getDAGClient(id))
    .reverse();
  return {
    jobs: clients.map((client) => client.getDAGStatus(["GET_COUNTERS"])),
    stages: clients.flatMap((client) =>
      client
        .getStages()
        .filter(({ skipped }) => !skipped)
        .map((stage) => ({ ...stage, getTasks: () => client.getTriedTasks(stage.name) })),
    ),
    shuffleCount: sum(clients.map((client) => client.getShuffleCount())),
    containers: history.getContainerEvents(),
  };
}

export interface Measure {
  /** What it is, to start a sentence. */
  label: string;
  of(facts: Facts): number;
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);
const largest = (numbers: number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

/** Takes "Group.NAME". A group's name may have dots, as Java's do. */
export function counter(path: string, label = `The counter ${path}`): Measure {
  const dot = path.lastIndexOf(".");
  const [group, name] = [path.slice(0, dot), path.slice(dot + 1)];
  return { label, of: ({ jobs }) => sum(jobs.map((job) => job.counters?.[group]?.[name] ?? 0)) };
}

function recordsRead({ counters: { TaskCounter: counts } }: TaskStatus): number {
  return (counts?.INPUT_RECORDS_PROCESSED ?? 0) + (counts?.REDUCE_INPUT_RECORDS ?? 0);
}

const containers = (label: string, wanted: ContainerEvent["change"]): Measure => ({
  label,
  of: (facts) => facts.containers.filter(({ change }) => change === wanted).length,
});

export const MEASURES = {
  jobs: { label: "Jobs run", of: ({ jobs }) => jobs.length },
  stages: { label: "Stages run", of: ({ stages }) => stages.length },
  tasks: { label: "Tasks run", of: ({ stages }) => sum(stages.map(({ tasks }) => tasks)) },
  shuffles: { label: "Shuffles", of: ({ shuffleCount }) => shuffleCount },
  shuffleWriteRecords: {
    label: "Records written to shuffles",
    of: ({ stages }) => sum(stages.map((stage) => stage.shuffleWriteRecords)),
  },
  shuffleReadRecords: {
    label: "Records read from shuffles",
    of: ({ stages }) => sum(stages.map((stage) => stage.shuffleReadRecords)),
  },
  busiestTaskRecords: {
    label: "Records read by the busiest task",
    of: ({ stages }) => largest(stages.flatMap((stage) => stage.getTasks().map(recordsRead))),
  },
  durationMs: {
    label: "Modelled milliseconds until the last job ended",
    of: ({ jobs }) => largest(jobs.map(({ endMs = 0 }) => endMs)),
  },
  speculations: counter("TaskCounter.NUM_SPECULATIONS", "Speculative copies"),
  containersLaunched: containers("Containers launched", "launched"),
  containersLost: containers("Containers lost", "killed"),
} satisfies Record<string, Measure>;

export type MeasureName = keyof typeof MEASURES;
