import { type SaveOptions, saveAsText } from "../files/rdd.js";
import { RddBase } from "./base.js";
import { toPairs, toRows } from "./batch.js";
import { blame, type Call, checkWhole } from "./call.js";
import type { Composer } from "./compose.js";
import { copier } from "./frozen.js";
import { type Plan, runJob } from "./job.js";
import * as narrow from "./narrow.js";
import type { Node } from "./node.js";
import * as plans from "./plans.js";
import { StatCounter } from "./stats.js";

type Comparator<T> = plans.Comparator<T>;
type Pair<K, V> = readonly [K, V];

/** The calls that run jobs. */
export class RddActions<T> extends RddBase {
  /** @internal */
  protected act<R>(call: Call, plan: (node: Node, compose: Composer) => Plan<unknown>): Promise<R> {
    const start = (): Plan<unknown> => plan(this.node.result(), this.composer(call));
    function* whenBuilt(): Plan<unknown> {
      return yield* start();
    }
    return this.lineage.act(call, this.node, whenBuilt()) as Promise<R>;
  }

  /** @internal */
  protected seed(call: Call, seed: number | undefined): number {
    return seed === undefined
      ? this.lineage.ask((graph) => graph.nextSeed())
      : checkWhole(call, seed, Number.MIN_SAFE_INTEGER) >>> 0;
  }

  collect(): Promise<T[]> {
    return this.act(this.lineage.begin("collect"), function* (node, { lineage }) {
      return lineage.driver.asRows(yield* plans.collect(node));
    });
  }

  count(): Promise<number> {
    return this.act(this.lineage.begin("count"), function* (node, compose) {
      return (yield* compose.sizes(node)).reduce((total, size) => total + size, 0);
    });
  }

  /** Scans as few partitions as it can, in one job after another. */
  take(count: number): Promise<T[]> {
    const call = this.lineage.begin("take");
    return this.act(call, (node) => plans.take(this.lineage, node, checkWhole(call, count, 0)));
  }

  first(): Promise<T> {
    return this.act(this.lineage.begin("first"), (node, { call, lineage }) =>
      only(call, plans.take(lineage, node, 1)),
    );
  }

  isEmpty(): Promise<boolean> {
    return this.act(this.lineage.begin("isEmpty"), function* (node, { lineage }) {
      return (yield* plans.take(lineage, node, 1)).length === 0;
    });
  }

