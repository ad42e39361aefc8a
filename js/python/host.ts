// The engine's interface for the `pyspark` module. python/pyspark/_dagling/host.py has its types.

import type { Session } from "dagling";
import type { PyBuffer } from "pyodide/ffi";
import type { Files } from "../files/files.js";
import { type JobOutput, TextFiles } from "../files/text.js";
import type { JobHost, RddGraph } from "../generated/glue.js";
import type { Call } from "../rdd/call.js";
import { describeFailure } from "../rdd/failure.js";
import type { Lineage } from "../rdd/lineage.js";
import type { Wasm } from "../runtime.js";
import { describeJob } from "./job-status.js";

type RunTask = JobHost["run"];

const BATCH_HEADER_BYTES = 8;

interface Outcome {
  dagId: string;
  error: string | undefined;
  /** Whether the job failed because a task used up its attempts. */
  isTaskFailure: boolean;
  /** The attempts whose results and accumulator updates count, in the order they were accepted. */
  acceptedAttempts: Uint32Array;
  pendingCheckpoints: Uint32Array;
}

/** Calls `use` with a view of Python's `bytes`, which is valid only during the call. */
function withBytes<T>(bytes: PyBuffer, use: (view: Uint8Array) => T): T {
  const buffer = bytes.getBuffer("u8");
  try {
    return use(buffer.data as Uint8Array);
  } finally {
    buffer.release();
  }
}

export class Host {
  readonly files: TextFiles;
  readonly maxBytes: number;
  readonly maxContainers: number;
  readonly defaultParallelism: number | undefined;
  readonly sampleRecords: number;
  readonly perturbsOrder: boolean;
  /** The directories that jobs have saved. */
  readonly saved: string[] = [];
  readonly #session: Session;
  readonly #lineage: Lineage;
  #call: Call = { name: "" };
  /** The output part of each attempt of the running job, by handle. */
  readonly #parts = new Map<number, Uint8Array>();
  #output: JobOutput | undefined;

  constructor(session: Session, files: Files) {
    this.#session = session;
    this.#lineage = session.sparkContext.lineage;
    this.files = new TextFiles(this.#lineage.driver, files);
    this.maxBytes = this.#lineage.driver.maxBytes;
    const { containers, defaultParallelism, perturb } = session.getConfig();
    this.maxContainers = containers as number;
    this.defaultParallelism = defaultParallelism ?? undefined;
    this.sampleRecords = this.#lineage.driver.sampleRecords;
    this.perturbsOrder = Boolean(perturb?.order);
  }

  #callGraph<T>(use: (graph: RddGraph, wasm: Wasm) => T): T {
    return this.#lineage.within(this.#call, use);
  }

