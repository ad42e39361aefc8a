import { DaglingError } from "../errors.js";
import { RddActions } from "./actions.js";
import { RddBase } from "./base.js";
import { Pairs } from "./batch.js";
import { badArgument, type Call, checkFunctions } from "./call.js";
import { type Composer, reducing } from "./compose.js";
import type { Deferred } from "./deferred.js";
import { copier } from "./frozen.js";
import type { Plan } from "./job.js";
import * as narrow from "./narrow.js";
import type { Aggregator, Node } from "./node.js";
import type { Partitioner, Partitioning } from "./partitioner.js";

type Pair<K, V> = readonly [K, V];
type Unary = narrow.Unary;
/** Lets TypeScript read `[word, 1]` as a pair, and not as an array of either. */
type Result = readonly [unknown, unknown] | NonNullable<unknown> | null | undefined;

/** A partitioned collection, and the recipe for it. Transformations run nothing; actions do. */
export class RDD<T> extends RddActions<T> {
  /** `others` are the other RDDs whose nodes `make` reads. */
  #derive<U>(
    call: Call,
    make: (node: Node, compose: Composer) => Node,
    others: readonly Deferred<Node>[] = [],
  ): RDD<U> {
    const build = (): Node => make(this.node.result(), this.composer(call));
    const node = this.lineage.build(call, build, [this.node, ...others]);
    return new RDD(this.context, this.lineage, node);
  }

  /** For the transformations that run a job of their own, which waits for the next action. */
  #deriveLater<U>(call: Call, make: (node: Node, compose: Composer) => Plan<Node>): RDD<U> {
    const start = (): Plan<Node> => make(this.node.result(), this.composer(call));
    return new RDD(this.context, this.lineage, this.lineage.buildLater(call, start, [this.node]));
  }

  #narrow<U>(
    call: Call,
    operator: narrow.Operator,
    keepsPartitioner = false,
    className?: string,
  ): RDD<U> {
    return this.#derive(call, (node, compose) =>
      compose.narrow(node, operator, keepsPartitioner, className),
    );
  }

  #with<U>(
    call: Call,
    other: unknown,
    make: (left: Node, right: Node, compose: Composer) => Node,
  ): RDD<U> {
    const right = RddBase.nodeOf(call, this.lineage, other);
    return this.#derive(call, (left, compose) => make(left, right.result(), compose), [right]);
  }

  map<U extends Result>(change: (record: T) => U): RDD<U> {
    const call = this.lineage.begin("map", change);
    return this.#narrow(call, narrow.map(call, change as Unary));
  }

  filter<U extends T>(keep: (record: T) => record is U): RDD<U>;
  filter(keep: (record: T) => unknown): RDD<T>;
  filter(keep: (record: T) => unknown): RDD<T> {
    const call = this.lineage.begin("filter", keep);
    return this.#narrow(call, narrow.filter(call, keep as Unary), true);
  }

  flatMap<U extends Result>(expand: (record: T) => Iterable<U>): RDD<U> {
    const call = this.lineage.begin("flatMap", expand);
    return this.#narrow(call, narrow.flatMap(call, expand as Unary));
  }

  mapPartitions<U extends Result>(
    change: (records: IterableIterator<T>) => Iterable<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    const call = this.lineage.begin("mapPartitions", change);
    return this.#narrow(
      call,
      narrow.mapPartitions(call, (_, records) => change(records as IterableIterator<T>)),
      preservesPartitioning,
    );
  }

  mapPartitionsWithIndex<U extends Result>(
    change: (partition: number, records: IterableIterator<T>) => Iterable<U>,
    preservesPartitioning = false,
  ): RDD<U> {
    const call = this.lineage.begin("mapPartitionsWithIndex", change);
    return this.#narrow(
      call,
      narrow.mapPartitions(call, (index, records) => change(index, records as IterableIterator<T>)),
      preservesPartitioning,
    );
  }

  /** Each partition as one array. */
  glom(): RDD<T[]> {
    return this.#narrow(this.lineage.begin("glom"), narrow.glom);
  }

  keyBy<K extends Result>(key: (record: T) => K): RDD<[K, T]> {
    const call = this.lineage.begin("keyBy", key);
    return this.#narrow(call, narrow.keyBy(call, key as Unary));
  }

  keys<K>(this: RDD<Pair<K, unknown>>): RDD<K> {
    const call = this.lineage.begin("keys");
    return this.#narrow(call, narrow.column(call, "keys"));
  }

  values<V>(this: RDD<Pair<unknown, V>>): RDD<V> {
    const call = this.lineage.begin("values");
    return this.#narrow(call, narrow.column(call, "values"));
  }

  mapValues<K, V, U extends Result>(this: RDD<Pair<K, V>>, change: (value: V) => U): RDD<[K, U]> {
    const call = this.lineage.begin("mapValues", change);
    return this.#narrow(call, narrow.mapValues(call, change as Unary), true);
  }

  flatMapValues<K, V, U extends Result>(
    this: RDD<Pair<K, V>>,
    expand: (value: V) => Iterable<U>,
  ): RDD<[K, U]> {
    const call = this.lineage.begin("flatMapValues", expand);
    return this.#narrow(call, narrow.flatMapValues(call, expand as Unary), true);
  }

  /** Without replacement `fraction` is each record's chance; with it, its mean number of copies. */
  sample(withReplacement: boolean, fraction: number, seed?: number): RDD<T> {
    const call = this.lineage.begin("sample");
    const most = withReplacement ? 1e6 : 1;
    if (typeof fraction !== "number" || !(fraction >= 0 && fraction <= most))
      throw badArgument(call, `a fraction from 0 to ${most}`, fraction);
    return this.#narrow(
      call,
      narrow.sample(withReplacement, 0, fraction, this.seed(call, seed)),
      true,
      "PartitionwiseSampledRDD",
    );
  }

  /** Every record goes to exactly one of the results. */
  randomSplit(weights: readonly number[], seed?: number): RDD<T>[] {
    const call = this.lineage.begin("randomSplit");
    const valid =
      Array.isArray(weights) && weights.every((weight) => Number.isFinite(weight) && weight >= 0);
    const total = valid ? weights.reduce((sum, weight) => sum + weight, 0) : 0;
    if (total === 0) throw badArgument(call, "weights of 0 or more with a positive sum", weights);
    const shared = this.seed(call, seed);
    let before = 0;
    return weights.map((weight) => {
      const low = before / total;
      before += weight;
      return this.#narrow(call, narrow.sample(false, low, before / total, shared), true);
    });
  }

  /** Runs a job to count the partitions, if there are several. */
  zipWithIndex(): RDD<[T, number]> {
    return this.#deriveLater(this.lineage.begin("zipWithIndex"), (node, compose) =>
      compose.zipWithIndex(node),
    );
  }

  /** Record `i` of partition `p`, out of `n` partitions, gets `i * n + p`. */
  zipWithUniqueId(): RDD<[T, number]> {
    return this.#derive(this.lineage.begin("zipWithUniqueId"), (node, compose) => {
      const { partitions } = node;
      return compose.narrow(
        node,
        narrow.withPositions(
          (rows, start, _, partition) =>
            new Pairs(
              rows,
              rows.map((_, row) => (start + row) * partitions + partition),
            ),
        ),
      );
    });
  }

  zip<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#with(this.lineage.begin("zip"), other, (left, right, compose) =>
      compose.zip(left, right),
    );
  }

  cartesian<U>(other: RDD<U>): RDD<[T, U]> {
    return this.#with(this.lineage.begin("cartesian"), other, (left, right, compose) =>
      compose.cartesian(left, right),
    );
  }

  union<U = T>(other: RDD<U>, ...more: RDD<U>[]): RDD<T | U> {
    const call = this.lineage.begin("union");
    const others = [other, ...more].map((each) => RddBase.nodeOf(call, this.lineage, each));
    return this.#derive(
      call,
      (node, compose) => compose.union([node, ...others.map((each) => each.result())]),
      others,
    );
  }

  intersection(other: RDD<T>, partitioning?: Partitioning): RDD<T> {
    return this.#with(this.lineage.begin("intersection"), other, (left, right, compose) =>
      compose.intersection([left, right], partitioning),
    );
  }

  subtract(other: RDD<T>, partitioning?: Partitioning): RDD<T> {
    return this.#with(this.lineage.begin("subtract"), other, (left, right, compose) =>
      compose.subtract(left, right, partitioning),
    );
  }

  distinct(numPartitions?: number): RDD<T> {
    return this.#derive(this.lineage.begin("distinct"), (node, compose) =>
      compose.distinct(node, numPartitions),
    );
  }

  /** Without `shuffle` it can only merge partitions, and stays inside the stage. */
  coalesce(numPartitions: number, shuffle = false): RDD<T> {
    return this.#derive(this.lineage.begin("coalesce"), (node, compose) =>
      shuffle ? compose.repartition(node, numPartitions) : compose.coalesce(node, numPartitions),
    );
  }

  repartition(numPartitions: number): RDD<T> {
    return this.#derive(this.lineage.begin("repartition"), (node, compose) =>
      compose.repartition(node, numPartitions),
    );
  }

  #required(call: Call, partitioning: Partitioning): NonNullable<Partitioning> {
    if (partitioning === undefined)
      throw badArgument(call, "a partition count or a partitioner", partitioning);
    return partitioning;
  }

  partitionBy<K, V>(this: RDD<Pair<K, V>>, partitioning: number | Partitioner): RDD<[K, V]> {
    const call = this.lineage.begin("partitionBy");
    return this.#derive(call, (node, compose) =>
      compose.partitionBy(node, compose.placer(this.#required(call, partitioning))),
    );
  }

  repartitionAndSortWithinPartitions<K, V>(
    this: RDD<Pair<K, V>>,
    partitioning: number | Partitioner,
  ): RDD<[K, V]> {
    const call = this.lineage.begin("repartitionAndSortWithinPartitions");
    return this.#derive(call, (node, compose) =>
      compose.sortWithin(node, compose.placer(this.#required(call, partitioning))),
    );
  }

  #checkSort(call: Call, ascending: boolean, numPartitions: number | undefined): void {
    if (typeof ascending !== "boolean")
      throw badArgument(call, "true or false for ascending", ascending);
    if (numPartitions !== undefined) this.lineage.checkCount(call, numPartitions);
  }

  /** Samples the keys in a job of its own, unless there is to be one partition. */
  sortByKey<K, V>(this: RDD<Pair<K, V>>, ascending = true, numPartitions?: number): RDD<[K, V]> {
    const call = this.lineage.begin("sortByKey");
    this.#checkSort(call, ascending, numPartitions);
    return this.#deriveLater(call, (node, compose) =>
      compose.sortByKey(node, ascending, numPartitions),
    );
  }

  sortBy(key: (record: T) => unknown, ascending = true, numPartitions?: number): RDD<T> {
    const call = this.lineage.begin("sortBy", key);
    if (key.length === 2 && (key as unknown) !== Number.parseInt)
      throw new DaglingError(
        "BAD_INPUT",
        "sortBy needs a function that gives one record's key, not a comparator",
      );
    this.#checkSort(call, ascending, numPartitions);
    return this.#deriveLater(call, function* (node, compose) {
      const sorted = yield* compose.sortByKey(
        compose.narrow(node, narrow.keyBy(call, key as Unary)),
        ascending,
        numPartitions,
      );
      return compose.narrow(sorted, narrow.column(call, "values"));
    });
  }

  groupBy<K extends Result>(key: (record: T) => K, partitioning?: Partitioning): RDD<[K, T[]]> {
    const call = this.lineage.begin("groupBy", key);
    return this.#derive(call, (node, compose) => {
      const placer = compose.placer(partitioning, node);
      return compose.group(compose.narrow(node, narrow.keyBy(call, key as Unary)), placer);
    });
  }

  /** Shuffles every record. The aggregations below combine on the map side first. */
  groupByKey<K, V>(this: RDD<Pair<K, V>>, partitioning?: Partitioning): RDD<[K, V[]]> {
    return this.#derive(this.lineage.begin("groupByKey"), (node, compose) =>
      compose.group(node, compose.placer(partitioning, node)),
    );
  }

  #combine<U>(call: Call, partitioning: Partitioning, aggregator: Aggregator): RDD<U> {
    checkFunctions(call, Object.values(aggregator));
    return this.#derive(call, (node, compose) =>
      compose.combine(node, compose.placer(partitioning, node), aggregator),
    );
  }

  #fold<U>(
    call: Call,
    zero: unknown,
    partitioning: Partitioning,
    add: unknown,
    merge: unknown,
  ): RDD<U> {
    const copy = copier(zero, this.lineage.driver.maxBytes);
    const create = (value: unknown): unknown => (add as Aggregator["add"])(copy(), value);
    return this.#combine(call, partitioning, { create, add, merge } as Aggregator);
  }

  reduceByKey<K, V>(
    this: RDD<Pair<K, V>>,
    reduce: (a: V, b: V) => V,
    partitioning?: Partitioning,
  ): RDD<[K, V]>;
  reduceByKey<K, V>(
    this: RDD<Pair<K, V>>,
    partitioner: Partitioner,
    reduce: (a: V, b: V) => V,
  ): RDD<[K, V]>;
  reduceByKey(...args: unknown[]): RDD<unknown> {
    const [partitioning, reduce] = separate(args, 1);
    return this.#combine(
      this.lineage.begin("reduceByKey"),
      partitioning,
      reducing(reduce as Aggregator["add"]),
    );
  }

  /** `zero` is copied afresh for each key of each map task. */
  foldByKey<K, V>(this: RDD<Pair<K, V>>, zero: V, fold: (a: V, b: V) => V): RDD<[K, V]>;
  foldByKey<K, V>(
    this: RDD<Pair<K, V>>,
    zero: V,
    partitioning: Partitioning,
    fold: (a: V, b: V) => V,
  ): RDD<[K, V]>;
  foldByKey(zero: unknown, ...args: unknown[]): RDD<unknown> {
    const [partitioning, fold] = separate(args, 1);
    return this.#fold(this.lineage.begin("foldByKey"), zero, partitioning, fold, fold);
  }

  aggregateByKey<K, V, U>(
    this: RDD<Pair<K, V>>,
    zero: U,
    add: (folded: U, value: V) => U,
    merge: (a: U, b: U) => U,
  ): RDD<[K, U]>;
  aggregateByKey<K, V, U>(
    this: RDD<Pair<K, V>>,
    zero: U,
    partitioning: Partitioning,
    add: (folded: U, value: V) => U,
    merge: (a: U, b: U) => U,
  ): RDD<[K, U]>;
  aggregateByKey(zero: unknown, ...args: unknown[]): RDD<unknown> {
    const [partitioning, add, merge] = separate(args, 2);
    return this.#fold(this.lineage.begin("aggregateByKey"), zero, partitioning, add, merge);
  }

  combineByKey<K, V, C extends Result>(
    this: RDD<Pair<K, V>>,
    create: (value: V) => C,
    add: (folded: C, value: V) => C,
    merge: (a: C, b: C) => C,
    partitioning?: Partitioning,
  ): RDD<[K, C]> {
    return this.#combine(this.lineage.begin("combineByKey"), partitioning, {
      create,
      add,
      merge,
    } as Aggregator);
  }

  #cogroup<U>(call: Call, args: unknown[]): RDD<U> {
    const partitioning =
      args.length > 1 && !(args.at(-1) instanceof RddBase)
        ? (args.pop() as Partitioning)
        : undefined;
    const others = args.map((other) => RddBase.nodeOf(call, this.lineage, other));
    return this.#derive(
      call,
      (node, compose) =>
        compose.cogroup([node, ...others.map((other) => other.result())], partitioning),
      others,
    );
  }

  cogroup<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V[], W[]]]>;
  cogroup<K, V, W, X>(
    this: RDD<Pair<K, V>>,
    second: RDD<Pair<K, W>>,
    third: RDD<Pair<K, X>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V[], W[], X[]]]>;
  cogroup<K, V, W, X, Y>(
    this: RDD<Pair<K, V>>,
    second: RDD<Pair<K, W>>,
    third: RDD<Pair<K, X>>,
    fourth: RDD<Pair<K, Y>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V[], W[], X[], Y[]]]>;
  cogroup(...args: unknown[]): RDD<unknown> {
    return this.#cogroup(this.lineage.begin("cogroup"), args);
  }

  groupWith<K, V, W>(
    this: RDD<Pair<K, V>>,
    ...others: RDD<Pair<K, W>>[]
  ): RDD<[K, [V[], ...W[][]]]> {
    return this.#cogroup(this.lineage.begin("groupWith"), others);
  }

  #join<U>(
    call: Call,
    other: unknown,
    partitioning: Partitioning,
    leftOptional: boolean,
    rightOptional: boolean,
  ): RDD<U> {
    return this.#with(call, other, (left, right, compose) =>
      compose.join([left, right], partitioning, leftOptional, rightOptional),
    );
  }

  join<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V, W]]> {
    return this.#join(this.lineage.begin("join"), other, partitioning, false, false);
  }

  leftOuterJoin<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V, W | null]]> {
    return this.#join(this.lineage.begin("leftOuterJoin"), other, partitioning, false, true);
  }

  rightOuterJoin<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V | null, W]]> {
    return this.#join(this.lineage.begin("rightOuterJoin"), other, partitioning, true, false);
  }

  fullOuterJoin<K, V, W>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, W>>,
    partitioning?: Partitioning,
  ): RDD<[K, [V | null, W | null]]> {
    return this.#join(this.lineage.begin("fullOuterJoin"), other, partitioning, true, true);
  }

  subtractByKey<K, V>(
    this: RDD<Pair<K, V>>,
    other: RDD<Pair<K, unknown>>,
    partitioning?: Partitioning,
  ): RDD<[K, V]> {
    return this.#with(this.lineage.begin("subtractByKey"), other, (left, right, compose) =>
      compose.subtractByKey(left, right, partitioning),
    );
  }
}

/** Scala puts the partitioning before the functions in some calls and after them in others. */
function separate(args: unknown[], functions: number): [Partitioning, ...unknown[]] {
  const comesFirst = args.length > functions && typeof args[0] !== "function";
  return (comesFirst ? args : [args[functions], ...args.slice(0, functions)]) as [
    Partitioning,
    ...unknown[],
  ];
}