  #ordered(
    call: Call,
    count: number,
    descending: boolean,
    compare: Comparator<T> | undefined,
  ): Promise<T[]> {
    return this.act(call, (node, compose) =>
      plans.ordered(
        compose,
        node,
        checkWhole(call, count, 0),
        descending,
        compare as Comparator<unknown>,
      ),
    );
  }

  /** The least records, in the order of sort keys or of `compare`. */
  takeOrdered(count: number, compare?: Comparator<T>): Promise<T[]> {
    return this.#ordered(
      this.lineage.begin("takeOrdered", ...given(compare)),
      count,
      false,
      compare,
    );
  }

  top(count: number, compare?: Comparator<T>): Promise<T[]> {
    return this.#ordered(this.lineage.begin("top", ...given(compare)), count, true, compare);
  }

  #extreme(call: Call, descending: boolean, compare: Comparator<T> | undefined): Promise<T> {
    return this.act(call, (node, compose) =>
      only(call, plans.ordered(compose, node, 1, descending, compare as Comparator<unknown>)),
    );
  }

  min(compare?: Comparator<T>): Promise<T> {
    return this.#extreme(this.lineage.begin("min", ...given(compare)), false, compare);
  }

  max(compare?: Comparator<T>): Promise<T> {
    return this.#extreme(this.lineage.begin("max", ...given(compare)), true, compare);
  }

  /** Exactly `count` records in random order, or without replacement at most all of them. */
  takeSample(withReplacement: boolean, count: number, seed?: number): Promise<T[]> {
    const call = this.lineage.begin("takeSample");
    return this.act(call, (node, compose) =>
      plans.takeSample(
        compose,
        node,
        withReplacement,
        checkWhole(call, count, 0),
        this.seed(call, seed),
      ),
    );
  }

  reduce(reduce: (a: T, b: T) => T): Promise<T> {
    const call = this.lineage.begin("reduce", reduce);
    return this.act(call, (node, compose) => plans.reduce(compose, node, reduce as plans.Fold));
  }

  #aggregate<U>(
    call: Call,
    zero: () => U,
    add: (folded: U, record: T) => U,
    merge: (a: U, b: U) => U,
  ): Promise<U> {
    return this.act(call, (node, compose) =>
      plans.aggregate(compose, node, zero, add as plans.Fold, merge as plans.Fold),
    );
  }

  /** `zero` is used once for each partition and once more at the end, each time as a fresh copy. */
  fold(zero: T, fold: (a: T, b: T) => T): Promise<T> {
    return this.#aggregate(
      this.lineage.begin("fold", fold),
      copier(zero, this.lineage.driver.maxBytes),
      fold,
      fold,
    );
  }

  aggregate<U>(zero: U, add: (folded: U, record: T) => U, merge: (a: U, b: U) => U): Promise<U> {
    return this.#aggregate(
      this.lineage.begin("aggregate", add, merge),
      copier(zero, this.lineage.driver.maxBytes),
      add,
      merge,
    );
  }

  /** As `aggregate`, but many partitions are merged in shuffles of up to `depth` levels. */
  treeAggregate<U>(
    zero: U,
    add: (folded: U, record: T) => U,
    merge: (a: U, b: U) => U,
    depth = 2,
  ): Promise<U> {
    const call = this.lineage.begin("treeAggregate", add, merge);
    const copy = copier(zero, this.lineage.driver.maxBytes);
    return this.act(call, (node, compose) =>
      plans.treeAggregate(
        compose,
        node,
        copy,
        add as plans.Fold,
        merge as plans.Fold,
        checkWhole(call, depth, 1),
      ),
    );
  }

  treeReduce(reduce: (a: T, b: T) => T, depth = 2): Promise<T> {
    const call = this.lineage.begin("treeReduce", reduce);
    // A partial result is a list of one record, or of none.
    const merge = (a: T[], b: T[]): T[] =>
      a.length > 0 && b.length > 0 ? [reduce(a[0] as T, b[0] as T)] : [...a, ...b];
    const add = (a: T[], record: T): T[] => merge(a, [record]);
    return this.act(call, (node, compose) =>
      only(
        call,
        plans.treeAggregate(
          compose,
          node,
          () => [],
          add as plans.Fold,
          merge as plans.Fold,
          checkWhole(call, depth, 1),
        ) as Plan<unknown[]>,
      ),
    );
  }

  sum(this: RddActions<number>): Promise<number> {
    const call = this.lineage.begin("sum");
    return this.#aggregate(
      call,
      () => 0,
      (sum, record) => sum + plans.toNumber(call, record),
      (a, b) => a + b,
    );
  }

  #stats(call: Call): Promise<StatCounter> {
    return this.#aggregate(
      call,
      () => new StatCounter(),
      (stats, record) => stats.add(plans.toNumber(call, record)),
      (a, b) => a.merge(b),
    );
  }

  stats(this: RddActions<number>): Promise<StatCounter> {
    return this.#stats(this.lineage.begin("stats"));
  }

  mean(this: RddActions<number>): Promise<number> {
    return this.#stats(this.lineage.begin("mean")).then((stats) => stats.mean);
  }

  variance(this: RddActions<number>): Promise<number> {
    return this.#stats(this.lineage.begin("variance")).then((stats) => stats.variance);
  }

  stdev(this: RddActions<number>): Promise<number> {
    return this.#stats(this.lineage.begin("stdev")).then((stats) => stats.stdev);
  }

  foreach(visit: (record: T) => unknown): Promise<void> {
    const call = this.lineage.begin("foreach", visit);
    return this.act(call, function* (node) {
      yield* runJob({
        node,
        each(stream) {
          for (const batch of stream) narrow.mapEach(call, visit as narrow.Unary, toRows(batch));
        },
      });
    });
  }

  foreachPartition(visit: (records: IterableIterator<T>) => unknown): Promise<void> {
    const call = this.lineage.begin("foreachPartition", visit);
    return this.act(call, function* (node) {
      yield* runJob({
        node,
        each(stream, task) {
          const { iterator, latest } = narrow.tracked(stream, task);
          try {
            narrow.refusePromise(visit(iterator as IterableIterator<T>));
          } catch (thrown) {
            throw blame(call, thrown, latest());
          }
        },
      });
    });
  }

  /** Makes a new directory with a file for each partition, once every task has succeeded. */
  saveAsTextFile(path: string, options?: SaveOptions): Promise<void> {
    const call = this.lineage.begin("saveAsTextFile");
    return this.act(call, (node) => saveAsText(this.lineage, call, node, path, options));
  }

  #toMap<K, V>(call: Call, pairs: (node: Node, compose: Composer) => Node): Promise<Map<K, V>> {
    return this.act(call, function* (node, compose) {
      const { keys, values } = toPairs(call, yield* plans.collect(pairs(node, compose)));
      return plans.toMap(compose.lineage, keys, values);
    });
  }

  /** A key's last value wins. */
  collectAsMap<K, V>(this: RddActions<Pair<K, V>>): Promise<Map<K, V>> {
    return this.#toMap(this.lineage.begin("collectAsMap"), (node) => node);
  }

  countByKey<K>(this: RddActions<Pair<K, unknown>>): Promise<Map<K, number>> {
    const call = this.lineage.begin("countByKey");
    return this.#toMap(call, (node, compose) =>
      compose.count(
        compose.narrow(
          node,
          narrow.mapValues(call, () => 1),
          true,
        ),
      ),
    );
  }

  countByValue(): Promise<Map<T, number>> {
    return this.#toMap(this.lineage.begin("countByValue"), (node, compose) =>
      compose.count(compose.narrow(compose.narrow(node, narrow.withValue(1)), narrow.passOn, true)),
    );
  }

  /** Runs one task if the RDD has a partitioner. */
  lookup<K, V>(this: RddActions<Pair<K, V>>, key: K): Promise<V[]> {
    return this.act(this.lineage.begin("lookup"), (node, compose) =>
      plans.lookup(compose, node, key),
    );
  }
}

function given(optional: unknown): unknown[] {
  return optional === undefined ? [] : [optional];
}

function* only(call: Call, plan: Plan<unknown[]>): Plan<unknown> {
  const records = yield* plan;
  if (records.length === 0) throw plans.emptyError(call);
  return records[0];
}
