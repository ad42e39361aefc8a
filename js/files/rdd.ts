// `textFile`, `wholeTextFiles` and `saveAsTextFile`, as lineage nodes and a job.

import { DaglingError } from "../errors.js";
import { inBatches, Pairs, type Stream, toRows } from "../rdd/batch.js";
import { badArgument, blame, type Call } from "../rdd/call.js";
import { type Plan, runJob } from "../rdd/job.js";
import type { Deferred, Lineage } from "../rdd/lineage.js";
import { mapEach, passOn } from "../rdd/narrow.js";
import type { Node } from "../rdd/node.js";
import type { Task } from "../rdd/task.js";
import type { Compression, Split, TextFiles } from "./text.js";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

function checkPath(call: Call, path: string): void {
  if (typeof path !== "string") throw badArgument(call, "a path", path);
}

/** The options of `wholeTextFiles`. */
export interface ReadOptions {
  /** Default: 2, or 1 if the default parallelism is 1. */
  minPartitions?: number | undefined;
  /** Whether the files in subdirectories are read too. */
  recursive?: boolean | undefined;
}

/** The options of `textFile`. */
export interface TextFileOptions extends ReadOptions {
  /** The text between records. By default LF, CR and CRLF each end a record. */
  delimiter?: string | undefined;
}

/** The options of `saveAsTextFile`. */
export interface SaveOptions {
  compression?: Compression | undefined;
}

/** Checks `options` against `types`, which gives the `typeof` of each option by name. */
function checkOptions(call: Call, options: object, types: Record<string, string>): void {
  const names = Object.keys(types).join(", ");
  if (typeof options !== "object" || options === null)
    throw badArgument(call, `an object with the options ${names}`, options);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) throw badArgument(call, `one of the options ${names}`, name);
    if (value !== undefined && typeof value !== types[name])
      throw badArgument(call, `a ${types[name]} as ${name}`, value);
  }
}

function* readRecords(
  text: TextFiles,
  split: Split,
  delimiter: string | undefined,
  task: Task,
): Stream {
  for (const block of text.readRecords(split, delimiter)) {
    const rows = decoder.decode(block).split(delimiter ?? "\n");
    yield* inBatches(rows.length, task.batchRows, (start, end) => rows.slice(start, end));
  }
}

function readWholeFile(text: TextFiles, split: Split): Stream {
  return [new Pairs([`file:${split.path}`], [decoder.decode(text.readWholeText(split))])];
}

/** As in Spark, the files are not looked for until something needs the partitions. */
export function readFiles(
  lineage: Lineage,
  call: Call,
  path: string,
  countOrOptions: number | TextFileOptions | undefined,
  whole: boolean,
): Deferred<Node> {
  checkPath(call, path);
  const options =
    typeof countOrOptions === "object" ? countOrOptions : { minPartitions: countOrOptions };
  const types = { minPartitions: "number", recursive: "boolean" };
  checkOptions(call, options, whole ? types : { ...types, delimiter: "string" });
  const { minPartitions, delimiter, recursive = false } = options;
  const atLeast =
    minPartitions === undefined
      ? lineage.ask((graph) => Math.min(graph.defaultParallelism(), 2))
      : lineage.checkCount(call, minPartitions);
  const text = lineage.textFiles;
  const planPartitions = (count: number): Split[][] =>
    text.planPartitions(path, whole ? "whole-text" : "text", count, delimiter, recursive);
  function* read(splits: Split[], task: Task): Stream {
    task.fromSources ??= 0;
    try {
      for (const split of splits) {
        const batches = whole
          ? readWholeFile(text, split)
          : readRecords(text, split, delimiter, task);
        for (const batch of batches) {
          task.fromSources += batch.length;
          yield batch;
        }
      }
    } catch (thrown) {
      throw blame(call, thrown);
    }
  }
  function* build(): Plan<Node> {
    yield* [];
    const usual = planPartitions(atLeast);
    const count = lineage.within(call, (graph) => graph.sourcePartitions(usual.length));
    const partitions = count === usual.length ? usual : planPartitions(count);
    const source = lineage.add(
      call,
      [],
      (graph) => graph.source(whole ? "WholeTextFileRDD" : "HadoopRDD", partitions.length),
      () => (_, task, partition) =>
        task.sampled(read(partitions[partition] as Split[], task), "from source"),
    );
    const node = lineage.narrow(call, source, passOn);
    for (const { id } of [source, node]) lineage.ask((graph) => graph.setName(id, path));
    return node;
  }
  return lineage.buildLater(call, build);
}

function asJson(_: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}

/** An array prints as Scala's tuples do. An object that would print as `[object Object]` is JSON. */
function toText(record: unknown): string {
  if (typeof record !== "object" || record === null) return String(record);
  if (Array.isArray(record)) return `(${record.map(toText).join(",")})`;
  if (record instanceof Date) return record.toISOString();
  const printsItself = typeof record.toString === "function" && record.toString !== {}.toString;
  return printsItself ? String(record) : JSON.stringify(record, asJson);
}

function toBytes(call: Call, stream: Stream, task: Task): Uint8Array {
  const { maxBytes } = task.driver;
  const blocks: Uint8Array[] = [];
  let size = 0;
  task.toAction = 0;
  for (const batch of stream) {
    if (batch.length === 0) continue;
    const block = encoder.encode(`${mapEach(call, toText, toRows(batch)).join("\n")}\n`);
    blocks.push(block);
    size += block.length;
    task.toAction += batch.length;
    if (size > maxBytes)
      throw new DaglingError(
        "OUT_OF_MEMORY",
        `the text of a partition does not fit maxMemoryBytes (${maxBytes} bytes)`,
      );
  }
  const bytes = new Uint8Array(size);
  blocks.reduce((at, block) => {
    bytes.set(block, at);
    return at + block.length;
  }, 0);
  return bytes;
}

export function* saveAsText(
  lineage: Lineage,
  call: Call,
  parent: Node,
  path: string,
  options: SaveOptions = {},
): Plan<void> {
  checkPath(call, path);
  checkOptions(call, options, { compression: "string" });
  const output = lineage.textFiles.openOutput(path, options.compression, false);
  let mustUndo = false;
  try {
    yield* runJob({
      node: lineage.narrow(call, parent, passOn),
      each: (stream, task) => output.encodePart(toBytes(call, stream, task)),
      commit(parts) {
        output.save(parts);
        mustUndo = true;
      },
    });
    mustUndo = false;
  } finally {
    // A kill can still arrive between the commit and the end of the job.
    if (mustUndo) output.discard();
  }
}