  #callWasm<T>(use: (wasm: Wasm) => T): T {
    return this.#lineage.driver.runtime.callFromTask(use);
  }

  /** Sets the call site of the nodes and jobs that are created next. */
  setCallSite(name: string, file: string, line: number): void {
    this.#call = { name, file, line };
  }

  validatePartitionCount(count: number): number {
    return this.#callGraph((graph) => graph.checkCount(count));
  }

  generateSeed(): number {
    return this.#callGraph((graph) => graph.nextSeed());
  }

  /** Returns the partition count of the next source, which a sweep may change. */
  perturbPartitionCount(baselineCount: number): number {
    return this.#callGraph((graph) => graph.sourcePartitions(baselineCount));
  }

  /** Whether a sweep splits the input of the fold that the current call is about to plan. */
  splitsReducerInput(): boolean {
    return this.#callGraph((graph) => graph.splitsReducerInput());
  }

  /** Returns the index of a partition's first record among `length` records. */
  getSliceStart(node: number, length: number, partition: number): number {
    return this.#callGraph((graph) => graph.slice(node, length, partition))[0] as number;
  }

  addSource(className: string, partitions: number): number {
    return this.#callGraph((graph) => graph.source(className, partitions));
  }

  addOneToOne(...parents: number[]): number {
    return this.#callGraph((graph) => graph.aligned("PythonRDD", Uint32Array.from(parents), false));
  }

  addShuffle(partitions: number, parent: number): number {
    return this.#callGraph((graph, wasm) => {
      const partitioner = wasm.batchPlacer(partitions);
      try {
        return graph.partitioned("ShuffledRDD", Uint32Array.of(parent), partitioner, true);
      } finally {
        partitioner.free();
      }
    });
  }

  addUnion(...parents: number[]): number {
    return this.#callGraph((graph) => graph.union(Uint32Array.from(parents)));
  }

  addCoalesce(partitions: number, parent: number): number {
    return this.#callGraph((graph) => graph.coalesce(parent, partitions));
  }

  addCartesian(left: number, right: number): number {
    return this.#callGraph((graph) => graph.cartesian(left, right));
  }

  getPartitionCount(node: number): number {
    return this.#callGraph((graph) => graph.shape(node))[0] as number;
  }

  /** Returns the default partition count of a shuffle, which a sweep does not change. */
  getBaselinePartitionCount(node: number): number {
    return this.#callGraph((graph) => {
      const partitioner = graph.defaultPlacer(Uint32Array.of(node));
      const partitions = partitioner.partitions();
      partitioner.free();
      return partitions;
    });
  }

  /** Keeps a sweep from changing the node's partition count. */
  pinPartitionCount(node: number): void {
    this.#callGraph((graph) => graph.showCount(node));
  }

  configureNode(
    node: number,
    name: string | undefined,
    cached: boolean,
    checkpoint: boolean,
  ): void {
    this.#callGraph((graph) => {
      if (name !== undefined) graph.setName(node, String(name));
      graph.setCached(node, cached);
      if (checkpoint) graph.requestCheckpoint(node);
    });
  }

  /** Keeps a sweep from changing the partition counts that the node's lineage shows. */
  pinLineage(node: number): void {
    this.#callGraph((graph) => graph.showLineage(node));
  }

  /** Returns the number of the node's cached partitions, and their size in bytes. */
  getCacheUsage(node: number): Uint32Array {
    return this.#callGraph((graph) => graph.cacheUsage(node));
  }

  releaseNode(node: number): void {
    const { closed, runtime } = this.#lineage.driver;
    if (!closed && !runtime.trap) this.#callGraph((graph) => graph.release(node));
  }

  /** Charges `bytes` to `maxMemoryBytes`, and returns an id for `releaseMemory`. Throws `OUT_OF_MEMORY`. */
  reserveMemory(bytes: number): number {
    return this.#lineage.driver.memory.reserve(bytes);
  }

  /** Does nothing if the reservation has been released or the session is closed. */
  releaseMemory(id: number): void {
    this.#lineage.driver.memory.release(id);
  }

  /** Blocks until the job has ended. With `output`, its commit writes the parts there. */
  runJob(
    node: number,
    partitions: Iterable<number>,
    runTask: RunTask,
    writesCheckpoint: boolean,
    output: JobOutput | undefined,
  ): Outcome {
    const accepted: number[] = [];
    const parts: Uint8Array[] = [];
    let isSaved = false;
    const host: JobHost = {
      run: (handle, steps, task, partition, shuffleReader) => {
        const onAttemptEnd = (isAccepted: boolean): void => {
          const part = this.#parts.get(handle);
          if (isAccepted) accepted.push(handle);
          if (isAccepted && part) parts[task] = part;
        };
        this.#callWasm((wasm) => wasm.watchAttempt(handle, onAttemptEnd));
        runTask(handle, steps, task, partition, shuffleReader);
      },
      commit: (handle) => {
        output?.save(parts);
        isSaved = true;
        this.#callWasm((wasm) => wasm.finishAttempt(handle, undefined, false));
      },
    };
    const tasks = Uint32Array.from(partitions);
    const call = this.#call;
    this.#output = output;
    return this.#callGraph((graph) => {
      const job = graph.submit(node, tasks, host, output !== undefined, writesCheckpoint);
      const client = job.client();
      try {
        this.#lineage.driver.tell((engine) => engine.runUntilEnded(client));
        const { id, state } = client.dagStatus();
        const succeeded = state === "SUCCEEDED";
        if (succeeded) job.cutLineage(graph);
        // A kill can still arrive between the commit and the end of the job.
        if (output && succeeded) this.saved.push(output.path);
        else if (isSaved) output?.discard();
        const failure = succeeded ? undefined : describeFailure(client, call);
        return {
          dagId: id,
          error: failure?.message,
          isTaskFailure: failure?.inTask ?? false,
          acceptedAttempts: Uint32Array.from(accepted),
          pendingCheckpoints: job.wantedCheckpoints(),
        };
      } finally {
        this.#parts.clear();
        // A suspended job cannot be resumed, as the waiting script blocks the thread.
        client.kill();
        client.free();
        job.free();
      }
    });
  }

  /** Returns a job's outcome and stages as JSON, which is `null` if its history was purged. */
  getJobStatus(dagId: string): string {
    return JSON.stringify(describeJob(this.#session, dagId));
  }

  getContainer(handle: number): number {
    return this.#callWasm((wasm) => wasm.attemptContainer(handle));
  }

  getVertexName(handle: number): string {
    return this.#callWasm((wasm) => wasm.attemptVertexName(handle));
  }

  getAttemptNumber(handle: number): number {
    return this.#callWasm((wasm) => wasm.attemptNumber(handle));
  }

  readBatches(handle: number, step: number): Uint8Array {
    return this.#callWasm((wasm) => wasm.readBatches(handle, step));
  }

  permuteValues(handle: number, step: number, keys: Iterable<number>): Uint32Array | undefined {
    return this.#callWasm((wasm) => wasm.arrivals(handle, step, Uint32Array.from(keys)));
  }

  /** `message` has `count` partitions, and then a batch for each. A batch's header ends in its length. */
  writeBatches(handle: number, count: number, message: PyBuffer): void {
    withBytes(message, (bytes) => {
      const numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      this.#callWasm((wasm) => {
        for (let index = 0, start = 4 * count; index < count; index++) {
          const end = start + BATCH_HEADER_BYTES + numbers.getUint32(start + 4, true);
          wasm.writeBatch(handle, numbers.getUint32(4 * index, true), bytes.subarray(start, end));
          start = end;
        }
      });
    });
  }

  saveBatch(handle: number, step: number, batch: PyBuffer): void {
    withBytes(batch, (bytes) => this.#callWasm((wasm) => wasm.saveBatch(handle, step, bytes)));
  }

  writePart(handle: number, contents: PyBuffer): void {
    this.#parts.set(
      handle,
      withBytes(contents, (bytes) => (this.#output as JobOutput).encodePart(bytes.slice())),
    );
  }

  /** Adds a preview of an input or output record to the attempt's samples. */
  addSample(handle: number, isOutput: boolean, preview: string): void {
    this.#callWasm((wasm) => wasm.sampleRecord(handle, isOutput, preview));
  }

  addLogLine(handle: number, line: string): void {
    this.#callWasm((wasm) => wasm.logLine(handle, line));
  }

  /** Ends an attempt, with the number of records that it read from sources and output. */
  finishAttempt(
    handle: number,
    sourceCount: number | undefined,
    outputCount: number | undefined,
    error: string | undefined,
    isFatal: boolean,
  ): void {
    for (const [, path] of error?.matchAll(/^[ |]+File "(.+)", line \d/gm) ?? [])
      this.#lineage.driver.ask((engine) => engine.redactDirectoryOf(path as string));
    this.#callWasm((wasm) => {
      wasm.countRecords(handle, sourceCount, outputCount);
      wasm.finishAttempt(handle, error, isFatal);
    });
  }

  partitionKeys(marshalledKeys: PyBuffer, partitions: number): Uint8Array | undefined {
    return withBytes(marshalledKeys, (keys) =>
      this.#callWasm((wasm) => wasm.pythonHashes(keys, partitions)),
    );
  }

  getRoundRobinStart(task: number, partitions: number): number {
    return this.#callWasm((wasm) => wasm.firstDeal(task, partitions));
  }

  getTreeLevels(partitions: number, depth: number): Uint32Array {
    return this.#callWasm((wasm) => wasm.treeLevels(partitions, depth));
  }
}
