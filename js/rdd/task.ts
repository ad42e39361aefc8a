import { HostedWork } from "../attempt.js";
import { BATCH_ROWS } from "../codec/layout.js";
import { ColumnReader } from "../codec/reader.js";
import { encodeValues } from "../codec/writer.js";
import type { Driver } from "../driver.js";
import { DaglingError } from "../errors.js";
import { type Failure, preview, toFailure } from "../failure.js";
import type { Encoded } from "../generated/glue.js";
import { type Batch, inBatches, Pairs, type Stream, toOneArray, toRows } from "./batch.js";
import { blame, type Call, OperatorError } from "./call.js";
import { splitPairs } from "./frozen.js";
import type { Node } from "./node.js";
import { rejectReusedObjects } from "./reuse.js";

const COMPUTE = 0;
const LOAD = 1;
const NUMBERS_PER_STEP = 4;
/** Streams pull from one another, so a long chain is cut into pieces that fit the call stack. */
const MOST_NESTED = 64;
/** About the least that a record takes in JavaScript. */
const RECORD_BYTES = 16;

let running: Task | undefined;

/** The task whose functions are running now, if any are. RDD tasks are synchronous. */
export function runningTask(): Task | undefined {
  return running;
}

/** One attempt of an RDD stage's task. */
export class Task extends HostedWork {
  /** Smaller for `take`, so that functions see only the records that it needs. */
  batchRows = BATCH_ROWS;
  /** Set once user code holds an iterator of the task's, or has added to an accumulator. */
  override isCalledByUser = false;
  /** In a map stage, the step whose records go straight to the shuffle. */
  shuffledStep = -1;
  fromSources: number | undefined;
  toAction: number | undefined;
  /** What user code threw, to be the cause of the action's error. */
  thrown: { value: unknown } | undefined;
  /** What the attempt has of its own: accumulator updates and copies of broadcasts. */
  readonly locals = new Map<object, unknown>();
  /** Objects that a function has returned for several records, and changed in between. */
  reusedObjects: Set<object> | undefined;
  #onAccepted: Array<() => void> | undefined;

  constructor(
    driver: Driver,
    handle: number,
    readonly partition: number,
    /** Hears what user code throws once the attempt has been accepted, and can no longer fail. */
    readonly failLate: (thrown: unknown) => void,
  ) {
    super(driver, handle);
  }

  override run(code: () => unknown): void {
    const outer = running;
    running = this;
    try {
      super.run(code);
    } finally {
      running = outer;
    }
  }

  /** `publish` runs if the master accepts this attempt. */
  onAccepted(publish: () => void): void {
    if (!this.#onAccepted) {
      const all: Array<() => void> = [];
      this.#onAccepted = all;
      const ended = (accepted: boolean): void => {
        for (const publish of accepted ? all : []) {
          try {
            publish();
          } catch (thrown) {
            this.failLate(thrown);
          }
        }
      };
      this.call((wasm, handle) => wasm.watchAttempt(handle, ended));
    }
    this.#onAccepted.push(publish);
  }

  protected override flush(): void {
    this.driver.runtime.call((wasm) =>
      wasm.countRecords(this.handle, this.fromSources, this.toAction),
    );
  }

  protected override explain(thrown: unknown): Failure {
    const blamed = thrown instanceof OperatorError;
    this.thrown = { value: blamed ? thrown.cause : thrown };
    return toFailure(
      this.thrown.value,
      blamed ? `${thrown.message.replace("{partition}", String(this.partition))}: ` : "",
    );
  }

  /** Runs the steps that the engine planned, and returns the partition that they leave. */
  evaluate(steps: Uint32Array, nodeById: (id: number) => Node, toShuffle = false): Stream {
    if (toShuffle) this.shuffledStep = steps.length / NUMBERS_PER_STEP - 1;
    const streams: Stream[] = [];
    const depths: number[] = [];
    for (let step = 0, at = 0; at < steps.length; step++, at += NUMBERS_PER_STEP) {
      const kind = steps[at];
      const id = steps[at + 1] as number;
      const partition = steps[at + 2] as number;
      const inputs = steps[at + 3] as number;
      let stream: Stream;
      let depth = 1;
      if (kind === COMPUTE) {
        for (const below of depths.splice(depths.length - inputs))
          depth = Math.max(depth, below + 1);
        stream = nodeById(id).compute(
          streams.splice(streams.length - inputs),
          this,
          partition,
          step,
        );
      } else if (kind === LOAD) {
        stream = this.decode(this.call((wasm, handle) => wasm.loadPartition(handle, step)));
      } else {
        depths.pop();
        stream = this.#save(nodeById(id).call, step, streams.pop() as Stream);
      }
      streams.push(depth < MOST_NESTED ? stream : this.#buffer(nodeById(id).call, stream));
      depths.push(depth < MOST_NESTED ? depth : 0);
    }
    return streams.pop() as Stream;
  }

  #buffer(call: Call, stream: Stream): Stream {
    const batches = this.batches(stream);
    rejectReusedObjects(call, batches.at(-1), this);
    return batches;
  }

  #save(call: Call, step: number, stream: Stream): Stream {
    const rows = this.collect(stream);
    const { keys, values } = splitPairs(rows) ?? { keys: [], values: rows };
    const { maxBytes } = this.driver;
    try {
      const encoded = [encodeValues(keys, maxBytes), encodeValues(values, maxBytes)] as const;
      this.call((wasm, handle) => wasm.savePartition(handle, step, ...encoded));
      // Not the rows themselves, which may share objects that a later reader's would not.
      return this.decode(encoded);
    } catch (thrown) {
      throw blame({ ...call, name: `caching ${call.name}` }, thrown);
    }
  }

  /** Under `sampleRecords`, notes the first records from a source or to the action as they pass. */
  sampled(stream: Stream, way: "from source" | "to action"): Stream {
    return this.driver.sampleRecords > 0 ? this.#sample(stream, way === "to action") : stream;
  }

  *#sample(stream: Stream, toAction: boolean): Stream {
    let wanted = this.driver.sampleRecords;
    for (const batch of stream) {
      for (const record of wanted > 0 ? toRows(batch).slice(0, wanted) : []) {
        const text = preview(record);
        this.call((wasm, handle) => wasm.sampleRecord(handle, toAction, text));
        wanted--;
      }
      yield batch;
    }
  }

  /** Pairs, or plain records if there are no keys. */
  decode([encodedKeys, encodedValues]: readonly [Encoded, Encoded]): Stream {
    const keys = new ColumnReader(encodedKeys);
    const values = new ColumnReader(encodedValues);
    return inBatches(values.rows, this.batchRows, (start, end) =>
      keys.rows === 0
        ? values.slice(start, end)
        : new Pairs(keys.column(start, end), values.column(start, end)),
    );
  }

  /** Runs a stream to its end. A stream without an end is stopped by the memory budget. */
  batches(stream: Stream): Batch[] {
    const batches: Batch[] = [];
    let rows = 0;
    for (const batch of stream) {
      batches.push(batch);
      rows += batch.length;
      if (rows * RECORD_BYTES > this.driver.maxBytes) {
        throw new DaglingError(
          "OUT_OF_MEMORY",
          `a partition of over ${rows} records does not fit maxMemoryBytes (${this.driver.maxBytes} bytes)`,
        );
      }
    }
    return batches;
  }

  collect(stream: Stream): unknown[] {
    return toOneArray(this.batches(stream));
  }
}
